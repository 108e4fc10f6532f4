// Reduces a verdict to the few fields that the workflow needs.
import type { Verified } from '../../loop/facts.js';
import type { TaskWork } from '../landing/plan-files.js';
import { isFinished } from '../landing/task-change.js';
import { heldByStrict } from '../phases/build/strict.js';
import type { PhaseContext } from '../store/phase-state.js';
import { hasPassed, type Verdict } from '../verify/verify.js';

/** About what the git commands of a check ahead take. */
const STACKING_MS = 150;

export const NOT_VERIFIED: Verified = { passed: false, tree: null, evidence: null, flags: 0, hasQuickChecks: false };

export function summariseVerdict(context: PhaseContext, work: TaskWork, verdict: Verdict): Verified {
  const { tree, checked, evidence, flags } = verdict;
  return {
    passed: hasPassed(verdict) && isFinished(work, checked) && !heldByStrict(context, work, verdict),
    tree,
    evidence: hasPassed(verdict) ? evidence : null,
    flags: flags.length,
    hasQuickChecks: (checked?.results ?? []).reduce((ms, { durationMs }) => ms + durationMs, 0) < STACKING_MS,
  };
}
