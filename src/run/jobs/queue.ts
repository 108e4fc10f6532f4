// The standing queue of labelled issues. Each look says which jobs to start and which to stop.
import * as z from 'zod/mini';
import { ifRefused } from '../../forges/refusal.js';
import type { Issue, ListedIssue, Tracker } from '../../forges/tracker.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { RalphError, ServiceAway } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { listSome, plural } from '../../loop/format.js';
import { backOffMs, type QueueStep } from '../../loop/job.js';
import { endingOf, STOPPED, TERMINATED, type Ending } from '../../loop/outcomes.js';
import { addSpend, NO_SPEND } from '../../loop/spend.js';
import { blankStatus, endedStatus, type LoopStatus } from '../../loop/status.js';
import { targetSchema, trackerOf } from '../forge/target.js';
import { claimsOn, vouchingFor } from '../forge/vouching.js';
import { boolean, carried, maybeText, number, text } from '../store/fact-schemas.js';
import { checkoutPath } from '../store/paths.js';
import type { RunRecord } from '../store/run-record.js';
import { whyHoldBack } from './hold-back.js';
import { createIssueJob, issueLoopName, sideLoopOf } from './issue.js';
import { runOf } from './job.js';
import { idSchema, readJob, saveJob, type JobRecord } from '../forge/job-record.js';

const queueSchema = z.object({
  request: carried<RunRecord>(),
  target: targetSchema,
  label: text,
  atOnce: number,
  once: boolean,
  owner: maybeText,
  taken: z.array(idSchema),
  /** Issues that were passed over, which are not read again until they change. */
  passed: z.record(text, z.object({ updatedAt: text, why: maybeText })),
  failedLooks: number,
});
type Queue = z.infer<typeof queueSchema>;
type IsRunning = (loop: string) => Promise<boolean>;

const MOST_SHOWN = 20;

const saveQueue = (queue: Queue): Queue => writeRecord(checkoutPath(queue.request.loop, 'queue.json'), queue);

export function createQueue(asked: Pick<Queue, 'request' | 'target' | 'label' | 'atOnce' | 'once'>): void {
  saveQueue({ ...asked, owner: null, taken: [], passed: {}, failedLooks: 0 });
}

const numberIn = (id = ''): number => Number(/\d*$/.exec(id)?.[0]);

const inOrder = (issues: ListedIssue[]): ListedIssue[] =>
  issues.toSorted(
    (a, b) => a.priority - b.priority || a.createdAt.localeCompare(b.createdAt) || numberIn(a.id) - numberIn(b.id),
  );

const isOpen = (job: JobRecord): boolean => job.status.state !== 'ended';
const loopOf = (queue: Queue, issue: string): string => sideLoopOf(queue.request.dir, issueLoopName(issue));

/** An issue's job. One that lost its workflow is ended. */
async function jobOf(queue: Queue, issue: string, isRunning: IsRunning): Promise<JobRecord | null> {
  const loop = loopOf(queue, issue);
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
  const { labelledAt } = vouchingFor(issue, queue.label);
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
      const [claimed, { distrust }] = [isClaimed(queue, issue, earlier), vouchingFor(issue, queue.label)];
      if (distrust || claimed) {
        queue.passed[id] = { updatedAt, why: claimed ? null : distrust };
        saveQueue(queue);
        continue;
      }
      entry.isBlocked = issue.isBlocked;
      if (issue.isBlocked) continue;
      const held = whyHoldBack(run, jobs);
      if (held) return { ...held, reason: run.safe(held.reason, 1000) };
      createIssueJob(queue.request, queue.target, issue, { label: queue.label, waitsForAnswer: !queue.once });
    } else if (!earlier.issue?.label) continue;
    delete queue.passed[id];
    queue.taken = [...new Set([...queue.taken, id])];
    saveQueue(queue);
    free--;
  }
  return null;
}

