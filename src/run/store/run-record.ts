import { existsSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { readRecord, writeRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import type { LoopStatus } from '../../loop/status.js';
import type { Resolved } from '../../settings/resolve.js';
import { boolean, carried, environment, maybeText, number, phase, spendFields } from './fact-schemas.js';
import { statusSchema, text } from './fact-schemas.js';
import { checkoutPath, followedPath, listRuns, runPath } from './paths.js';

const runSchema = z.object({
  loop: text,
  run: text,
  dir: text,
  env: environment,
  resolved: carried<Resolved>(),
  phases: z.array(phase),
  /** The name under which the last phase's prompt is looked up. */
  promptName: text,
  /** A prompt that was piped in. */
  stdin: maybeText,
  scope: text,
  /** Whether building waits for a person to approve the plan. */
  approvePlan: boolean,
  clearInterview: boolean,
  /** Set for work on a pull request, whose files may hold conflict markers or fail to build. */
  mayBeginBroken: z.optional(boolean),
  /** Set for the work on a request that no forge has a part in. */
  staysLocal: z.optional(boolean),
  /** Whether `retry` chose its tasks, so that a later retry may add to them. */
  isRetry: z.optional(boolean),
  startedAtMs: number,
  /** What the run that `--resume` continues had used. */
  carried: z.object({ iterations: number, spend: z.object(spendFields) }),
});
/** What a run was asked to do. It is written by whoever may run commands on this machine. */
export type RunRecord = z.infer<typeof runSchema>;

const checkoutSchema = z.object({ dir: text, env: environment });
/** A folder that this home's worker may work in, and the environment it was last given with. */
export type Checkout = z.infer<typeof checkoutSchema>;

const endSchema = z.object({ status: statusSchema, endedAtMs: number });
export type RunEnd = z.infer<typeof endSchema>;

export function registerCheckout(loop: string, checkout: Checkout): void {
  writeRecord(checkoutPath(loop, 'checkout.json'), checkout);
}

export const readCheckout = (loop: string): Checkout | null =>
  readRecord(checkoutPath(loop, 'checkout.json'), checkoutSchema);

export function saveRun(record: RunRecord): void {
  registerCheckout(record.loop, { dir: record.dir, env: record.env });
  writeRecord(runPath(record, 'run.json'), record);
}

export const findRun = (ref: RunRef): RunRecord | null => readRecord(runPath(ref, 'run.json'), runSchema);

export function loadRun(ref: RunRef): RunRecord {
  const record = findRun(ref);
  if (record) return record;
  if (readOwner(ref)) throw new RalphError(`${runPath(ref, 'run.json')} is damaged. Start again: the work is kept.`);
  throw new RalphError(`Refused: this worker was given no run ${ref.run} for ${ref.loop}.`);
}

const ownerSchema = z.object({ cluster: text, firstRunId: text });
/** The workflow that a run belongs to. A run has none until a worker begins it. */
type Owner = z.infer<typeof ownerSchema>;

export const readOwner = (ref: RunRef): Owner | null => readRecord(runPath(ref, 'owner.json'), ownerSchema);
export const writeOwner = (ref: RunRef, owner: Owner): Owner => writeRecord(runPath(ref, 'owner.json'), owner);

export const readEnd = (ref: RunRef): RunEnd | null => readRecord(runPath(ref, 'ended.json'), endSchema);
export const writeEnd = (ref: RunRef, status: LoopStatus): RunEnd =>
  writeRecord(runPath(ref, 'ended.json'), { status, endedAtMs: Date.now() });

/** The runs that a worker began, oldest first. */
export const startedRuns = (loop: string): RunRef[] =>
  listRuns(loop).filter((ref) => existsSync(runPath(ref, 'owner.json')));

export const unendedRuns = (loop: string): RunRef[] =>
  startedRuns(loop).filter((ref) => !existsSync(runPath(ref, 'ended.json')));

/** The unended runs whose workflows live on `cluster`. */
export const runsOn = (cluster: string, loop: string): RunRef[] =>
  unendedRuns(loop).filter((ref) => readOwner(ref)?.cluster === cluster);

/** Removes the record of a run whose workflow was never started. */
export function dropRun(ref: RunRef): void {
  if (!readOwner(ref)) rmSync(runPath(ref), { recursive: true, force: true });
}

/** How a checkout's newest run ended: `open` if any run may still be going, null if it never had one. */
export function lastEnd(loop: string): RunEnd | 'open' | null {
  const newest = listRuns(loop).at(-1);
  if (!newest) return null;
  if (existsSync(followedPath(newest))) return 'open';
  return (unendedRuns(loop).length === 0 && readEnd(newest)) || 'open';
}
