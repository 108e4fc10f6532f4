import { existsSync, rmSync } from 'node:fs';
import { readRecord, writeRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import type { Phase, RunRef } from '../../loop/facts.js';
import type { Spend } from '../../loop/spend.js';
import type { LoopStatus } from '../../loop/status.js';
import type { Resolved } from '../../settings/resolve.js';
import { checkoutPath, listRuns, runPath } from './paths.js';

/** What a run was asked to do. It is written once, by whoever may run commands on this machine. */
export interface RunRecord extends RunRef {
  dir: string;
  env: NodeJS.ProcessEnv;
  resolved: Resolved;
  phases: Phase[];
  /** The name under which the last phase's prompt is looked up. */
  promptName: string;
  /** A prompt that was piped in. */
  stdin: string | null;
  scope: string;
  /** Whether building waits for a person to approve the plan. */
  approvePlan: boolean;
  clearInterview: boolean;
  startedAtMs: number;
  /** What the run that `--resume` continues had used. */
  carried: { iterations: number; spend: Spend };
}

/** A folder that this home's worker may work in, and the environment it was last given with. */
export interface Checkout {
  dir: string;
  env: NodeJS.ProcessEnv;
}

export interface RunEnd {
  status: LoopStatus;
  endedAtMs: number;
}

export function registerCheckout(loop: string, checkout: Checkout): void {
  writeRecord(checkoutPath(loop, 'checkout.json'), checkout);
}

export const readCheckout = (loop: string): Checkout | null => readRecord(checkoutPath(loop, 'checkout.json'));

export function saveRun(record: RunRecord): void {
  registerCheckout(record.loop, { dir: record.dir, env: record.env });
  writeRecord(runPath(record, 'run.json'), record);
}

export function loadRun(ref: RunRef): RunRecord {
  const record = readRecord<RunRecord>(runPath(ref, 'run.json'));
  if (!record) throw new RalphError(`Refused: this worker was given no run ${ref.run} for ${ref.loop}.`);
  return record;
}

/** The workflow that a run belongs to. A run has none until a worker takes it up. */
export interface Owner {
  cluster: string;
  firstRunId: string;
}

export const readOwner = (ref: RunRef): Owner | null => readRecord(runPath(ref, 'owner.json'));
export const writeOwner = (ref: RunRef, owner: Owner): Owner => writeRecord(runPath(ref, 'owner.json'), owner);

export const readEnd = (ref: RunRef): RunEnd | null => readRecord(runPath(ref, 'ended.json'));
export const writeEnd = (ref: RunRef, status: LoopStatus): RunEnd =>
  writeRecord(runPath(ref, 'ended.json'), { status, endedAtMs: Date.now() });

/** The runs that a worker took up, oldest first. */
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
  return (unendedRuns(loop).length === 0 && readEnd(newest)) || 'open';
}
