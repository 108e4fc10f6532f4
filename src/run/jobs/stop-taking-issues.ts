// Stops a queue after repeated failures, so that it does not claim and fail every remaining issue in the same way.
import { reachedHomeCap } from '../../loop/limits.js';
import type { Ending } from '../../loop/outcomes.js';
import type { JobRecord } from '../forge/job-record.js';
import { limitsOf, totalsOf } from '../store/budget.js';
import type { Run } from '../store/run.js';

/** So many in a row point at the set-up or the agent, and not at the issues. */
const MOST_FAILURES = 3;

/** `jobs` are the queue's own, oldest first. */
export function whyStopTakingIssues(run: Run, jobs: JobRecord[]): Ending | null {
  const cap = reachedHomeCap(limitsOf(run), totalsOf(run));
  if (cap) return { outcome: 'limit', reason: cap };
  const telling = jobs.filter(({ status: { outcome } }) => outcome && outcome !== 'stopped' && outcome !== 'limit');
  const failures = telling.slice(telling.findLastIndex(({ status }) => status.outcome === 'complete') + 1);
  const last = failures.at(-1);
  if (!last || failures.length < MOST_FAILURES) return null;
  const said = `Issue ${last.issue?.number} ended ${last.status.outcome}. ${last.status.reason}`;
  return {
    outcome: 'needs-human',
    reason: `${failures.length} issues in a row ended unfinished, so no more are taken. ${said}`,
  };
}
