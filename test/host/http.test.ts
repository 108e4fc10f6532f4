import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from '@jest/globals';
import { fetchThroughProxy } from '../../src/host/http.js';
import { atEnd } from '../support/scratch.js';

async function answering(text: string) {
  const server = createServer((_, response) => response.end(text));
  server.on('connect', (_, socket) => socket.end('HTTP/1.1 418 Tunnel\r\n\r\n'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => (server.closeAllConnections(), server.close()));
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
const [site, proxy] = [await answering('site'), await answering('proxy')];

test.each([
  ['no variable', {}, 'site'],
  ['HTTP_PROXY', { HTTP_PROXY: `http://${proxy}` }, 'proxy'],
  ['http_proxy without a scheme', { http_proxy: proxy }, 'proxy'],
  ['only HTTPS_PROXY', { HTTPS_PROXY: proxy }, 'site'],
  ['the host in NO_PROXY', { HTTP_PROXY: proxy, NO_PROXY: 'example.com, 127.0.0.1' }, 'site'],
  ['the host and port in no_proxy', { HTTP_PROXY: proxy, no_proxy: site }, 'site'],
  ['a star in NO_PROXY', { HTTP_PROXY: proxy, NO_PROXY: '*' }, 'site'],
  ['near misses in NO_PROXY', { HTTP_PROXY: proxy, NO_PROXY: '27.0.0.1,127.0.0.1:1' }, 'proxy'],
])('A plain request with %s', async (_, env, answer) => {
  expect(await (await fetchThroughProxy(`http://${site}/`, {}, env)).text()).toBe(answer);
});

test('An HTTPS request asks HTTPS_PROXY for a tunnel', async () => {
  const error = await fetchThroughProxy(`https://${site}/`, {}, { HTTPS_PROXY: proxy }).catch((thrown) => thrown);
  expect((error.cause.cause ?? error.cause).message).toContain('418');
});
