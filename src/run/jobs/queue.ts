// The standing queue of labelled issues. Each look says which jobs to start and which to stop.
import * as z from 'zod/mini';
import { readRecord, writeRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { listSome, plural } from '../../loop/format.js';
import { backOffMs, type QueueStep } from '../../loop/job.js';
import { endingOf, STOPPED, TERMINATED, type Ending } from '../../loop/outcomes.js';
import { addSpend, NO_SPEND } from '../../loop/spend.js';
import { blankStatus, endedStatus, type LoopStatus } from '../../loop/status.js';
import { ForgeAway } from '../forge/gh.js';
import { targetSchema } from '../forge/target.js';
import type { Issue, ListedIssue } from '../forge/tracker.js';
import { boolean, carried, maybeText, number, text } from '../store/fact-schemas.js';
import { checkoutPath } from '../store/paths.js';
import type { RunRecord } from '../store/run-record.js';
import { whyHoldBack } from './hold-back.js';
import { createIssueJob, sideLoopOf } from './issue.js';
import { runOf, trackerFor } from './job.js';
import { readJob, saveJob, type JobRecord } from '../forge/job-record.js';

const queueSchema = z.object({
  request: carried<RunRecord>(),
  target: targetSchema,
  label: text,
  atOnce: number,
  once: boolean,
  owner: maybeText,
  taken: z.array(number),
  /** Issues that were passed over, which are not read again until they change. */
  passed: z.record(text, z.object({ updatedAt: text, why: maybeText })),
  failedLooks: number,
});
type Queue = z.infer<typeof queueSchema>;
type IsRunning = (loop: string) => Promise<boolean>;

const MOST_SHOWN = 20;
const URGENCY = [/critical|urgent/, /high/, /medium|normal/, /low/];
/** An issue with no priority comes after medium and before low. */
const NO_PRIORITY = 2.5;

const saveQueue = (queue: Queue): Queue => writeRecord(checkoutPath(queue.request.loop, 'queue.json'), queue);

export function createQueue(asked: Pick<Queue, 'request' | 'target' | 'label' | 'atOnce' | 'once'>): void {
  saveQueue({ ...asked, owner: null, taken: [], passed: {}, failedLooks: 0 });
}

/** From labels such as `P1`, `priority: 2` and `priority/high`. The lowest goes first. */
function priorityOf({ labels }: ListedIssue): number {
  const ranks = labels.flatMap((label) => {
    const digit = /^(?:p|priority\W*p?)(\d)$/.exec(label)?.[1];
    const word = /priority|^critical$|^urgent$/.test(label) ? URGENCY.findIndex((words) => words.test(label)) : -1;
    return digit ? Number(digit) : word >= 0 ? word : [];
  });
  return ranks.length > 0 ? Math.min(...ranks) : NO_PRIORITY;
}

const inOrder = (issues: ListedIssue[]): ListedIssue[] =>
  issues.toSorted(
    (a, b) => priorityOf(a) - priorityOf(b) || a.createdAt.localeCompare(b.createdAt) || a.number - b.number,
  );

const isOpen = (job: JobRecord): boolean => job.status.state !== 'ended';
const loopOf = (queue: Queue, issue: number): string => sideLoopOf(queue.request.dir, `issue-${issue}`);

/** An issue's job. One that lost its workflow is ended. */
async function jobOf(queue: Queue, issue: number, isRunning: IsRunning): Promise<JobRecord | null> {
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
  const isOurs = Boolean(earlier?.owner) && earlier?.issue?.labelledAt === issue.labelledAt;
  if (!isOurs) return issue.claims.includes(issue.labelledAt);
  return earlier?.status.iterations !== 0 || queue.taken.includes(issue.number);
}

/** Fills the free places. Says why, if it leaves an issue that is ready. */
async function take(queue: Queue, listed: ListedIssue[], isRunning: IsRunning): Promise<Ending | null> {
  const run = runOf(queue.request);
  const tracker = trackerFor(run, queue.target);
  const jobs = await jobsOf(queue, isRunning);
  let free = queue.atOnce - jobs.filter(isOpen).length;
  for (const { number: id, updatedAt, isBlocked } of inOrder(listed)) {
    if (free <= 0) break;
    if (isBlocked || queue.passed[id]?.updatedAt === updatedAt) continue;
    const earlier = await jobOf(queue, id, isRunning);
    if (earlier && isOpen(earlier) && queue.taken.includes(id)) continue;
    if (!earlier || !isOpen(earlier) || !earlier.owner) {
      const issue = await tracker.read(id, queue.label);
      const claimed = isClaimed(queue, issue, earlier);
      if (issue.distrust || claimed || !issue.isOpen) {
        queue.passed[id] = { updatedAt, why: claimed ? null : issue.distrust };
        saveQueue(queue);
        continue;
      }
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
  const held = listed.flatMap(({ number: id }) => (passed[id]?.why ? `Issue ${id} waits. ${passed[id].why}` : []));
  const ended = jobs.filter((job) => !isOpen(job));
  const done = ended.filter(({ status }) => status.outcome === 'complete');
  const unfinished = ended.flatMap(({ issue, status }) =>
    status.outcome === 'complete' ? [] : `Issue ${issue?.number} ended ${status.outcome}. ${status.reason}`,
  );
  const total = new Set([...listed.map(({ number: id }) => id), ...jobs.map(({ issue }) => issue?.number)]).size;
  const current = jobs.filter(isOpen).map(({ issue }) => {
    const seq = issue?.number ?? 0;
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
  let [listed, requests, trouble] = [null as ListedIssue[] | null, 1, null as RalphError | null];
  let held: Ending | null = null;
  try {
    if (!stop) ({ issues: listed, requests } = await trackerFor(run, queue.target).list(queue.label));
    if (listed) held = await take(queue, listed, isRunning);
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    trouble = error;
  }
  saveQueue({ ...queue, failedLooks: trouble ? queue.failedLooks + 1 : 0 });

  const jobs = await jobsOf(queue, isRunning);
  const open = jobs.filter((job) => isOpen(job) && (job.owner || !stop));
  const away = trouble instanceof ForgeAway ? trouble : null;
  let status = statusOf(queue, jobs, listed ?? []);
  if (away) status = { ...status, state: 'waiting', reason: run.safe(`Waiting for GitHub to answer. ${away.message}`) };
  else if (trouble) status = endedStatus(status, { ...endingOf(trouble), reason: run.safe(trouble.message) });
  else if (held) status = statusWhenHeld(queue, status, held, open.length > 0);
  else if (open.length === 0 && (stop || (queue.once && !wasBusy)))
    status = endedStatus(status, stop ? STOPPED : endingAfter(jobs));
  const loops = (some: JobRecord[]): string[] => some.map(({ request }) => request.loop);
  const isGone = ({ issue }: JobRecord): boolean => listed?.every(({ number: id }) => id !== issue?.number) ?? false;
  // A long list is read less often, so the requests an hour stay the same.
  const intervalMs = run.settings()['poll-interval'] * requests;
  return {
    status,
    start: open.flatMap(({ owner, request: { loop, run: id, phases } }) =>
      owner ? [] : { ref: { loop, run: id }, phases },
    ),
    withdrawn: loops(open.filter(isGone)),
    running: loops(open),
    waitMs: away
      ? Math.max(away.waitMs, backOffMs(intervalMs, queue.failedLooks))
      : Math.min(intervalMs, stop || (wasBusy && open.length === 0) ? 1000 : Infinity),
  };
}
