// What is kept of each iteration, for `report` and `logs`.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { listNames } from '../../host/files.js';
import { readRecord } from '../../host/records.js';
import { PHASES, type Assignment, type RunRef } from '../../loop/facts.js';
import { artifactsSchema } from './artifacts.js';
import { added, assignmentSchema, boolean, iterationFactsSchema, maybeText, number } from './fact-schemas.js';
import { text, texts } from './fact-schemas.js';
import { runPath } from './paths.js';

export const ASSIGNMENT_FILE = 'assignment.json';
export const RECORD_FILE = 'iteration.json';

export const loggedCheckSchema = z.object({
  command: text,
  passed: boolean,
  durationMs: number,
  logDir: z.optional(text),
  host: z.optional(text),
  failingTests: added(texts, []),
});

export const iterationRecordSchema = z.object({
  facts: iterationFactsSchema,
  endedAtMs: number,
  checks: z.array(loggedCheckSchema),
  /** Holds the work, if it did not land. */
  ref: maybeText,
  /** Every commit that landed for it, oldest first: the agent's own, and then the runner's. */
  commits: z.optional(texts),
  /** The id that the plan gives the task, if it has one. */
  taskId: added(maybeText, null),
  flags: added(texts, []),
  /** What was shown of the work, in sentences, and the files that are kept with it. */
  shown: added(texts, []),
  artifacts: added(artifactsSchema, []),
  rung: added(maybeText, null),
  /** In full, where the facts have a line: what the agent asks, what a hook said, and the agent's last message. */
  question: added(maybeText, null),
  hookOutput: added(maybeText, null),
  closingMessage: added(text, ''),
});
export type IterationRecord = z.infer<typeof iterationRecordSchema>;

export interface StoredIteration {
  /** Holds the call's `stdin` (the prompt), `stdout` and `stderr`. */
  dir: string;
  assignment: Assignment;
  /** Null while it runs. */
  record: IterationRecord | null;
}

export const readIterationRecord = (dir: string): IterationRecord | null =>
  readRecord(join(dir, RECORD_FILE), iterationRecordSchema);

/** A run's iterations in the order they began. */
export function listIterations(ref: RunRef): StoredIteration[] {
  const found = listNames(runPath(ref, 'calls')).flatMap((name) => {
    const dir = runPath(ref, 'calls', name);
    const assignment = readRecord(join(dir, ASSIGNMENT_FILE), assignmentSchema);
    return assignment ? { dir, assignment, record: readIterationRecord(dir) } : [];
  });
  const rank = ({ assignment }: StoredIteration): number => PHASES.indexOf(assignment.phase);
  return found.sort((a, b) => rank(a) - rank(b) || a.assignment.seq - b.assignment.seq);
}

/** Whether any iteration is still going, without reading the records of those that are over. */
export const hasOpenIteration = (ref: RunRef): boolean =>
  listNames(runPath(ref, 'calls')).some((name) => !listNames(runPath(ref, 'calls', name)).includes(RECORD_FILE));
