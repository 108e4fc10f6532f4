import { strongest } from '../../../loop/evidence.js';
import { listSome } from '../../../loop/format.js';
import { assignedTask, type FinishedCall } from '../../agent/finished-call.js';
import { forgetWork } from '../../workspace/leftover.js';
import { managerOf } from '../../workspace/lock-files.js';
import { acceptedSummary, doubtAbout } from '../../landing/bookkeeping.js';
import type { Landing } from '../../landing/landing.js';
import { FREE_KEY } from '../../plan/stand-ins.js';
import { attemptsAt, withAttempts, withFeedback, withWarnings } from '../../store/phase-state.js';
import { withResults } from '../../verify/baseline.js';
import type { Conclusion } from '../types.js';
import { SUBJECTS_KEPT } from './open.js';

const FORGOT_TO_TICK =
  'Your work passed the checks and is committed, but the task is not marked as done. If it is finished, mark it and ' +
  'change nothing else. If it is not, go on with it.';

/** A lane's new dependency is installed in that lane alone. */
function installAdvice({ workDir }: FinishedCall, paths: string[]): string[] {
  const commands = workDir.kind === 'checkout' ? [] : paths.flatMap((path) => managerOf(path)?.install ?? []);
  return commands.length > 0
    ? [`A lock file changed. Once your checkout has this work, run \`${listSome([...new Set(commands)])}\` there.`]
    : [];
}

export function afterLanding(
  finished: FinishedCall,
  { validation, head, subject }: Landing & { kind: 'landed' },
): Conclusion {
  const { iteration, state, workDir } = finished;
  const { key } = iteration.assignment.task;
  const { claimed, changed, candidate, flags, checks, results } = validation;
  forgetWork(workDir);

  const doubt = doubtAbout(validation);
  const level = strongest(doubt ? 'claimed' : validation.level, attemptsAt(state, key).evidence);
  const unticked = !claimed && assignedTask(finished) !== null;
  const told = withFeedback(withResults(state, checks, results, head), key, unticked ? FORGOT_TO_TICK : null);
  const counted = withAttempts(
    told,
    key,
    claimed ? null : { evidence: level, failure: null, repeats: 0, expectationChange: null },
  );
  const idle =
    validation.plan.edit.ticked &&
    level === 'claimed' &&
    candidate.work.paths.length + candidate.published.length === 0;
  return {
    verdict: claimed ? 'done' : 'progress',
    summary: acceptedSummary(validation),
    changed: changed || claimed,
    state: {
      ...withWarnings(counted, installAdvice(finished, candidate.work.paths)),
      finished: state.finished || (key === FREE_KEY && claimed),
      subjects: [...(subject ? [subject] : []), ...state.subjects].slice(0, SUBJECTS_KEPT),
      evidence: claimed ? { ...state.evidence, [level]: state.evidence[level] + 1 } : state.evidence,
      flags: state.flags + flags.length,
    },
    notes: [...flags, ...validation.notes, ...(idle ? ['It was marked as done with no other change.'] : [])],
    commit: subject !== null || (head !== candidate.origin && workDir.kind !== 'lane') ? head : null,
    evidence: claimed ? level : undefined,
    flags,
    verified: doubt === null,
    attempt: !claimed && key !== FREE_KEY,
  };
}
