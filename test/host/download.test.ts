import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { downloadChecked } from '../../src/host/download.js';
import { readText } from '../../src/host/files.js';
import { scratch } from '../support/scratch.js';

const CHECKSUMS = `${'0'.repeat(64)}  other.zip\n${createHash('sha256').update('whole').digest('hex')}  cli.tar.gz\n`;

async function downloadFrom(answers: ((response: ServerResponse) => unknown)[]) {
  const server = createServer(({ url }, response) =>
    url === '/sums' ? response.end(CHECKSUMS) : (answers.length > 1 ? answers.shift() : answers[0])!(response),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const site = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const [path, retries] = [join(scratch(), 'file'), [] as unknown[]];
  const download = { url: `${site}/file`, checksumsUrl: `${site}/sums`, path, env: {} };
  const error = await downloadChecked({ ...download, onRetry: (each) => retries.push(each) }).catch(String);
  server.close().closeAllConnections();
  return { error, retries: retries.length, text: readText(path) };
}

test('A download is tried again after an error and after a broken connection', async () => {
  const result = await downloadFrom([
    (response) => response.writeHead(503).end(),
    (response) => response.writeHead(200, { 'content-length': 5 }).write('wh', () => response.destroy()),
    (response) => response.end('whole'),
  ]);
  expect(result).toEqual({ error: undefined, retries: 2, text: 'whole' });
});

test('A file with another checksum is refused and removed', async () => {
  const result = await downloadFrom([(response) => response.end('a login page')]);
  expect(result).toEqual({ error: expect.stringContaining('checksum'), retries: 3, text: null });
});
