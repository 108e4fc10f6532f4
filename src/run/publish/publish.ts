// What leaves the machine when a run ends: the branch, and its pull request.
import { messageOf, RalphError } from '../../loop/errors.js';
import type { LoopStatus } from '../../loop/status.js';
import { keepErrandFiles } from '../workspace/errand-files.js';
import { targetOf } from '../workspace/location.js';
import { push } from '../workspace/push.js';
import { isHalted } from '../store/halt.js';
import type { RunLocation } from '../store/location.js';
import type { Run } from '../store/run.js';
import { hasNews, markUnpublished } from './pending.js';
import { proposeBranch } from './pull-request.js';

async function pullRequest(run: Run, location: RunLocation, branch: string, status: LoopStatus): Promise<string> {
  const target = await targetOf(run, location, branch);
  return proposeBranch(run, { target, branch, tip: `refs/heads/${branch}`, status });
}

export async function publish(run: Run, location: RunLocation, status: LoopStatus): Promise<LoopStatus> {
  if (run.isErrand) keepErrandFiles(run, location.dir);
  // A job publishes by itself, and waits out an outage.
  if (run.isInJob) return status;
  const settings = run.settings();
  const branch = location.repo?.branch;
  if (!branch || !(settings.push || settings.pr) || isHalted(run)) return status;
  if (!(await hasNews(run, location, branch))) return status;
  markUnpublished(run, branch, true);
  try {
    const unpushed = await push(run, location, run.path('push'));
    if (unpushed) throw new RalphError(unpushed);
    const address = settings.pr ? run.safe(await pullRequest(run, location, branch, status)) : null;
    markUnpublished(run, branch, false);
    return { ...status, pullRequest: address };
  } catch (error) {
    const problem = run.safe(messageOf(error), 500);
    if (status.outcome !== 'complete') return { ...status, warnings: [problem, ...status.warnings] };
    return { ...status, outcome: 'failed', reason: `${status.reason} ${problem} The commits are on ${branch}.` };
  }
}
