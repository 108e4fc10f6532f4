// A job run is one build or plan that a job starts, in a worktree of its own. This makes one, and reads how it ended.
import { cpSync, existsSync, rmSync } from 'node:fs';
import { makePrivateDir, writePrivate } from '../../host/files.js';
import { EVIDENCE_LEVELS } from '../../loop/evidence.js';
import type { Phase } from '../../loop/facts.js';
import type { JobRunEnd, JobRunRef } from '../../loop/job.js';
import { STOPPED } from '../../loop/outcomes.js';
import type { LoopStatus } from '../../loop/status.js';
import type { Settings } from '../../settings/table.js';
import { abandon } from '../end/finish.js';
import { JOB_FOLDER, JOB_PLAN, GIVEN_PLAN, PLAN_FILE } from '../workspace/job-files.js';
import { changedSettings } from '../store/control-requests.js';
import { jobFilesPath, followedPath, newRunId } from '../store/paths.js';
import { dropRun, readEnd, readOwner, saveRun, type RunRecord } from '../store/run-record.js';
import { gitOf } from './branches.js';
import type { Brief } from './briefs.js';
import { runOf } from '../store/run.js';
import type { Job } from './job.js';
import type { JobRun } from '../forge/job-record.js';

/** The checks, the limits and the agent stay as they were asked for. The job does the pushing. */
const JOB_RUN_SETTINGS: Partial<Settings> = {
  'progress-file': `${JOB_FOLDER}/progress.txt`,
  worktree: true,
  parallel: 1,
  pool: undefined,
  push: false,
  pr: false,
  follow: false,
  merge: false,
  audit: false,
  interactive: false,
  prompt: undefined,
  'prompt-file': undefined,
};

export async function beginJobRun(
  job: Job,
  start: Pick<JobRun, 'seq' | 'purpose' | 'branch' | 'from'>,
  brief: Brief,
  issue = job.record.issue,
): Promise<void> {
  const { request, lastRun, status, pull, target } = job.record;
  const { branch, from, purpose } = start;
  const git = await gitOf(job);
  // Git refuses even to leave a branch where it is while an earlier run's worktree has it. The new run clears that away.
  if ((await git.resolve(`refs/heads/${branch}`)) !== from)
    await git.run(['branch', '--force', '--no-track', branch, from]);
  const phases: Phase[] = [purpose.kind === 'plan' ? 'plan' : 'build'];
  // A repair begins where something fails.
  const settings = {
    ...job.settings,
    ...JOB_RUN_SETTINGS,
    'task-file': brief.planFile ?? JOB_PLAN,
    branch,
    ...(pull !== null && { 'require-green': false }),
  };
  const { iterations, tokens, costUsd, costBasis } = status;
  const record: RunRecord = {
    ...request,
    run: lastRun ? newRunId(request.loop) : request.run,
    resolved: { ...request.resolved, settings },
    phases,
    promptName: phases[0] ?? 'build',
    stdin: null,
    scope: job.run.redact(brief.scope),
    approvePlan: false,
    mayBeginBroken: pull !== null,
    staysLocal: target === null,
    carried: { iterations, spend: { tokens, costUsd, costBasis } },
  };
  const run = runOf(record);
  makePrivateDir(run.jobFilesPath());
  const earlier = lastRun && jobFilesPath({ ...request, run: lastRun });
  if (earlier && existsSync(earlier)) cpSync(earlier, run.jobFilesPath(), { recursive: true });
  if (brief.plan !== null && brief.planFile) writePrivate(run.jobFilesPath(GIVEN_PLAN), brief.plan);
  else if (brief.plan !== null) writePrivate(run.jobFilesPath(PLAN_FILE), job.run.redact(brief.plan));
  saveRun(record);
  job.update({ errand: { ...start, run: record.run, phases, result: null }, issue });
}

/** The job run of that number for the workflow to run, if it has been made. */
export function jobRunRef(job: Job, seq: number): JobRunRef | null {
  const { errand: jobRun, request, lastRun } = job.record;
  if (jobRun?.seq !== seq) return null;
  const ref = { loop: request.loop, run: jobRun.run };
  if (lastRun !== jobRun.run) writePrivate(followedPath(ref), '');
  return { ref, phases: jobRun.phases, kind: jobRun.purpose.kind, hasRun: readEnd(ref) !== null };
}

/** Adds the run's counts to the job's, and keeps what `set` changed during it. */
function addRun(job: Job, ended: LoopStatus): void {
  const { request, status, lastRun } = job.record;
  if (lastRun === ended.run) return;
  const evidence = { ...status.evidence };
  for (const level of EVIDENCE_LEVELS) evidence[level] += ended.evidence[level];
  const settings = { ...request.resolved.settings, ...changedSettings({ ...request, run: ended.run }) };
  const sums = {
    evidence,
    flags: status.flags + ended.flags,
    warnings: [...status.warnings, ...ended.warnings].slice(-20),
  };
  if (lastRun) rmSync(followedPath({ ...request, run: lastRun }), { force: true });
  job.update({
    request: { ...request, resolved: { ...request.resolved, settings } },
    lastRun: ended.run,
    status: { ...ended, ...sums, pullRequest: status.pullRequest, state: 'running', outcome: null, reason: null },
  });
}

/** How the job run ended. One whose workflow is gone is ended first. Null if it never began. */
export async function collectJobRun(job: Job): Promise<JobRunEnd | null> {
  const ref = { loop: job.record.request.loop, run: job.currentRun.run };
  if (!readOwner(ref)) {
    dropRun(ref);
    return null;
  }
  const ended = await abandon(ref, STOPPED);
  addRun(job, ended);
  return { status: job.record.status, ending: { outcome: ended.outcome ?? 'failed', reason: ended.reason ?? '' } };
}

/** The status that the job run ended with. */
export const endOfJobRun = (job: Job): LoopStatus =>
  readEnd({ loop: job.record.request.loop, run: job.currentRun.run })?.status ?? job.record.status;
