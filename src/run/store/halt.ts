import { existsSync, rmSync } from 'node:fs';
import { writePrivate } from '../../host/files.js';
import { isPastDeadline } from './budget.js';
import type { Run } from './run.js';

/** A full disk must not keep a run from stopping. */
const unwritten = new Set<string>();

/** Ends whatever this run has running, and lets nothing more start. */
export function halt(run: Run): void {
  try {
    writePrivate(run.path('halt'), '');
  } catch {
    unwritten.add(run.path());
  }
}

export const liftHalt = (run: Run): void => rmSync(run.path('halt'), { force: true });

export const isHalted = (run: Run): boolean => existsSync(run.path('halt')) || unwritten.has(run.path());

/** Whether the run's commands must end: it was stopped, or its time is up. */
export const mustEnd = (run: Run): boolean => isHalted(run) || isPastDeadline(run);
