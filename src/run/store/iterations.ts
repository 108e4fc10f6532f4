// What is kept of each iteration, for `report` and `logs`.
import { join } from 'node:path';
import { listNames } from '../../host/files.js';
import { readRecord } from '../../host/records.js';
import { PHASES, type Assignment, type IterationFacts, type RunRef } from '../../loop/facts.js';
import { runPath } from './paths.js';

export const ASSIGNMENT_FILE = 'assignment.json';
export const RECORD_FILE = 'iteration.json';
/** The command that the user's terminal runs under `--interactive`. */
export const ATTACH_FILE = 'attach.json';

export interface IterationRecord {
  facts: IterationFacts;
  endedAtMs: number;
  checks: { command: string; passed: boolean; durationMs: number }[];
  /** Holds the work, if it was rejected. */
  ref: string | null;
}

export interface StoredIteration {
  /** Holds the call's `stdin` (the prompt), `stdout` and `stderr`. */
  dir: string;
  assignment: Assignment;
  /** Null while it runs. */
  record: IterationRecord | null;
}

/** A run's iterations in the order they began. */
export function listIterations(ref: RunRef): StoredIteration[] {
  const found = listNames(runPath(ref, 'calls')).flatMap((name) => {
    const dir = runPath(ref, 'calls', name);
    const assignment = readRecord<Assignment>(join(dir, ASSIGNMENT_FILE));
    return assignment ? { dir, assignment, record: readRecord<IterationRecord>(join(dir, RECORD_FILE)) } : [];
  });
  const rank = ({ assignment }: StoredIteration): number => PHASES.indexOf(assignment.phase);
  return found.sort((a, b) => rank(a) - rank(b) || a.assignment.seq - b.assignment.seq);
}
