// What a prompt is told of a task that failed in an earlier run, so that the same mistake is not paid for again.
import type { PhaseRef } from '../../../loop/facts.js';
import { listSome } from '../../../loop/format.js';
import type { Attempt } from '../../plan/run-history.js';
import { savedWorkRef, type TaskHistory } from '../../plan/task-history.js';
import { readIterationRecord } from '../../store/iterations.js';
import { callPath } from '../../store/paths.js';
import { findPhaseState } from '../../store/phase-state.js';
import type { Work } from '../../store/work.js';

/** What that run would have told its next call. Once `clean` has removed the run, only the summary is left. */
function feedbackOn(loop: string, { run, seq, summary }: Attempt): string {
  const ref: PhaseRef = { loop, run, phase: 'build' };
  const key = readIterationRecord(callPath({ ...ref, seq }))?.facts.task.key;
  return (key && findPhaseState(ref)?.feedback[key]) || summary;
}

/** `waiting` is the work that the folder already holds. */
export function earlierFailure(loop: string, history: TaskHistory, waiting: Work): string | null {
  const { setAside, attempts } = history;
  const last = attempts.findLast(({ verdict }) => !['interrupted', 'no-change'].includes(verdict));
  const rejected = last?.verdict === 'rejected' ? last : null;
  if (!setAside && !rejected) return null;
  const [tests, ref] = [last?.failingTests ?? [], savedWorkRef(history)];
  const parts = [
    setAside?.question === null && `An earlier run gave up on this task: ${setAside.why}`,
    !setAside &&
      rejected &&
      `An earlier run ended after an attempt of which it said this.\n\n${feedbackOn(loop, rejected)}`,
    tests.length > 0 && `These tests failed: ${listSome(tests, 10)}`,
    ref &&
      waiting.paths.length === 0 &&
      `\`git show ${ref}\` shows the work that did not land. It is not in this folder.`,
  ];
  return parts.filter(Boolean).join('\n\n');
}
