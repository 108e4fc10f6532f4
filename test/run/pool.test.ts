import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { RedactedLog } from '../../src/run/guest/outgoing.js';
import { toHome, toHost } from '../../src/run/guest/translate.js';
import { putFiles } from '../../src/run/pool/files.js';
import { claimSchema, openAs, sealAs, stopOrderSchema } from '../../src/run/pool/messages.js';
import { withoutLogin } from '../../src/run/pool/pool.js';
import { repositoryNameOf } from '../../src/run/start/shared-plan.js';
import { scratch } from '../support/scratch.js';

test.each([
  'https://example.com/team/shop',
  'https://ana:token@Example.com:8443/Team/shop.git/',
  'git@example.com:team/shop.git',
  'example.com:/team/shop',
  'ssh://git@example.com:2222/team/shop.git',
])('%s is the same repository as its other addresses', (url) => {
  expect(repositoryNameOf(url, '/')).toBe('example.com/team/shop');
});

test.each([
  ['https://token@example.com/a.git', 'https://example.com/a.git'],
  ['https://ana:p@ss@example.com/a@b.git', 'https://example.com/a@b.git'],
  ['ssh://git:secret@example.com/a.git', 'ssh://git@example.com/a.git'],
  ['git@example.com:a.git', 'git@example.com:a.git'],
  ['ssh://example.com:22/a@b.git', 'ssh://example.com:22/a@b.git'],
])('a host is told %s as %s', (url, told) => {
  expect(withoutLogin(url)).toBe(told);
});

test('a message opens only with its key, and only as its own kind', () => {
  const stop = { kind: 'stop', lease: 'a', cut: 'stop' };
  const sealed = sealAs('key', stopOrderSchema, stop);
  const opened = [
    openAs('key', stopOrderSchema, sealed),
    openAs('other', stopOrderSchema, sealed),
    openAs('key', claimSchema, sealed),
  ];
  expect([...opened, openAs('key', stopOrderSchema, { sealed })]).toEqual([stop, null, null, null]);
});

test("paths are translated wherever they stand, but not inside a longer name or a file's content", () => {
  const places = [
    ['/home/run', '/pool/$&/run'],
    ['/home/run/lanes/1', '/pool/lanes/0'],
  ];
  const order = {
    prompt: 'In /home/run/lanes/1/a and /home/run/lanes/10.',
    files: [{ path: '/home/run/b', base64: '/home/run' }],
  };
  const here = toHost(order, places);
  expect(here).toEqual({
    prompt: 'In /pool/lanes/0/a and /pool/$&/run/lanes/10.',
    files: [{ path: '/pool/$&/run/b', base64: '/home/run' }],
  });
  expect(toHome(here, places)).toEqual(order);
});

test('a file from another machine is written only inside its folder', () => {
  const dir = scratch();
  const file = { path: `${dir}/call/../other`, base64: '', isExecutable: false };
  expect(() => putFiles([file], join(dir, 'call'))).toThrow('is outside');
});

test('however a log is written, its windows join into the redacted whole', async () => {
  const run = { redact: (text: string) => text.replaceAll('secret', '***') };
  const text = Buffer.from(`a secret é\n${'long '.repeat(30_000)}secret\nsecret`);
  const property = fc.asyncProperty(fc.array(fc.nat(text.length), { maxLength: 4 }), async (cuts) => {
    const path = join(scratch(), 'stdout');
    const log = new RedactedLog(run, path);
    let [shown, written] = [Buffer.alloc(0), 0];
    for (const end of [...cuts.sort((a, b) => a - b), ...Array(25).fill(text.length)]) {
      appendFileSync(path, text.subarray(written, (written = end)));
      const { offset = 0, base64 = '' } = (await log.nextWindow()) ?? {};
      shown = Buffer.concat([shown, Buffer.from(base64, 'base64').subarray(shown.length - offset)]);
    }
    const whole = `${run.redact(text.toString())}\n`;
    expect(`${shown}***\n` === whole).toBe(true);
    expect(Buffer.from((await log.carry()).base64, 'base64').toString() === whole).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
});
