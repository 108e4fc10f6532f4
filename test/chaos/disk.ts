// The disk under RALPH_HOME fills up, or loses what was not synced.
import { existsSync, mkdirSync, readdirSync, rmSync, truncateSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execaSync } from 'execa';
import { signalAll } from '../../src/host/process/table.js';
import type { Machine } from '../support/machine.js';
import { atEnd } from '../support/scratch.js';
import { strike } from './faults.js';

export const canFillDisk = process.platform === 'linux' && process.getuid?.() === 0;

const FULL_MS = 2000;
const UNSYNCED = /^(stdin|stdout|stderr|exit|cut|uptime|.*\.pid)$/;

export function mountSmallDisk(machine: Machine): void {
  mkdirSync(machine.home, { recursive: true });
  execaSync('mount', ['-t', 'tmpfs', '-o', 'size=400m,mode=700', 'tmpfs', machine.home]);
  atEnd(() => {
    signalAll(machine.processes(), 'SIGKILL');
    if (!process.env.KEEP_SCRATCH) execaSync('umount', ['-l', machine.home]);
  });
}

export async function fillDisk({ home }: Machine): Promise<boolean> {
  const filler = join(home, 'filler');
  execaSync('dd', ['if=/dev/zero', `of=${filler}`, 'bs=1M'], { reject: false });
  await sleep(FULL_MS);
  rmSync(filler);
  return true;
}

const namesIn = (dir: string): string[] => (existsSync(dir) ? readdirSync(dir).map((name) => join(dir, name)) : []);

/** Kills everything, and empties what the commands of unfinished iterations had written. */
export function cutPower(machine: Machine): Promise<boolean> {
  return strike(machine, { victim: 'all', freezeMs: 0 }, () => {
    const runs = namesIn(join(machine.home, 'checkouts')).flatMap((loop) => namesIn(join(loop, 'runs')));
    const open = runs
      .flatMap((run) => namesIn(join(run, 'calls')))
      .filter((dir) => !existsSync(join(dir, 'iteration.json')));
    for (const dir of open) {
      const files = readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((name) =>
        UNSYNCED.test(basename(name)),
      );
      for (const name of files) truncateSync(join(dir, name));
    }
  });
}
