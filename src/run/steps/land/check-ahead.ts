// While a lane's work waits in the queue, it is checked on top of what is ahead, so that its landing finds the result.
import { readRecord } from '../../../host/records.js';
import { RalphError } from '../../../loop/errors.js';
import type { Candidate } from '../../../loop/facts.js';
import { tipOf } from '../../git/branch-and-index.js';
import type { TaskWork } from '../../landing/plan-files.js';
import { stackOn, subjectOf } from '../../landing/task-change.js';
import { CALL_FILE, callRecordSchema, isOver } from '../../store/call-record.js';
import { Iteration } from '../../store/iteration.js';
import { contextOf } from '../../store/phase-state.js';
import { checkCommit } from '../../verify/check-commit.js';
import { VERDICT_FILE } from '../../verify/verdicts.js';
import { verdictSchema } from '../../verify/verify.js';
import { mainOf } from '../../workspace/work-dir.js';

/** Null for an iteration that is over, or whose work is not on record yet. */
function workOf(iteration: Iteration): TaskWork | null {
  const called = readRecord(iteration.path(CALL_FILE), callRecordSchema);
  const verdict = readRecord(iteration.path(VERDICT_FILE), verdictSchema);
  if (isOver(iteration) || !called || 'why' in called || !called.candidate) return null;
  return { iteration, candidate: called.candidate, omitsOwnLine: verdict?.omitsOwnLine ?? false };
}

async function check(work: TaskWork, ahead: TaskWork[]): Promise<boolean> {
  const context = contextOf(work.iteration.run);
  const main = mainOf(context);
  const tip = await tipOf(main);
  const stacked = await stackOn(context, tip, [...ahead, work]);
  // What is ahead may conflict in itself, which is not this work's failure.
  if ('conflicts' in stacked) return stacked.work !== work;
  const subject = { ...subjectOf(context, work), commit: stacked.commit, origin: tip };
  return (await checkCommit(context, subject)).objection === null;
}

/** `ahead` are the `seq`s of the iterations that land before this one, unless they fail. */
export async function checkAheadStep(
  iteration: Iteration,
  ahead: number[],
  candidate: Candidate | null,
): Promise<{ passed: boolean }> {
  const work = candidate && workOf(iteration);
  if (work?.candidate.commit !== candidate?.commit || !work) return { passed: false };
  const others = ahead.flatMap((seq) => workOf(new Iteration({ ...iteration.assignment, seq })) ?? []);
  // Whatever is wrong besides the checks, the landing finds it too and says so.
  const passed = await check(work, others).catch((error: unknown) => {
    if (error instanceof RalphError) return true;
    throw error;
  });
  return { passed };
}
