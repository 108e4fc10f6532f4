// Works out a request's state from its own record and its job's.
import { basename } from 'node:path';
import { shortHash } from '../../host/home.js';
import { formatTime } from '../../loop/format.js';
import { reachedHomeCap } from '../../loop/limits.js';
import { STOPPED, type Outcome } from '../../loop/outcomes.js';
import { isFinished, isUnderWay, type RequestRow, type RequestState } from '../../loop/request.js';
import { addSpend, NO_SPEND } from '../../loop/spend.js';
import { blankStatus } from '../../loop/status.js';
import { readJob, type JobRecord } from '../forge/job-record.js';
import { limitsOf, totalsOf } from '../store/budget.js';
import { listIterations } from '../store/iterations.js';
import { Ledger } from '../store/ledger.js';
import { startedRuns, type RunRecord } from '../store/run-record.js';
import { runOf } from '../store/run.js';
import { earlierOf, type WorkRequest } from './request-record.js';

export interface RequestStatus {
  state: RequestState;
  outcome: Outcome | null;
  reason: string | null;
  /** What its agent has asked. One that is running may have asked about a task, while the others go on. */
  question: string | null;
}

/** What keeps a queued request from starting. With no `untilMs`, it is another request. */
interface Obstacle {
  why: string;
  untilMs?: number;
}

export const isWorking = (job: JobRecord | null): boolean => Boolean(job?.owner) && job?.status.state !== 'ended';

/** Whether it is in the queue, and no workflow has begun it since it was put there. */
export const awaitsJob = ({ queuedAt, closed }: WorkRequest, job: JobRecord | null): boolean =>
  queuedAt !== '' && !closed && !(job?.owner && job.issue?.labelledAt === queuedAt);

export function obstacleTo(request: WorkRequest): Obstacle | null {
  const [earlier, run] = [earlierOf(request), runOf(request.asked)];
  const state = earlier && requestStatusOf(earlier).state;
  if (state && !isFinished(state)) return { why: `${request.after}${isUnderWay(state) ? '' : ', which needs you'}` };
  if (request.startsAtMs > Date.now())
    return { why: `its time, ${formatTime(request.startsAtMs).slice(0, -3)}`, untilMs: request.startsAtMs };
  const cap = reachedHomeCap(limitsOf(run), totalsOf(run));
  return cap ? { why: `a cap to pass. ${cap}`, untilMs: Date.now() + run.settings()['poll-interval'] } : null;
}

/** What the tasks of its newest run have asked, each in its last iteration. */
function questionIn(loop: string): string | null {
  const ref = startedRuns(loop).at(-1);
  const iterations = ref ? listIterations(ref) : [];
  const last = new Map(iterations.map(({ assignment, record }) => [assignment.task.key, record]));
  const asked = [...last.values()].flatMap(
    (record) => (record?.facts.needsHuman && (record.question ?? record.facts.needsHuman)) || [],
  );
  return asked.length > 0 ? asked.join('\n\n') : null;
}

export function requestStatusOf(request: WorkRequest): RequestStatus {
  const { loop } = request.asked;
  const job = readJob(loop);
  const plain = { outcome: null, reason: null, question: null };
  if (request.closed === 'landed') return { ...plain, state: 'landed', outcome: 'complete', reason: 'It has landed.' };
  if (request.closed === 'dropped')
    return { ...plain, state: 'dropped', outcome: 'stopped', reason: 'It was dropped.' };
  // An answer puts it in the queue again, even while it runs.
  if (isWorking(job))
    return { ...plain, state: 'running', question: awaitsJob(request, job) ? null : questionIn(loop) };
  if (awaitsJob(request, job)) return { ...plain, state: 'queued', reason: obstacleTo(request)?.why ?? 'its turn' };
  const { outcome, reason } = request.queuedAt && job ? job.status : STOPPED;
  const question = outcome === 'needs-human' ? questionIn(loop) : null;
  if (outcome === 'complete') return { state: job?.pull ? 'proposed' : 'ready', outcome, reason, question };
  return { state: outcome === 'stopped' ? 'stopped' : question ? 'question' : 'unfinished', outcome, reason, question };
}

/** Changes whenever it is queued, or a job of its ends. That of finished work is its last commit, as for any branch. */
export function requestVersion(request: WorkRequest, work: string | null): string {
  const { state } = requestStatusOf(request);
  return (state === 'ready' && work) || shortHash(`${request.queuedAt} ${state}`, 12);
}

/** What all its runs have used. Its caps count all of that, however often it is answered or retried. */
export function usedBy({ asked: { loop } }: WorkRequest): RunRecord['carried'] {
  const rows = Ledger.of(loop).rows();
  return { iterations: rows.filter(({ counted }) => counted).length, spend: rows.reduce(addSpend, NO_SPEND) };
}

export function rowOf(request: WorkRequest, status = requestStatusOf(request)): RequestRow {
  const { name, title, asked, after, startsAtMs, addedAtMs, by, branch } = request;
  const { tasks, evidence, flags, pullRequest } =
    readJob(asked.loop)?.status ?? blankStatus({ ...asked, phase: 'build' });
  const [{ iterations, spend }, { settings }] = [usedBy(request), asked.resolved];
  return {
    name,
    workflowId: asked.loop,
    project: basename(asked.dir),
    dir: asked.dir,
    title,
    ...status,
    after,
    startsAt: startsAtMs ? new Date(startsAtMs).toISOString() : null,
    addedAt: new Date(addedAtMs).toISOString(),
    addedBy: by,
    branch,
    pullRequest,
    run: startedRuns(asked.loop).at(-1)?.run ?? null,
    iterations,
    ...spend,
    maxCostUsd: settings['max-cost'],
    maxIterations: settings['max-iterations'],
    tasks,
    evidence,
    flags,
  };
}
