import { readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listNames, makePrivateDir, unlessMissing } from './files.js';
import { birthOf } from './process/table.js';

/**
 * Waits for a lock that its holder's death releases at once. Each holder creates the next numbered link in `dir`,
 * so two processes that both find the last holder dead cannot both take over.
 */
export async function acquireLock(dir: string, onWait: () => void = () => {}): Promise<() => void> {
  makePrivateDir(dir);
  const turns = (): number[] => listNames(dir).map(Number).filter(Number.isInteger);
  const link = (turn: number): string => join(dir, String(turn));
  for (let waited = false; ; waited = true) {
    const last = Math.max(0, ...turns());
    if (!isHeld(link(last)) && claim(link(last + 1)) && Math.max(...turns()) === last + 1) {
      for (const turn of turns()) if (turn <= last) rmSync(link(turn), { force: true });
      return () => void claim(link(last + 2), 'free');
    }
    if (!waited) onWait();
    await sleep(100);
  }
}

function isHeld(link: string): boolean {
  const [pid, birth] = unlessMissing(() => readlinkSync(link))?.split('|') ?? [];
  return birth !== undefined && birthOf(Number(pid)) === birth;
}

function claim(link: string, holder = `${process.pid}|${birthOf(process.pid)}`): boolean {
  try {
    symlinkSync(holder, link);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}
