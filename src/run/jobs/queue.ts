// A long-running queue of labelled issues, or of requests. Each poll says which jobs to start and which to stop.
import { ifRefused } from '../../forges/refusal.js';
import type { Issue, ListedIssue, Tracker } from '../../forges/tracker.js';
import { RalphError, ServiceAway } from '../../loop/errors.js';
import { backOffMs, type QueueStep } from '../../loop/job.js';
import { endingOf, STOPPED, TERMINATED, type Ending } from '../../loop/outcomes.js';
import { endedStatus } from '../../loop/status.js';
import { readJob, saveJob, type JobRecord } from '../forge/job-record.js';
import { claimsOn, trustIn } from '../forge/issue-trust.js';
import { runOf } from '../store/run.js';
import { isOpen, numberIn, type Queue } from './queue-source.js';
import { endingAfter, statusOf, statusWhenHeld } from './queue-status.js';

type IsRunning = (loop: string) => Promise<boolean>;

const SOON_MS = 1000;

const inOrder = (issues: ListedIssue[]): ListedIssue[] =>
  issues.toSorted(
    (a, b) => a.priority - b.priority || a.createdAt.localeCompare(b.createdAt) || numberIn(a.id) - numberIn(b.id),
  );

/** An issue's job. One that lost its workflow is ended. */
async function jobOf(queue: Queue, issue: string, isRunning: IsRunning): Promise<JobRecord | null> {
  const loop = queue.loopOf(issue);
  const known = readJob(loop);
  if (!known?.owner || !isOpen(known) || (await isRunning(loop))) return known;
  const job = readJob(loop) ?? known;
  return isOpen(job) ? saveJob({ ...job, status: endedStatus(job.status, TERMINATED) }) : job;
}

async function jobsOf(queue: Queue, isRunning: IsRunning): Promise<JobRecord[]> {
  const jobs: JobRecord[] = [];
  for (const issue of queue.taken) jobs.push(...[await jobOf(queue, issue, isRunning)].filter((job) => job !== null));
  return jobs;
}

/**
 * A labelling is claimed once: by the job's record here, and by its comment for other machines. An earlier queue's job
 * that never reached a call gives its claim back.
 */
function isClaimed(queue: Queue, issue: Issue, earlier: JobRecord | null): boolean {
  const { labelledAt } = trustIn(issue, queue.label);
  const isOurs = Boolean(earlier?.owner) && earlier?.issue?.labelledAt === labelledAt;
  if (!isOurs) return claimsOn(issue).includes(labelledAt);
  return earlier?.status.iterations !== 0 || queue.taken.includes(issue.id);
}

const isHandedOver = (issue: Issue, label: string): boolean => issue.isOpen && issue.labels.includes(label);

/** A list may lag, or skip an issue as its pages shift, so only the issue itself says that it was withdrawn. */
async function withdrawnAmong(
  jobs: JobRecord[],
  listed: ListedIssue[],
  tracker: Tracker,
  label: string,
): Promise<string[]> {
  const loops: string[] = [];
  for (const { issue, request } of jobs.filter(isOpen)) {
    if (!issue || listed.some(({ id }) => id === issue.number)) continue;
    // A deleted issue cannot be read.
    const now = await tracker.read(issue.number).catch(ifRefused(null));
    if (!now || !isHandedOver(now, label)) loops.push(request.loop);
  }
  return loops;
}

/** Fills the free places. Says why, if it leaves an issue that is ready. */
async function take(
  queue: Queue,
  tracker: Tracker,
  listed: ListedIssue[],
  isRunning: IsRunning,
): Promise<Ending | null> {
  const run = runOf(queue.request);
  const jobs = await jobsOf(queue, isRunning);
  let free = queue.atOnce - jobs.filter(isOpen).length;
  for (const entry of inOrder(listed)) {
    const { id, updatedAt, isBlocked } = entry;
    if (free <= 0) break;
    if (isBlocked || queue.passed[id]?.updatedAt === updatedAt) continue;
    const earlier = await jobOf(queue, id, isRunning);
    if (earlier && isOpen(earlier) && queue.taken.includes(id)) continue;
    if (!earlier || !isOpen(earlier) || !earlier.owner) {
      const issue = await tracker.read(id);
      if (!isHandedOver(issue, queue.label)) continue;
      const [claimed, { distrust }] = [isClaimed(queue, issue, earlier), trustIn(issue, queue.label)];
      if (distrust || claimed) {
        queue.passed[id] = { updatedAt, why: claimed ? null : distrust };
        queue.save(queue);
        continue;
      }
      entry.isBlocked = issue.isBlocked;
      if (issue.isBlocked) continue;
      const held = queue.whyStopTakingIssues(jobs);
      if (held) return { ...held, reason: run.safe(held.reason, 1000) };
      queue.createJob(issue);
    } else if (!earlier.issue?.label) continue;
    delete queue.passed[id];
    queue.taken = [...new Set([...queue.taken, id])];
    queue.save(queue);
    free--;
  }
  return null;
}

export async function advanceQueue(queue: Queue, stop: boolean, isRunning: IsRunning): Promise<QueueStep> {
  const run = runOf(queue.request);
  // From before the list is read: a job that ends during the look may have unblocked an issue.
  const wasBusy = (await jobsOf(queue, isRunning)).some(isOpen);
  let [listed, requests, trouble] = [[] as ListedIssue[], 1, null as RalphError | null];
  let held: Ending | null = null;
  let withdrawn: string[] = [];
  try {
    if (!stop) {
      const tracker = await queue.tracker();
      ({ issues: listed, requests } = await tracker.list(queue.label));
      withdrawn = await withdrawnAmong(await jobsOf(queue, isRunning), listed, tracker, queue.label);
      held = await take(queue, tracker, listed, isRunning);
    }
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    trouble = error;
  }
  queue.save({ ...queue, failedLooks: trouble ? queue.failedLooks + 1 : 0 });

  const jobs = await jobsOf(queue, isRunning);
  const open = jobs.filter((job) => isOpen(job) && (job.owner || !stop));
  const away = trouble instanceof ServiceAway ? trouble : null;
  const dueInMs = Math.min(...listed.map(({ blockedUntilMs = Infinity }) => blockedUntilMs - Date.now()));
  let status = statusOf(queue, jobs, listed);
  if (away)
    status = {
      ...status,
      state: 'waiting',
      reason: run.safe(`Waiting for ${away.service} to answer. ${away.message}`),
    };
  else if (trouble) status = endedStatus(status, { ...endingOf(trouble), reason: run.safe(trouble.message) });
  else if (held) status = statusWhenHeld(queue, status, held, open.length > 0);
  else if (open.length === 0 && (stop || (queue.once && !wasBusy && dueInMs === Infinity)))
    status = endedStatus(status, stop ? STOPPED : endingAfter(queue, jobs));
  // A long list is read less often, so the requests an hour stay the same.
  const intervalMs = run.settings()['poll-interval'] * requests;
  const start = open.flatMap(({ owner, request: { loop, run: id, phases } }) =>
    owner ? [] : { ref: { loop, run: id }, phases },
  );
  // A job cannot start while the workflow of the last one in its loop is closing. Looking at requests costs nothing.
  const isPressing = stop || (wasBusy && open.length === 0) || (queue.noun === 'request' && start.length > 0);
  return {
    status,
    start,
    withdrawn,
    running: open.map(({ request }) => request.loop),
    waitMs: away
      ? Math.max(away.waitMs, backOffMs(intervalMs, queue.failedLooks))
      : Math.min(intervalMs, dueInMs, isPressing ? SOON_MS : Infinity),
  };
}
