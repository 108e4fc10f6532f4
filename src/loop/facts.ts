// What activities report. All of it lands in workflow history, so it stays small and holds no secret.
import type { Ending } from './outcomes.js';
import type { Spend } from './spend.js';
import type { Trouble } from './trouble.js';

/** Names a run folder on the worker's host. */
export interface RunRef {
  loop: string;
  run: string;
}

/** `prompt` is a build loop driven by a free prompt instead of a task file. */
export const PHASES = ['specs', 'plan', 'build', 'prompt'] as const;
export type Phase = (typeof PHASES)[number];

export interface PhaseRef extends RunRef {
  phase: Phase;
}

export interface TaskRef {
  /** Stays the same when the task is reworded or moved. */
  key: string;
  title: string;
}

/** One pass through invoke, validate and commit. */
export interface Assignment extends PhaseRef {
  /** Counts every pass, also those that a provider's trouble cut short. */
  seq: number;
  iteration: number;
  task: TaskRef;
  /** The worktree to use under `--parallel`; null for the checkout itself. */
  lane: number | null;
  useFallback: boolean;
}

/** A limit of 0 is no limit. */
export interface Limits {
  maxIterations: number;
  maxCostUsd: number;
  maxTotalCostUsd: number;
  maxTokens: number;
  deadlineMs: number;
  maxNoProgress: number;
  maxFailures: number;
  maxAttempts: number;
  maxRetries: number;
  retryDelayMs: number;
  cooldownMs: number;
  parallel: number;
  hasFallback: boolean;
  review: boolean;
  notify: boolean;
}

export interface Totals {
  spend: Spend;
  /** The checkout's whole ledger, across runs. */
  checkoutCostUsd: number;
}

export interface TaskCounts {
  total: number;
  done: number;
  open: number;
  blocked: number;
}

/** Where the work stands, as the runner read it from the files. */
export interface Board {
  tasks: TaskCounts;
  ready: TaskRef[];
  /** Whether the ready tasks may run side by side in worktrees. */
  concurrent: boolean;
  /** Tasks that need a person, each with the reason. */
  held: string[];
  /** Checks that fail on the last accepted tree. */
  failing: string[];
  /** What was achieved, should the loop end `complete` now. */
  achieved: string;
  /** More iterations would only polish, so running out of them is no failure. */
  goodEnough: boolean;
  /** What a person is asked to answer or approve before the loop goes on. */
  question: string | null;
  approval: string | null;
}

/** Why the runner ended a call. `lost` is a call that died unseen, as in a reboot. */
export type CallCut = 'stop' | 'timeout' | 'idle' | 'budget' | 'fatal' | 'lost';

export interface CallFacts extends Spend {
  agent: string;
  model: string | null;
  cut: CallCut | null;
  trouble: Trouble | null;
  durationMs: number;
  toolCalls: number;
  files: { read: number; created: number; edited: number };
  denied: string[];
}

export type Verdict =
  /** Accepted, and the task is finished. */
  | 'done'
  /** Accepted, but the task is still open. */
  | 'progress'
  | 'rejected'
  | 'no-change'
  /** The call was cut short; its work waits in the tree, unjudged. */
  | 'interrupted'
  /** No call was made: the task was closed or the loop told to stop in the meantime. */
  | 'skipped';

export interface IterationSummary {
  seq: number;
  iteration: number;
  task: TaskRef;
  verdict: Verdict;
  /** Whether every check ran and passed. */
  verified: boolean;
  summary: string;
  /** Things a person should know, whatever the verdict. */
  notes: string[];
  commit: string | null;
  call: CallFacts | null;
}

export interface Situation {
  board: Board;
  limits: Limits;
  totals: Totals;
}

export interface IterationFacts extends IterationSummary, Situation {
  /** Whether anything but the progress file changed. */
  changed: boolean;
  /** Whether leaving the task open counts against `max-attempts`. A free prompt takes many good iterations. */
  attempt: boolean;
  /** The agent's reason why this task needs a person. */
  needsHuman: string | null;
  /** Set when a STOP file, or a limit that the worker holds by itself, ends the loop. */
  ending: Ending | null;
  /** Trouble in the review call, which is handled like trouble in the main one. */
  reviewTrouble: Trouble | null;
}

/** What an agent is doing right now; an activity's heartbeat details. */
export interface Live {
  seq: number;
  /** The last few actions, oldest first, and how many there have been in all. */
  actions: string[];
  actionCount: number;
  spend: Spend | null;
}

/** Whether the call's end was the provider's or the machine's doing, so that it uses up no iteration. */
export function isRefundable(call: Pick<CallFacts, 'cut' | 'trouble'>): boolean {
  return call.cut === 'lost' || call.trouble?.kind === 'usage-limit' || call.trouble?.kind === 'transient';
}
