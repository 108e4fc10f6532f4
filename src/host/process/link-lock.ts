// A lock for systems with symbolic links, which are made in one step and need no room on the disk.
import { readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { listNames, unlessMissing } from '../files.js';
import type { ProcessHost } from './types.js';

function claim(link: string, holder: string): boolean {
  try {
    symlinkSync(holder, link);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

/** Each holder creates the next numbered link, so two processes that both find the last one dead cannot both take over. */
export function tryLinkLock(dir: string, birthOf: ProcessHost['birthOf']): (() => void) | null {
  const turns = (): number[] => listNames(dir).map(Number).filter(Number.isInteger);
  const link = (turn: number): string => join(dir, String(turn));
  const last = Math.max(0, ...turns());
  const [pid, birth] = unlessMissing(() => readlinkSync(link(last)))?.split('|') ?? [];
  if (birth !== undefined && birthOf(Number(pid)) === birth) return null;
  if (!claim(link(last + 1), `${process.pid}|${birthOf(process.pid)}`) || Math.max(...turns()) !== last + 1)
    return null;
  for (const turn of turns()) if (turn <= last) rmSync(link(turn), { force: true });
  return () => void claim(link(last + 2), 'free');
}
