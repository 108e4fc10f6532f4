// The start and the end of a job.
import { rmSync } from 'node:fs';
import { RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import type { JobState } from '../../loop/job.js';
import { NO_WATCH } from '../../loop/next-move.js';
import type { Ending } from '../../loop/outcomes.js';
import { endedStatus, type LoopStatus } from '../../loop/status.js';
import { blankJob, readJob, type JobRun } from '../forge/job-record.js';
import { followedPath } from '../store/paths.js';
import { findRun, loadRun, readOwner, writeEnd } from '../store/run-record.js';
import { isFollowed } from '../store/run.js';
import { gitOf } from './branches.js';
import { jobRunRef } from './job-run.js';
import { Job } from './job.js';
import { rulesOf } from './look.js';
import { closeBranch } from './request.js';

/** The first workflow to ask for a job is its owner. Under `--follow`, the job begins with the run that was started. */
export function ownJob(ref: RunRef, caller: string | null): Job {
  let record = readJob(ref.loop);
  if (record?.request.run !== ref.run) {
    const request = loadRun(ref);
    if (readOwner(ref) || !isFollowed(request)) throw new RalphError('Refused: this run has no job.');
    const { run, phases } = request;
    const ownRun: JobRun = { seq: 0, run, phases, purpose: { kind: 'own' }, branch: '', from: '', result: null };
    record = { ...blankJob(request), errand: ownRun };
  }
  if (!caller || (record.owner ?? caller) !== caller)
    throw new RalphError('Refused: this job belongs to another workflow.');
  const job = new Job(record);
  if (!record.owner) job.update({ owner: caller });
  return job;
}

/** A job shares its id with its first run, unless it ended before that or went on from an earlier job's run. */
export const isJobWithoutRun = (ref: RunRef): boolean => readJob(ref.loop)?.request.run === ref.run && !findRun(ref);

/** Where the workflow begins. A job that an earlier release began may be anywhere. */
export function firstState(job: Job, indexed: boolean): JobState {
  const { status, pull, ending, watch = NO_WATCH } = job.record;
  return {
    rules: rulesOf(job),
    status,
    indexed,
    errand: jobRunRef(job, 0),
    errands: 0,
    pull,
    watch,
    idleLooks: 0,
    reported: '',
    warnings: [],
    ending,
  };
}

/** The last run's record takes the job's end, so that `status` and `report` show it. */
export async function closeJob(job: Job, { outcome, reason }: Ending, warnings: string[]): Promise<LoopStatus> {
  const { request, lastRun, errand: jobRun, status: known } = job.record;
  if (known.state === 'ended') return known;
  const ending = { outcome, reason: job.run.safe(reason, 1000) };
  const status = { ...endedStatus(known, ending), warnings: [...known.warnings, ...warnings] };
  if (lastRun) {
    writeEnd({ ...request, run: lastRun }, status);
    rmSync(followedPath({ ...request, run: lastRun }), { force: true });
  }
  if (job.isRequest) await closeBranch(job);
  const local = jobRun?.branch;
  const git = await gitOf(job);
  // A branch that holds work stays.
  if (local && job.record.target && (await git.attempt(['rev-list', '-1', local, '--not', '--remotes'])).stdout === '')
    await git.attempt(['branch', '--delete', '--force', local]);
  job.update({ status, ending });
  return status;
}
