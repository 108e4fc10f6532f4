// The files that assets/supervise.sh keeps for one command, and what they say about it.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CallCut } from '../../loop/facts.js';
import { isDiskFull } from '../disk-full.js';
import { statEntry } from '../entries.js';
import { readText } from '../files.js';
import { processHost } from './host.js';
import { readNumber } from './pid-file.js';
import type { Guarded } from './types.js';

/** Every process of a call inherits this variable, which is how Linux finds orphans. */
export const CALL_VARIABLE = 'RALPH_CALL';

/** A command that leaves this file in its folder gets SIGINT alone, and stops its children in its own way. */
export const RELAYS_INTERRUPT = 'relays-interrupt';

/** A supervisor leaves this file if the disk was full when its command ended. */
export const DISK_WAS_FULL = 'disk-was-full';

/** A supervisor's own status when it could not record its pid, and so ran nothing. */
export const CANNOT_WRITE = 74;

export const callIn = (dir: string): Guarded => ({
  script: 'supervise',
  pidFiles: { guard: join(dir, 'supervisor.pid'), child: join(dir, 'command.pid') },
  marker: `${CALL_VARIABLE}=${dir}`,
});

export const exitCodeOf = (dir: string): number | null => readNumber(join(dir, 'exit'));

export const isClaimed = (dir: string): boolean => existsSync(join(dir, 'supervisor.pid'));

export const livePid = (dir: string, who: 'supervisor' | 'command'): number | null =>
  processHost.find(callIn(dir), who === 'supervisor' ? 'guard' : 'child');

export function cutOf(dir: string): CallCut | null {
  return (readText(join(dir, 'cut')) as CallCut | null) || null;
}

/** Records why the call is being ended. The first reason stands. */
export function recordCut(dir: string, cut: CallCut): void {
  try {
    if (!cutOf(dir)) writeFileSync(join(dir, 'cut'), cut);
  } catch (error) {
    // A full disk must not keep a call from being ended.
    if (!isDiskFull(error)) throw error;
  }
}

/** When the command in `dir` ended; Infinity if nobody saw that. */
export const endedAtMs = (dir: string): number => statEntry(join(dir, 'exit'))?.mtimeMs ?? Infinity;
