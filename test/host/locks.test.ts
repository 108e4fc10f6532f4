import { spawn } from 'node:child_process';
import { once as nextEvent } from 'node:events';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, jest, test } from '@jest/globals';
import { execaSync } from 'execa';
import { readUserText } from '../../src/host/files.js';
import { clearLocks } from '../../src/host/git/locks.js';
import { packagePath } from '../../src/host/install.js';
import { acquireLock } from '../../src/host/lock.js';
import { atEnd, scratch, until, write } from '../support/scratch.js';

describe('the lock', () => {
  const child = (dir: string, script: string, env = {}) => {
    const head = `const { acquireLock } = await import(process.argv[1]), dir = process.argv[2], fs = await import('fs');`;
    const args = ['--input-type=module', '-e', head + script, packagePath('dist/host/lock.js'), dir];
    return spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'inherit'], env: { ...process.env, ...env } });
  };

  test('Processes hold it one at a time, and its folder stays small', async () => {
    const dir = scratch({ count: '0' });
    const script = `for (let i = 0; i < 10; i++) {
      const release = await acquireLock(dir + '/lock');
      const count = Number(await fs.promises.readFile(dir + '/count'));
      await fs.promises.writeFile(dir + '/count', String(count + 1));
      release();
    }`;
    await Promise.all([1, 2, 3].map(() => nextEvent(child(dir, script), 'exit')));
    expect(readUserText(join(dir, 'count'))).toBe('30');
    expect(readdirSync(join(dir, 'lock')).length).toBeLessThan(5);
  });

  test("A waiter gets it only when the holder is killed, whatever the holder's zone and language", async () => {
    const dir = scratch();
    const holder = child(dir, `await acquireLock(dir); console.log('held'); process.stdin.resume();`, {
      TZ: 'Asia/Tokyo',
      LC_ALL: 'fr_FR.UTF-8',
    });
    await nextEvent(holder.stdout, 'data');
    const onWait = jest.fn(() => void holder.kill('SIGKILL'));
    await acquireLock(dir, onWait);
    expect(onWait).toHaveBeenCalledTimes(1);
  });

  test('A reused pid does not hold it, and a second release does no harm', async () => {
    const dir = scratch();
    symlinkSync(`${process.pid}|an earlier boot`, join(dir, '4'));
    const onWait = jest.fn();
    const release = await acquireLock(dir, onWait);
    release();
    release();
    await acquireLock(dir, onWait);
    expect(onWait).not.toHaveBeenCalled();
  });
});

describe("git's locks", () => {
  function repository() {
    const root = scratch();
    execaSync('git', ['init', '--quiet', root]);
    return { root, gitDir: join(root, '.git'), lock: join(root, '.git/index.lock') };
  }

  /** A git that waits on its input. */
  async function gitIn(cwd: string, ...args: string[]) {
    const git = spawn('git', args, { cwd });
    atEnd(() => git.kill());
    git.stdin.write('nothing\n');
    await nextEvent(git, 'spawn');
    return git;
  }

  test("A dead git's lock is removed although another repository's git and an editor's helper run", async () => {
    const { root, gitDir, lock } = repository();
    await gitIn(repository().root, 'hash-object', '--stdin');
    await gitIn(root, 'cat-file', '--batch');
    write(gitDir, { 'index.lock': '' });
    await clearLocks(root, gitDir);
    expect(existsSync(lock)).toBe(false);
  });

  test("A live git's lock is waited for", async () => {
    const { root, gitDir, lock } = repository();
    const git = await gitIn(root, 'update-index', '--add', '--remove', '--stdin');
    await until(() => existsSync(lock));
    const cleared = clearLocks(root, gitDir);
    expect(existsSync(lock)).toBe(true);
    git.stdin.end();
    expect((await Promise.all([nextEvent(git, 'exit'), cleared]))[0][0]).toBe(0);
  });
});
