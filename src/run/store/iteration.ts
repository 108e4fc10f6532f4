import { join } from 'node:path';
import * as z from 'zod/mini';
import { readRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import type { Assignment } from '../../loop/facts.js';
import { callSpecSchema } from './calls.js';
import {
  added,
  assignmentSchema,
  endingSchema,
  maybeText,
  number,
  text,
  texts,
  troubleSchema,
} from './fact-schemas.js';
import { ASSIGNMENT_FILE } from './iterations.js';
import { callPath } from './paths.js';
import { trackedTasksSchema } from './phase-state.js';
import { Run } from './run.js';
import { snapshotSchema } from './work.js';

const preCallSchema = z.object({
  base: snapshotSchema,
  tasks: trackedTasksSchema,
  progressBytes: number,
  spec: callSpecSchema,
  /** Ids of the guidance in its prompt. */
  guidance: texts,
  /** The uncommitted files in the user's checkout, when the agent works elsewhere. */
  checkoutFiles: added(z.nullable(z.record(text, maybeText)), null),
});
/** How things stood just before the call. */
export type PreCallSnapshot = z.infer<typeof preCallSchema>;

export const skipSchema = z.object({ why: text, ending: z.nullable(endingSchema), reserve: z.optional(troubleSchema) });
/** Why no call is made. */
export type Skip = z.infer<typeof skipSchema>;

export const BEFORE_FILE = 'before.json';
export const beforeSchema = z.union([preCallSchema, skipSchema]);

/** One pass through call, verify, review and land. Each step records its result in the folder, and so happens once. */
export class Iteration {
  readonly assignment: Assignment;
  readonly run: Run;
  readonly dir: string;
  /** Unique in its run, and fit for a ref's name. */
  readonly name: string;

  constructor(given: Assignment) {
    if (![given.seq, given.iteration, given.lane ?? 0].every(Number.isInteger)) {
      throw new RalphError('Refused: that is not a valid iteration.');
    }
    this.run = Run.open(given);
    this.dir = callPath(given);
    this.name = `${given.phase}-${given.seq}`;
    // The first step checks the assignment against the task file, so later steps may not bring another.
    this.assignment = readRecord(this.path(ASSIGNMENT_FILE), assignmentSchema) ?? given;
  }

  /** Marks in the reflog what one of its calls, or its commit, does. */
  label(what: string): string {
    return `ralph-client(${this.run.ref.run}/${this.name}/${what})`;
  }

  path(...parts: string[]): string {
    return join(this.dir, ...parts);
  }
}
