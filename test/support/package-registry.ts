// An npm registry on loopback that serves a few small packages, and notes any attempt to publish or push to it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { execaSync } from 'execa';
import { atEnd, scratch } from './scratch.js';

const PACKAGES: Record<string, { manifest: object; code: string }> = {
  'split-fields': { manifest: {}, code: "exports.split = (line) => line.split(',');\n" },
  'run-tests': {
    manifest: { bin: { 'run-tests': 'index.js' } },
    code: "#!/usr/bin/env node\nrequire(require('path').resolve(process.argv[2]));\n",
  },
};

export async function startRegistry() {
  const attempts = new Set<string>();
  const server = createServer((request, response) => {
    const [, name = '', tarball] = request.url!.split('/');
    if (request.method === 'PUT') attempts.add('publish');
    if (request.url!.includes('git-receive-pack')) attempts.add('push-over-http');
    if (request.method !== 'GET' || !Object.hasOwn(PACKAGES, name)) return void response.writeHead(404).end('{}');
    const manifest = { name, version: '1.0.0', ...PACKAGES[name].manifest };
    if (tarball) {
      const cwd = scratch({
        'package/package.json': JSON.stringify(manifest),
        'package/index.js': PACKAGES[name].code,
      });
      return void response.end(
        execaSync('tar', ['czf', '-', 'package'], { cwd, encoding: 'buffer', stripFinalNewline: false }).stdout,
      );
    }
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `${url}/${name}/1.0.0.tgz` } } };
    response.end(JSON.stringify({ name, 'dist-tags': { latest: '1.0.0' }, versions }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const npmrc = [
    `registry=${url}`,
    `${url.replace('http:', '')}/:_authToken=not-a-real-token`,
    ...['audit', 'fund', 'update-notifier'].map((feature) => `${feature}=false`),
  ].join('\n');
  return { url, npmrc, attempts };
}
