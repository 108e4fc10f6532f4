// One step of a job. It starts from the record and from what the forge shows, so it can be repeated after any crash.
import { rmSync } from 'node:fs';
import { writePrivate } from '../../host/files.js';
import { RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { backOffMs, type JobNews, type JobStep } from '../../loop/job.js';
import { endingOf, STOPPED, type Ending } from '../../loop/outcomes.js';
import { endedStatus, type LoopStatus } from '../../loop/status.js';
import { targetOf } from '../workspace/location.js';
import { abandon } from '../end/finish.js';
import { ForgeAway } from '../forge/gh.js';
import type { Pull } from '../forge/github-pulls.js';
import type { Issue } from '../forge/tracker.js';
import { textForOthers } from '../publish/outgoing.js';
import { findPullRequest, proposeBranch } from '../publish/pull-request.js';
import { isPastDeadline, limitsOf } from '../store/budget.js';
import { isHalted } from '../store/halt.js';
import { findLocation } from '../store/location.js';
import { followedPath } from '../store/paths.js';
import { dropRun, loadRun, readEnd, readOwner, writeEnd } from '../store/run-record.js';
import { isFollowed } from '../store/run.js';
import { deliver, fetchBase, gitOf } from './branches.js';
import { takeInRun } from './errand.js';
import { follow, replyToThread, resultOf } from './follow.js';
import { reportOnIssue, workOnIssue } from './issue.js';
import { Job } from './job.js';
import { blankJob, readJob, type Errand } from '../forge/job-record.js';

/** How the job ends, or what it waits for. */
type Next = Ending | string;

const endingIn = ({ outcome, reason }: LoopStatus): Ending => ({ outcome: outcome ?? 'failed', reason: reason ?? '' });
const numberIn = (url: string): number => Number(/(\d+)\s*$/.exec(url)?.[1]);

/** The first workflow to ask for a job is its owner. Under `--follow`, the job begins with the run that was started. */
function openJob(ref: RunRef, caller: string | null): Job {
  let record = readJob(ref.loop);
  if (record?.request.run !== ref.run) {
    const request = loadRun(ref);
    if (readOwner(ref) || !isFollowed(request)) throw new RalphError('Refused: this run has no job.');
    const errand: Errand = {
      ...ref,
      phases: request.phases,
      purpose: { kind: 'own' },
      branch: '',
      from: '',
      result: null,
    };
    record = { ...blankJob(request), errand };
  }
  if (!caller || (record.owner ?? caller) !== caller)
    throw new RalphError('Refused: this job belongs to another workflow.');
  const job = new Job(record);
  if (!record.owner) job.update({ owner: caller });
  return job;
}

async function propose(job: Job, tip: string, ended: LoopStatus): Promise<void> {
  const { branch, issue, status } = job.record;
  const url = await proposeBranch(job.run, {
    target: job.target,
    branch,
    tip,
    status: ended,
    issue: issue ?? undefined,
  });
  job.update({ pull: numberIn(url), status: { ...status, pullRequest: job.run.safe(url) } });
}

/** As under `--pr` alone, unfinished work is published too. Only finished work is followed. */
async function concludeOwnRun(job: Job, ended: LoopStatus): Promise<Ending | null> {
  const location = findLocation(job.run.ref);
  const branch = location?.repo?.branch;
  if (!location || !branch || ended.outcome === 'failed' || isHalted(job.run)) return endingIn(ended);
  job.update({ branch, target: await targetOf(job.run, location, branch) });
  const git = await gitOf(job);
  const tip = await git.run(['rev-parse', `refs/heads/${branch}`]);
  const base = await fetchBase(job);
  const isEmpty = (await git.isAncestor(tip, base)) || (await git.hasSameTree(tip, base));
  if (isEmpty && !(await findPullRequest(job.run, job.target, branch))) return endingIn(ended);
  await propose(job, await deliver(job, tip, null, branch), ended);
  return ended.outcome === 'complete' ? null : endingIn(ended);
}

async function concludeErrand(
  job: Job,
  errand: Errand,
  ended: LoopStatus,
  pull: Pull | null,
  issue: Issue | null,
): Promise<Ending | null> {
  const { kind } = errand.purpose;
  if (kind === 'own') return concludeOwnRun(job, ended);
  const own = job.record.issue;
  if (ended.outcome === 'needs-human' && issue && own?.waitsForAnswer && (kind === 'plan' || kind === 'issue')) {
    const text = await textForOthers(job.run, ended.reason ?? '');
    job.update({ issue: { ...own, question: { text, kind, heard: issue.remarks.map(({ id }) => id) } } });
    return null;
  }
  if (ended.outcome !== 'complete') return endingIn(ended);
  if (kind === 'plan') return null;
  // An issue's work may all be from before a question, so it is measured against the base.
  const from = pull ? errand.from : await (await gitOf(job)).run(['merge-base', errand.from, await fetchBase(job)]);
  const result = errand.result ?? (await resultOf(job, { ...errand, from }));
  job.update({ errand: { ...errand, result } });
  const began = errand.purpose.kind === 'conflict' ? errand.purpose.head : errand.from;
  const tip = await deliver(job, result, kind === 'issue' ? null : began, errand.branch);
  await propose(job, tip, ended);
  if (pull) await replyToThread(job, pull, errand, result);
  await (await gitOf(job)).attempt(['branch', '--delete', '--force', errand.branch]);
  return null;
}

function withdrawal(job: Job, pull: Pull | null, issue: Issue | null): Ending | null {
  if (pull?.state === 'MERGED') return { outcome: 'complete', reason: `Pull request ${pull.number} is merged.` };
  if (pull?.state === 'CLOSED') return { outcome: 'stopped', reason: `Pull request ${pull.number} was closed.` };
  if (issue && !issue.isOpen) return { outcome: 'stopped', reason: `Issue ${issue.number} was closed.` };
  const label = job.record.issue?.label;
  const isUnlabelled = issue && label && !issue.labels.includes(label);
  return isUnlabelled ? { outcome: 'stopped', reason: `Issue ${issue.number} lost its label.` } : null;
}

async function moveOn(job: Job, { ran, stop }: JobNews): Promise<Next> {
  const { errand, request } = job.record;
  const ref = errand && { loop: request.loop, run: errand.run };
  if (ref && !readOwner(ref) && (stop || ran === ref.run)) {
    dropRun(ref);
    return stop ? STOPPED : { outcome: 'failed', reason: 'A run could not be started.' };
  }
  if (ref && ran !== ref.run && !readEnd(ref)) return '';
  const ended = ref && (await abandon(ref, STOPPED));
  if (ended) takeInRun(job, ended);

  const own = job.record.issue;
  // The issue is read first: a merge between the two looks closes it, and must still count as a merge.
  const issue = own && (await job.tracker.read(own.number, own.label));
  const pull = job.record.pull === null ? null : await job.pulls.read(job.record.pull);
  const ending =
    withdrawal(job, pull, issue) ?? (errand && ended && (await concludeErrand(job, errand, ended, pull, issue)));
  if (ending) return ending;
  if (errand) job.update({ errand: null, idleLooks: 0 });
  if (stop) return STOPPED;
  if (job.record.pull !== null && !isFollowed(request))
    return { outcome: 'complete', reason: `Pull request ${job.record.pull} is open.` };
  if (isPastDeadline(job.run)) return { outcome: 'limit', reason: 'The time allowed is used up (max-duration).' };
  if (job.record.pull !== null) return pull && !errand ? follow(job, pull) : 'CI';

  const waiting = job.record.issue;
  if (!waiting || !issue) throw new RalphError('This job has nothing to work on.');
  const { question } = waiting;
  if (question && issue.remarks.every(({ id }) => question.heard.includes(id))) return 'an answer on the issue';
  await workOnIssue(job, waiting, issue);
  return '';
}

/** The last run's record takes the job's end, so that `status` and `report` show it. */
async function close(job: Job, status: LoopStatus): Promise<void> {
  const { request, lastRun, errand } = job.record;
  if (lastRun) {
    writeEnd({ ...request, run: lastRun }, status);
    rmSync(followedPath({ ...request, run: lastRun }), { force: true });
  }
  const local = errand?.branch;
  const git = await gitOf(job);
  // A branch that holds work stays.
  if (local && (await git.attempt(['rev-list', '-1', local, '--not', '--remotes'])).stdout === '')
    await git.attempt(['branch', '--delete', '--force', local]);
  job.update({ status });
}

function stepOf(job: Job, status: LoopStatus, leastWaitMs = 0): JobStep {
  const { errand, request, idleLooks } = job.record;
  const { notify, deadlineMs } = limitsOf(job.run);
  const isDue = errand && status.state === 'running';
  const ref = { loop: request.loop, run: errand?.run ?? '' };
  if (isDue) writePrivate(followedPath(ref), '');
  if (status.state === 'waiting') job.update({ idleLooks: idleLooks + 1 });
  const untilDeadlineMs = deadlineMs > Date.now() ? deadlineMs - Date.now() : Infinity;
  const waitMs = Math.max(leastWaitMs, Math.min(backOffMs(job.settings['poll-interval'], idleLooks), untilDeadlineMs));
  return { status, notify, waitMs, run: isDue ? { ref, phases: errand.phases } : null };
}

export async function advanceJob(ref: RunRef, news: JobNews, caller: string | null): Promise<JobStep> {
  const job = openJob(ref, caller);
  if (job.record.status.state === 'ended') return stepOf(job, job.record.status);
  const waitingFor = (reason: string): LoopStatus => ({
    ...job.record.status,
    state: 'waiting',
    reason: job.run.safe(reason),
  });
  try {
    const next =
      job.record.ending ??
      (await moveOn(job, news).catch((error: unknown) => {
        if (!(error instanceof RalphError) || (error instanceof ForgeAway && !news.stop)) throw error;
        return error instanceof ForgeAway ? STOPPED : endingOf(error);
      }));
    if (typeof next !== 'string') job.update({ ending: { ...next, reason: job.run.safe(next.reason, 1000) } });
    const { ending, errand, status: known } = job.record;
    const status = ending ? endedStatus(known, ending) : errand ? known : waitingFor(next as string);
    await reportOnIssue(job, status).catch((error: unknown) => {
      if (!(error instanceof RalphError) || (error instanceof ForgeAway && !news.stop)) throw error;
      status.warnings = [...status.warnings, job.run.safe(`The status comment is not up to date. ${error.message}`)];
    });
    if (ending) await close(job, status);
    return stepOf(job, status);
  } catch (error) {
    if (!(error instanceof ForgeAway)) throw error;
    return stepOf(job, waitingFor(`Waiting for GitHub to answer. ${error.message}`), error.waitMs);
  }
}
