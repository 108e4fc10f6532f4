// What the worker remembers of one phase between iterations. Only one step at a time writes it.
import * as z from 'zod/mini';
import { readRecord, writeRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import { NO_EVIDENCE } from '../../loop/evidence.js';
import type { PhaseRef } from '../../loop/facts.js';
import { appSchema } from './app.js';
import { added, boolean, evidenceLevel, maybeText, number, text, texts } from './fact-schemas.js';
import { locationOf, type RunLocation } from './location.js';
import { runPath } from './paths.js';
import type { Run } from './run.js';

/** The task file's text, and for each task id in it a key that survives rewording. */
export const trackedTasksSchema = z.object({ text: maybeText, keys: z.record(text, text) });
export type TrackedTasks = z.infer<typeof trackedTasksSchema>;

const checkSchema = z.object({
  command: text,
  /** On the last accepted tree. Work is rejected only for a check, or a test, that it broke. */
  passing: boolean,
  hidden: z.optional(boolean),
  /** An agent added it and it has never passed, so an agent may take it away again. */
  withdrawable: z.optional(boolean),
  /** Of its last run. */
  logDir: z.optional(text),
  durationMs: z.optional(number),
});
export type CheckState = z.infer<typeof checkSchema>;

const approvalSchema = z.object({
  id: text,
  text,
  /** The existing specs that approving would overwrite. That needs `approve --overwrite`. */
  replaces: z.optional(text),
});
/** Something that waits for a person's approval. */
export type Approval = z.infer<typeof approvalSchema>;

/** What earlier attempts at a task found. The workflow counts them. */
const attemptsSchema = z.object({
  /** What the last rejection was for, and how many in a row were for the same. */
  failure: maybeText,
  repeats: number,
  /** The agent's reason for changing what tests expect, and the reviewer's last findings. */
  expectationChange: maybeText,
  findings: maybeText,
  /** Of the parts that have landed. */
  evidence: z.optional(evidenceLevel),
});
export type Attempts = z.infer<typeof attemptsSchema>;

/** The `failure` of work that passed, and that `--strict` keeps for a person. */
export const STRICT_CAUSE = 'strict';

export const isSetAsideByStrict = (state: PhaseState, key: string): boolean =>
  attemptsAt(state, key).failure === STRICT_CAUSE;

const NO_ATTEMPTS: Attempts = {
  failure: null,
  repeats: 0,
  expectationChange: null,
  findings: null,
};

export const phaseStateSchema = z.object({
  /** Relative to the project folder. */
  taskFile: maybeText,
  progressFile: maybeText,
  tasks: trackedTasksSchema,
  checks: z.array(checkSchema),
  /** The commit that `checks` describes. */
  checkedHead: added(maybeText, null),
  /** Whether they ran on just that commit's files, with no build output from before. */
  isCheckedClean: added(boolean, false),
  /** Whether they run in the folder that has the branch. A run of an earlier release has not decided yet. */
  checksInPlace: z.optional(boolean),
  app: added(z.nullable(appSchema), null),
  /** The one that AGENTS.md names cannot be tried. */
  isAppOff: added(boolean, false),
  /** The committed AGENTS.md, if all that the folder's adds to it is the App section. */
  guideWithoutApp: added(maybeText, null),
  /** For a prompt: what the last try of the whole product found, until its repair has landed. A run makes one. */
  toRepair: added(maybeText, null),
  hasHadRepair: added(boolean, false),
  /** For a task that an agent's landed notes changed: by the hash of what it asks now, the hash from before. */
  annotated: added(z.record(text, text), {}),
  /** By key, the open tasks that are done on a branch which waits to be landed, and that branch. */
  doneElsewhere: added(z.record(text, text), {}),
  /** By key, the commits that this run has landed for each task that others depend on. */
  commits: added(z.record(text, texts), {}),
  /** Where a task has moved the plan to. It goes there with the last task's commit. */
  planMovesTo: added(maybeText, null),
  planMovedFrom: added(maybeText, null),
  /** The output of those that fail, for a prompt. */
  failures: text,
  /** By task key: what went wrong last time, for the next prompt. */
  feedback: z.record(text, text),
  attempts: added(z.record(text, attemptsSchema), {}),
  /** `ref` holds the work, if there was any. */
  setAside: z.record(text, z.object({ title: text, why: text, ref: maybeText })),
  /** Where no list of tasks can say so: the completion signal was given, the plan is stable or the specs are written. */
  finished: boolean,
  /** Accepted passes of a plan loop, or rounds of the audit. */
  passes: number,
  /** Whether the last audit found no gap. */
  audited: added(boolean, false),
  /** The gaps that audits have found so far, and the commit that the last one looked at. */
  gaps: added(texts, []),
  auditedHead: added(maybeText, null),
  /** What a person must approve before the next call. */
  gate: z.nullable(approvalSchema),
  /** The repository's last subjects, newest first, which show its style. */
  subjects: added(texts, []),
  evidence: added(z.record(evidenceLevel, number), NO_EVIDENCE),
  flags: added(number, 0),
  /** The flags that would allow all that agents were denied. */
  allowWith: added(texts, []),
  warnings: texts,
});
export type PhaseState = z.infer<typeof phaseStateSchema>;

export const BLANK_STATE: PhaseState = phaseStateSchema.parse({
  taskFile: null,
  progressFile: null,
  tasks: { text: null, keys: {} },
  checks: [],
  checksInPlace: false,
  failures: '',
  feedback: {},
  setAside: {},
  finished: false,
  passes: 0,
  gate: null,
  warnings: [],
});

/** A phase as it stands. */
export interface PhaseContext {
  run: Run;
  location: RunLocation;
  state: PhaseState;
}

const pathOf = (ref: PhaseRef): string => runPath(ref, `${ref.phase}.json`);

export const findPhaseState = (ref: PhaseRef): PhaseState | null => readRecord(pathOf(ref), phaseStateSchema);
export const writePhaseState = (ref: PhaseRef, state: PhaseState): PhaseState => writeRecord(pathOf(ref), state);

export function contextOf(run: Run): PhaseContext {
  const [location, state] = [locationOf(run), findPhaseState(run.ref)];
  if (!state) throw new RalphError(`The ${run.phase} phase has not begun, or ${pathOf(run.ref)} is damaged.`);
  return { run, location, state };
}

const MOST_WARNINGS = 30;

export function withWarnings(state: PhaseState, warnings: string[]): PhaseState {
  return { ...state, warnings: [...new Set([...state.warnings, ...warnings])].slice(0, MOST_WARNINGS) };
}

function withEntry<T>(entries: Record<string, T>, key: string, value: T | null): Record<string, T> {
  const others = Object.entries(entries).filter(([each]) => each !== key);
  return Object.fromEntries(value ? [...others, [key, value]] : others);
}

/** Sets what the next prompt for a task is told, or with null clears it. */
export function withFeedback(state: PhaseState, key: string, feedback: string | null): PhaseState {
  return { ...state, feedback: withEntry(state.feedback, key, feedback) };
}

export const attemptsAt = (state: PhaseState, key: string): Attempts => state.attempts[key] ?? NO_ATTEMPTS;

/** Null forgets the task's attempts. */
export function withAttempts(state: PhaseState, key: string, change: Partial<Attempts> | null): PhaseState {
  return { ...state, attempts: withEntry(state.attempts, key, change && { ...attemptsAt(state, key), ...change }) };
}