function statusOf({ request, label, passed, atOnce }: Queue, jobs: JobRecord[], listed: ListedIssue[]): LoopStatus {
  const run = runOf(request);
  const held = listed.flatMap(({ id }) => (passed[id]?.why ? `Issue ${id} waits. ${passed[id].why}` : []));
  const ended = jobs.filter((job) => !isOpen(job));
  const done = ended.filter(({ status }) => status.outcome === 'complete');
  const unfinished = ended.flatMap(({ issue, status }) =>
    status.outcome === 'complete' ? [] : `Issue ${issue?.number} ended ${status.outcome}. ${status.reason}`,
  );
  const total = new Set([...listed.map(({ id }) => id), ...jobs.map(({ issue }) => issue?.number)]).size;
  const current = jobs.filter(isOpen).map(({ issue }) => {
    const seq = numberIn(issue?.number);
    return { seq, iteration: seq, title: run.safe(issue?.title ?? '', 100), lane: null };
  });
  return {
    ...blankStatus(run.ref),
    ...jobs.map(({ status }) => status).reduce(addSpend, NO_SPEND),
    current,
    parallel: atOnce,
    startedAt: new Date(request.startedAtMs).toISOString(),
    ...(current.length === 0 && { state: 'waiting', reason: run.safe(`an issue labelled ${label}`) }),
    iterations: jobs.reduce((sum, { status }) => sum + status.iterations, 0),
    tasks: {
      total,
      done: done.length,
      open: total - done.length,
      blocked: listed.filter(({ isBlocked }) => isBlocked).length,
    },
    warnings: [...unfinished, ...held].slice(0, MOST_SHOWN).map((line) => run.safe(line)),
  };
}

function endingAfter(jobs: JobRecord[]): Ending {
  const left = jobs.filter(({ status }) => status.outcome !== 'complete' && status.outcome !== 'stopped');
  const taken = `${plural(jobs.length, 'issue')} taken`;
  if (left.length === 0) return { outcome: 'complete', reason: `${taken}, and no other is ready.` };
  return {
    outcome: 'needs-human',
    reason: `${taken}. These need a person: ${listSome(left.map(({ issue }) => String(issue?.number)))}.`,
  };
}

/** A standing queue outlasts a daily or monthly cap. */
function statusWhenHeld({ once }: Queue, status: LoopStatus, held: Ending, isBusy: boolean): LoopStatus {
  if (isBusy) return { ...status, warnings: [held.reason, ...status.warnings] };
  return held.outcome === 'limit' && !once ? { ...status, reason: held.reason } : endedStatus(status, held);
}

export async function advanceQueue(
  ref: RunRef,
  stop: boolean,
  caller: string | null,
  isRunning: IsRunning,
): Promise<QueueStep> {
  const queue = readRecord(checkoutPath(ref.loop, 'queue.json'), queueSchema);
  if (queue?.request.run !== ref.run || !caller || (queue.owner ?? caller) !== caller)
    throw new RalphError('Refused: this worker was given no such queue.');
  queue.owner = caller;
  const run = runOf(queue.request);
  // From before the list is read: a job that ends during the look may have unblocked an issue.
  const wasBusy = (await jobsOf(queue, isRunning)).some(isOpen);
  let [listed, requests, trouble] = [[] as ListedIssue[], 1, null as RalphError | null];
  let held: Ending | null = null;
  let withdrawn: string[] = [];
  try {
    if (!stop) {
      const tracker = await trackerOf(run, queue.target);
      ({ issues: listed, requests } = await tracker.list(queue.label));
      withdrawn = await withdrawnAmong(await jobsOf(queue, isRunning), listed, tracker, queue.label);
      held = await take(queue, tracker, listed, isRunning);
    }
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    trouble = error;
  }
  saveQueue({ ...queue, failedLooks: trouble ? queue.failedLooks + 1 : 0 });

  const jobs = await jobsOf(queue, isRunning);
  const open = jobs.filter((job) => isOpen(job) && (job.owner || !stop));
  const away = trouble instanceof ServiceAway ? trouble : null;
  let status = statusOf(queue, jobs, listed);
  if (away)
    status = {
      ...status,
      state: 'waiting',
      reason: run.safe(`Waiting for ${away.service} to answer. ${away.message}`),
    };
  else if (trouble) status = endedStatus(status, { ...endingOf(trouble), reason: run.safe(trouble.message) });
  else if (held) status = statusWhenHeld(queue, status, held, open.length > 0);
  else if (open.length === 0 && (stop || (queue.once && !wasBusy)))
    status = endedStatus(status, stop ? STOPPED : endingAfter(jobs));
  // A long list is read less often, so the requests an hour stay the same.
  const intervalMs = run.settings()['poll-interval'] * requests;
  return {
    status,
    start: open.flatMap(({ owner, request: { loop, run: id, phases } }) =>
      owner ? [] : { ref: { loop, run: id }, phases },
    ),
    withdrawn,
    running: open.map(({ request }) => request.loop),
    waitMs: away
      ? Math.max(away.waitMs, backOffMs(intervalMs, queue.failedLooks))
      : Math.min(intervalMs, stop || (wasBusy && open.length === 0) ? 1000 : Infinity),
  };
}
