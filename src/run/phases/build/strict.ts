import type { TaskWork } from '../../landing/plan-files.js';
import { evidenceOf, isFinished } from '../../landing/task-change.js';
import type { PhaseContext } from '../../store/phase-state.js';
import type { Verdict } from '../../verify/verify.js';

/** Why `--strict` keeps work that has passed for a person; null if it may land. */
export function heldByStrict(context: PhaseContext, work: TaskWork, verdict: Verdict): string | null {
  const { flags, checked } = verdict;
  if (!context.run.settings().strict || work.candidate.isAccepted) return null;
  if (flags.length > 0) return `--strict wants you to look first. ${flags.join(' ')}`;
  const isOnlyClaimed = isFinished(work, checked) && evidenceOf(context, work, verdict, checked) === 'claimed';
  return isOnlyClaimed ? "--strict wants you to look first. Only the agent's word says that it is done." : null;
}
