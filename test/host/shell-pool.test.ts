import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { runDetached, startProgram } from '../../src/host/process/program.js';
import { runDetachedFromShell, startFromShell } from '../../src/host/process/shell-pool.js';
import { scratch, until } from '../support/scratch.js';

const cwd = scratch();
const PATH = '/usr/bin:/bin';
const script = (line: string, ...args: string[]) => ({ argv: ['sh', '-c', line, 'sh', ...args], cwd, env: { PATH } });

describe.each([
  ['by Node', startProgram, runDetached],
  ['from an open shell', startFromShell, runDetachedFromShell],
])('a program that is started %s', (_, start, detach) => {
  test('gets its input, arguments and variables byte for byte', () => {
    const text = fc.string({ unit: fc.constantFrom(...'\'"`$()\\%\n\t -;&|*é😀a') });
    const property = fc.asyncProperty(fc.uint8Array(), text, text, async (bytes, argument, value) => {
      const [input, env] = [Buffer.from(bytes), { PATH, GIT_OWN: value, COMMON: "it's $HOME" }];
      const { stdout } = await start({ ...script('cat; printf %s "$1$GIT_OWN$COMMON"', argument), input, env }).end;
      expect(stdout).toEqual(Buffer.concat([input, Buffer.from(argument + value + env.COMMON)]));
    });
    return fc.assert(property, { seed: 1, numRuns: 50 });
  });

  test('leaves nothing to the next, and many can run at once', async () => {
    const first = await start({ ...script('echo trouble >&2; exit 3'), env: { PATH, GIT_DIR: 'x' } }).end;
    expect([first.exitCode, first.stderr.trim()]).toEqual([3, 'trouble']);
    const ends = await Promise.all(['1', '2', '3'].map((n) => start(script('cat; printf "$1$GIT_DIR"', n)).end));
    expect(ends.map(({ stdout, stderr }) => `${stdout}${stderr}`)).toEqual(['1', '2', '3']);
  });

  test('may take and give megabytes', async () => {
    const input = randomBytes(2 ** 21);
    expect((await start({ ...script('cat'), input }).end).stdout.equals(input)).toBe(true);
    expect((await start(script('head -c 3000000 /dev/zero')).end).stdout).toHaveLength(3e6);
  });

  test('fails with the cause in a folder that is gone', async () => {
    const { exitCode, stderr } = await start({ ...script('true'), cwd: join(cwd, 'gone') }).end;
    expect([exitCode === 0, stderr]).toEqual([false, expect.stringContaining('gone')]);
  });

  test('ends with its children when its group is killed', async () => {
    const sign = join(scratch(), 'began');
    const { group, end } = start(script('sleep 600 & touch "$1"; wait', sign));
    await until(() => existsSync(sign));
    process.kill(-group!, 'SIGKILL');
    expect(await end.then(({ exitCode }) => exitCode).catch(() => null)).toBeNull();
    expect((await start(script('true')).end).exitCode).toBe(0);
  });

  test('can signal its own group when it is detached, and tells a kill from an exit', async () => {
    expect(await detach(script('trap : TERM; kill -s TERM 0; exit 74'))).toBe(74);
    expect(await detach(script('kill -9 $$'))).toBeNull();
  });
});
