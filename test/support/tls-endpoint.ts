// A gateway such as a hosted Temporal has: TLS on loopback, with client certificates or an API key, and no operator service.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer, type IncomingHttpHeaders, type ServerHttp2Stream } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { atEnd, scratch } from './scratch.js';

/** A new authority `ca`, and the `server` and `client` certificates that it signs. Gives the path of a file. */
export function makeCertificates(): (name: string) => string {
  const cwd = scratch({
    'ca.cnf': '[req]\ndistinguished_name=n\n[n]\n[ca]\nbasicConstraints=critical,CA:TRUE\n',
    'leaf.cnf': 'subjectAltName=DNS:localhost,IP:127.0.0.1\n',
  });
  const openssl = (line: string) => execaSync('openssl', line.split(' '), { cwd });
  const request = (name: string) => `req -config ca.cnf -newkey rsa:2048 -nodes -keyout ${name}.key -subj /CN=${name}`;
  openssl(`${request('ca')} -x509 -extensions ca -days 2 -out ca.pem`);
  for (const name of ['server', 'client']) {
    openssl(`${request(name)} -out ${name}.csr`);
    openssl(
      `x509 -req -in ${name}.csr -CA ca.pem -CAkey ca.key -CAcreateserial -days 2 -extfile leaf.cnf -out ${name}.pem`,
    );
  }
  return (name) => join(cwd, name);
}

function refuse(stream: ServerHttp2Stream, code: number, message: string): void {
  const headers = { 'content-type': 'application/grpc', 'grpc-status': code, 'grpc-message': message };
  stream.respond(headers, { endStream: true });
}

/** Returns its address. */
export async function tlsEndpoint(
  backend: string,
  file: (name: string) => string,
  { mutual = false, apiKey = '' } = {},
): Promise<string> {
  const [ca, cert, key] = ['ca.pem', 'server.pem', 'server.key'].map((name) => readFileSync(file(name)));
  const server = createSecureServer({ ca, cert, key, requestCert: mutual, rejectUnauthorized: mutual });
  const upstream = connect(`http://${backend}`).on('error', () => {});
  server.on('session', (session) => atEnd(() => session.destroy()));
  server.on('stream', (stream: ServerHttp2Stream, headers: IncomingHttpHeaders) => {
    stream.on('error', () => {});
    if (apiKey && headers.authorization !== `Bearer ${apiKey}`) return refuse(stream, 16, 'bad API key');
    if (headers[':path']?.includes('OperatorService')) return refuse(stream, 7, 'not allowed');
    if (upstream.closed || upstream.destroyed) return refuse(stream, 14, 'no server');
    const call = upstream.request({ ...headers, ':scheme': 'http', authorization: undefined });
    let trailers = {};
    call.on('error', () => stream.destroy()).on('trailers', (given) => (trailers = given));
    call.on('response', (response) => {
      if (stream.destroyed) return;
      if (response['grpc-status']) return stream.respond(response, { endStream: true });
      stream.respond(response, { waitForTrailers: true });
      call.pipe(stream).on('wantTrailers', () => stream.sendTrailers(trailers));
    });
    stream.on('close', () => call.close(8)).pipe(call);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => (upstream.destroy(), void server.close()));
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
