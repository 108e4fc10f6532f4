// An iteration's verdict on record: the verify step's, and then the reviewer's.
import { requireDiskSpace } from '../../host/disk.js';
import { readRecord } from '../../host/records.js';
import { NeedsPerson, RalphError } from '../../loop/errors.js';
import { CUT_SHORT, interruptionBy } from '../store/call-record.js';
import { mustEnd } from '../store/halt.js';
import type { Iteration } from '../store/iteration.js';
import type { PhaseContext } from '../store/phase-state.js';
import { verdictSchema, type Verdict } from './verify.js';

export const VERDICT_FILE = 'verdict.json';
export const REVIEWED_VERDICT_FILE = 'reviewed-verdict.json';

export function readVerdict(iteration: Iteration): Verdict {
  const read = (name: string): Verdict | null => readRecord(iteration.path(name), verdictSchema);
  const verdict = read(REVIEWED_VERDICT_FILE) ?? read(VERDICT_FILE);
  if (!verdict) throw new RalphError(`${iteration.path(VERDICT_FILE)} is missing. Start again: the work is kept.`);
  return verdict;
}

/** Turns an error that ends the run into a verdict, so that the work is kept for the next start. */
export function interruptedBy({ run, location }: PhaseContext, verdict: Verdict, error: unknown): Verdict {
  if (!(error instanceof RalphError)) throw error;
  requireDiskSpace([run.path(), location.dir]);
  return {
    ...verdict,
    interruption: mustEnd(run) && !(error instanceof NeedsPerson) ? CUT_SHORT : interruptionBy(error),
  };
}
