// What leaves the machine when a run ends: the branch, and its pull request.
import { messageOf } from '../../loop/errors.js';
import type { LoopStatus } from '../../loop/status.js';
import { pushBranch } from '../forge/remote.js';
import { copyJobFilesBack } from '../workspace/job-files.js';
import { targetOf } from '../workspace/location.js';
import { isHalted } from '../store/halt.js';
import type { RunLocation } from '../store/location.js';
import type { Run } from '../store/run.js';
import { hasNews, markUnpublished } from './pending.js';
import { proposeBranch } from './pull-request.js';

/** Returns the pull request's address, if one was asked for. */
async function send(run: Run, location: RunLocation, branch: string, status: LoopStatus): Promise<string | null> {
  if (location.remote) await pushBranch(run, { remote: location.remote, branch, logDir: run.path('push') });
  if (!run.settings().pr) return null;
  const target = await targetOf(run, location, branch);
  return run.safe((await proposeBranch(run, { target, branch, status })).url);
}

export async function publish(run: Run, location: RunLocation, status: LoopStatus): Promise<LoopStatus> {
  if (run.isStartedByJob) copyJobFilesBack(run, location.dir);
  // A job publishes by itself, and waits out an outage.
  if (run.isInJob) return status;
  const settings = run.settings();
  const branch = location.repo?.branch;
  if (!branch || !(settings.push || settings.pr) || isHalted(run)) return status;
  if (!(await hasNews(run, location, branch))) return status;
  markUnpublished(run, branch, true);
  try {
    const address = await send(run, location, branch, status);
    markUnpublished(run, branch, false);
    return { ...status, pullRequest: address };
  } catch (error) {
    const problem = run.safe(messageOf(error), 500);
    if (status.outcome !== 'complete') return { ...status, warnings: [problem, ...status.warnings] };
    return { ...status, outcome: 'failed', reason: `${status.reason} ${problem} The commits are on ${branch}.` };
  }
}
