import type { Decision } from './decide.js';
import { NO_EVIDENCE, type EvidenceCounts } from './evidence.js';
import type { IterationSummary, Live, OpenQuestion, Phase, PhaseRef, TaskCounts } from './facts.js';
import type { Ending, Outcome } from './outcomes.js';
import type { PoolStatus } from './pool.js';
import type { Quota } from './quota.js';
import { NO_SPEND, type Spend } from './spend.js';
import type { LoopState, Requests } from './state.js';
import type { TimeSpent } from './time-spent.js';

/** The answer to the `status` query, the workflow's result, and what `--json` prints. */
export interface LoopStatus extends Spend {
  workflowId: string;
  /** The run's folder name, for `report` and `logs`. */
  run: string;
  project: string;
  phase: Phase;
  state: 'running' | 'waiting' | 'paused' | 'ended';
  outcome: Outcome | null;
  /** Why it ended or waits. */
  reason: string | null;
  /** What was asked for, and happens once the running iterations end. */
  pending: 'stop' | 'pause' | null;
  /** When a timed wait ends, as an ISO date. */
  wakeAt: string | null;
  startedAt: string | null;
  iterations: number;
  maxIterations: number;
  maxCostUsd: number;
  parallel: number;
  /** Absent without `--pool`. The workflow knows only its name; a client adds the hosts. */
  pool?: PoolStatus;
  tasks: TaskCounts;
  /** How many of `tasks.blocked` are set aside. Absent when none is. */
  setAside?: number;
  /** The windows of the agent's subscription, as of its last call. Absent where it reports none. */
  quota?: Quota[];
  /** This run's finished tasks by what shows them to be done, and how many flags its work has. */
  evidence: EvidenceCounts;
  flags: number;
  /** In a queue these are its issues, and `waitsFor` is set for one on which no agent is at work. */
  current: { seq: number; iteration: number; title: string; lane: number | null; host?: string; waitsFor?: string }[];
  /** The `seq`s of those that wait in the merge queue, the next to land first. Absent when there is none. */
  queue?: number[];
  /** Of this phase's finished iterations. Absent before the first. */
  time?: TimeSpent;
  recent: IterationSummary[];
  intro: string[];
  /** What a person should look at, once the loop has ended. */
  warnings: string[];
  question: string | null;
  approval: string | null;
  /** What tasks have asked in this run, while the others go on. Absent when there is none. */
  questions?: OpenQuestion[];
  /** The address of the pull request that `--pr` opened or updated. */
  pullRequest: string | null;
  /** The child workflow that does the work now, under `start all`. */
  child: string | null;
}

/** The status of a loop that has not read its checkout yet. */
export function blankStatus({ loop, run, phase }: PhaseRef): LoopStatus {
  return {
    workflowId: loop,
    run,
    project: loop.replace(/-[^-]*@.*$/, ''),
    phase,
    state: 'running',
    outcome: null,
    reason: null,
    pending: null,
    wakeAt: null,
    startedAt: null,
    iterations: 0,
    maxIterations: 0,
    maxCostUsd: 0,
    parallel: 1,
    ...NO_SPEND,
    tasks: { total: 0, done: 0, open: 0, blocked: 0 },
    evidence: NO_EVIDENCE,
    flags: 0,
    current: [],
    recent: [],
    intro: [],
    warnings: [],
    pullRequest: null,
    question: null,
    approval: null,
    child: null,
  };
}

export function statusOf(state: LoopState, decision: Decision, { stop, paused }: Requests): LoopStatus {
  const waiting = (decision.kind === 'wait' || decision.kind === 'ask') && decision.why && state.running.length === 0;
  const timed = waiting && state.wait?.why === decision.why ? state.wait.untilMs : null;
  return {
    ...blankStatus(state.ref),
    project: state.project,
    state: waiting ? (decision.why === 'paused' ? 'paused' : 'waiting') : 'running',
    reason: waiting ? decision.why : null,
    pending: state.running.length === 0 ? null : stop ? 'stop' : paused ? 'pause' : null,
    wakeAt: timed ? new Date(timed).toISOString() : null,
    startedAt: new Date(state.startedAtMs).toISOString(),
    iterations: state.iterations,
    maxIterations: state.limits.maxIterations,
    maxCostUsd: state.limits.maxCostUsd,
    parallel: state.limits.parallel,
    ...(state.limits.pool && { pool: { name: state.limits.pool, hosts: [] } }),
    ...state.totals.spend,
    tasks: state.board.tasks,
    ...(state.board.setAside && { setAside: state.board.setAside }),
    ...(state.totals.quota && { quota: state.totals.quota }),
    evidence: state.board.evidence ?? NO_EVIDENCE,
    flags: state.board.flags ?? 0,
    current: state.running.map(({ seq, iteration, task, lane, host }) => ({
      seq,
      iteration,
      title: task.title,
      lane,
      host,
    })),
    ...(state.queue?.length ? { queue: state.queue } : {}),
    ...(state.time && { time: state.time }),
    recent: state.recent,
    intro: state.intro,
    question: waiting ? state.board.question : null,
    approval: waiting ? state.board.approval : null,
    ...(state.board.questions && { questions: state.board.questions }),
  };
}

/** An iteration's place in the merge queue, in words; null if it is not there. */
export function placeInQueue({ queue = [] }: LoopStatus, seq: number): string | null {
  const ahead = queue.indexOf(seq);
  return ahead < 0 ? null : ahead === 0 ? 'landing' : `in the merge queue, ${ahead} ahead`;
}

/** What a running call is doing, or on a pool what it waits for. */
export const doingOf = ({ waitsFor, actions }: Live): string | undefined =>
  waitsFor ? `waiting for ${waitsFor}` : actions.at(-1);

export function endedStatus(status: LoopStatus, ending: Ending): LoopStatus {
  return {
    ...status,
    ...ending,
    state: 'ended',
    pending: null,
    wakeAt: null,
    current: [],
    queue: undefined,
    question: null,
    approval: null,
    child: null,
  };
}

/** The status that a failed or cancelled loop left in its error. */
export function statusIn(error: unknown): LoopStatus | null {
  if (!(error instanceof Error)) return null;
  const [detail] = (error as { details?: Partial<LoopStatus>[] }).details ?? [];
  return detail?.state === 'ended' ? (detail as LoopStatus) : statusIn(error.cause);
}

/** Whether a workflow that Temporal describes has yet to end. */
export const isOpen = ({ status }: { status: { name: string } }): boolean =>
  ['RUNNING', 'CONTINUED_AS_NEW', 'PAUSED'].includes(status.name);
