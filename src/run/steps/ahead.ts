import { commit } from './commit.js';
import { judgeStep } from './invoke.js';
import type { Iteration } from './iteration.js';

/**
 * Begins the steps that are sure to follow a call, while Temporal schedules their activities, which then join them.
 * A step that fails here runs again in its activity, and is reported there.
 */
export function runAhead(iteration: Iteration): void {
  const commitsNext = iteration.assignment.lane === null && !iteration.run.limits().review;
  judgeStep(iteration, 'validate')
    .then(() => (commitsNext ? commit(iteration) : null))
    .catch(() => {});
}
