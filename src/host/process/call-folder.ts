// The files that assets/supervise.sh keeps for one command, and what they say about it.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CallCut } from '../../loop/facts.js';
import { readText } from '../files.js';
import { hasMarker } from './table.js';

/** Every process of a call inherits this variable, which is how strays are found. */
export const CALL_VARIABLE = 'RALPH_CALL';

export const markerOf = (dir: string): string => `${CALL_VARIABLE}=${dir}`;

/** Null until the shell has written the whole line. */
export function readNumber(path: string): number | null {
  const text = readText(path);
  return text && /^\d+\n$/.test(text) ? Number(text) : null;
}

export const exitCodeOf = (dir: string): number | null => readNumber(join(dir, 'exit'));

export const isClaimed = (dir: string): boolean => existsSync(join(dir, 'supervisor.pid'));

export function livePid(dir: string, who: 'supervisor' | 'command'): number | null {
  const pid = readNumber(join(dir, `${who}.pid`));
  return pid !== null && hasMarker(pid, markerOf(dir)) ? pid : null;
}

export function cutOf(dir: string): CallCut | null {
  return (readText(join(dir, 'cut')) as CallCut | null) || null;
}

/** Records why the call is being ended. The first reason stands. */
export function recordCut(dir: string, cut: CallCut): void {
  if (!cutOf(dir)) writeFileSync(join(dir, 'cut'), cut);
}
