import type { Assignment, IterationSummary, PhaseRef, LoopInputs, TaskRef } from './facts.js';
import type { Ending } from './outcomes.js';
import type { TimeSpent } from './time-spent.js';

export interface Wait {
  untilMs: number;
  why: string;
}

/** Everything the loop remembers. It is carried whole across continue-as-new. */
export interface LoopState extends LoopInputs {
  ref: PhaseRef;
  project: string;
  startedAtMs: number;
  /** What the worker found at the start, such as checks that already fail. */
  intro: string[];
  /** Whether the cluster has our search attributes. */
  indexed: boolean;
  seq: number;
  iterations: number;
  /** Numbers of passes that used up no iteration. They are given out again, so that no two lanes share one. */
  refunded: number[];
  /** Consecutive counts behind the breakers and the back-off. */
  noProgress: number;
  failures: number;
  retries: number;
  limitWaits: number;
  attempts: Record<string, number>;
  /** Those that are `called` have made their call and left their lane to the next task. */
  running: (Assignment & { called?: boolean; host?: string })[];
  /** The `seq`s of those that have passed their checks and wait to land, the next first. */
  queue?: number[];
  /** For each lane, the key of the task whose unfinished work it holds. */
  lanes: (string | null)[];
  toSetAside: { task: TaskRef; why: string }[];
  wait: Wait | null;
  /** Until then the fallback agent stands in. */
  primaryBackAtMs: number;
  /** Set once the loop must end, while running iterations finish. */
  ending: Ending | null;
  recent: IterationSummary[];
  time?: TimeSpent;
}

/** What people have asked for by signal. */
export interface Requests {
  stop: boolean;
  paused: boolean;
  answers: string[];
}

export interface Opening extends LoopInputs {
  project: string;
  startedAtMs: number;
  intro: string[];
  indexed: boolean;
  /** Iterations that earlier phases, or the run being resumed, have used. */
  iterations: number;
}

export function initialState(ref: PhaseRef, opening: Opening): LoopState {
  return {
    ...opening,
    ref,
    seq: 0,
    refunded: [],
    noProgress: 0,
    failures: 0,
    retries: 0,
    limitWaits: 0,
    attempts: {},
    running: [],
    lanes: [],
    toSetAside: [],
    wait: null,
    primaryBackAtMs: 0,
    ending: null,
    recent: [],
  };
}

/** A review's findings have attempts of their own. */
export const reviewCounterOf = ({ key }: TaskRef): string => `review of ${key}`;

export const attemptsOf = ({ attempts }: LoopState, task: TaskRef): number =>
  (attempts[task.key] ?? 0) + (attempts[reviewCounterOf(task)] ?? 0);

export function beginIteration(state: LoopState, assignment: Assignment): LoopState {
  const { seq, iteration, task, lane } = assignment;
  const lanes = state.lanes.map((key) => (key === task.key ? null : key));
  if (lane !== null) lanes[lane] = task.key;
  const refunded = state.refunded.filter((number) => number !== iteration);
  return { ...state, seq, refunded, running: [...state.running, assignment], lanes, wait: null };
}

/** A lower reserve ends the wait for the old one. The worker asks for another if it must. */
export function withInputs(state: LoopState, inputs: LoopInputs): LoopState {
  const isLowered = (inputs.limits.keepQuotaPercent ?? 0) < (state.limits.keepQuotaPercent ?? 0);
  return { ...state, ...inputs, ...(isLowered && { wait: null, primaryBackAtMs: 0 }) };
}

export function markCalled(state: LoopState, { seq }: Assignment, host?: string): LoopState {
  const running = state.running.map((each) => (each.seq === seq ? { ...each, called: true, host } : each));
  return { ...state, running };
}

export function joinQueue(state: LoopState, { seq }: Assignment): LoopState {
  return { ...state, queue: [...(state.queue ?? []).filter((each) => each !== seq), seq] };
}
