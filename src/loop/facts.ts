// What activities report. All of it lands in workflow history, so it stays small and holds no secret.
import type { EvidenceCounts, EvidenceLevel } from './evidence.js';
import type { Ending } from './outcomes.js';
import type { Quota } from './quota.js';
import type { Spend } from './spend.js';
import type { TimeSpent } from './time-spent.js';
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
  /** Its saved candidate is finished, so it needs no call and takes no iteration. Saved histories have this name. */
  hasKeptCall?: boolean;
  /** A person has accepted that work, so it costs nothing at all. */
  isAccepted?: boolean;
}

/** One pass through call, verify, review and land. */
export interface Assignment extends PhaseRef {
  /** Counts every pass, also those that a provider's trouble cut short. */
  seq: number;
  iteration: number;
  task: TaskRef;
  /** The worktree to use under `--parallel`; null for the checkout itself. */
  lane: number | null;
  useFallback: boolean;
  /** The earlier iterations of this run that left the task open. */
  attempts?: number;
}

/** A limit of 0 is no limit. */
export interface Limits {
  maxIterations: number;
  maxCostUsd: number;
  maxTotalCostUsd: number;
  /** For every loop in the home together. */
  maxDailyCostUsd?: number;
  maxMonthlyCostUsd?: number;
  maxTokens: number;
  keepQuotaPercent?: number;
  deadlineMs: number;
  maxNoProgress: number;
  maxFailures: number;
  maxAttempts: number;
  maxRetries: number;
  retryDelayMs: number;
  cooldownMs: number;
  parallel: number;
  /** The pool whose hosts make the calls and run the checks. */
  pool?: string;
  /** How many checks may run at once, and so how far ahead the merge queue checks. */
  checkSlots?: number;
  hasFallback: boolean;
  review: boolean;
  notify: boolean;
}

export interface Totals {
  spend: Spend;
  /** The checkout's whole ledger, across runs. */
  checkoutCostUsd: number;
  /** Every loop in the home, today and this month. It is added up only under a cap. */
  home?: { dayUsd: number; monthUsd: number };
  /** The windows of the subscriptions that this run draws on, where its agents report any. */
  quota?: Quota[];
}

export interface TaskCounts {
  total: number;
  done: number;
  open: number;
  blocked: number;
}

/** What a task that is set aside asks of a person. */
export interface OpenQuestion {
  /** The iteration that asked. */
  seq: number;
  /** What `answer --task` takes. */
  task: string;
  title: string;
  text: string;
  /** Set when it is `--strict` that wants a look, and the agent has asked nothing. */
  isStrict?: boolean;
}

/** Where the work stands, as the runner read it from the files. */
export interface TaskQueue {
  tasks: TaskCounts;
  /** How many of `tasks.blocked` are set aside. Absent when none is. */
  setAside?: number;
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
  /** Set while the plan and the branch have not been looked at since the last iteration. `complete` needs that look. */
  unconfirmed?: boolean;
  /** This run's finished tasks by level, and the flags on its work. */
  evidence?: EvidenceCounts;
  flags?: number;
  questions?: OpenQuestion[];
}

/** Why the runner ended a call. `lost` is a call that died unseen, as in a reboot, or whose host is gone. */
export type CallCut = 'stop' | 'timeout' | 'idle' | 'budget' | 'fatal' | 'lost';

export interface CallFacts extends Spend {
  agent: string;
  model: string | null;
  /** The host of a pool that made the call. */
  host?: string;
  cut: CallCut | null;
  trouble: Trouble | null;
  durationMs: number;
  toolCalls: number;
  files: { read: number; created: number; edited: number };
  denied: string[];
  /** The flags that would allow what was denied. */
  allowWith?: string;
}

export type Verdict =
  /** Accepted, and the task is finished. */
  | 'done'
  /** Accepted, but the task is still open. */
  | 'progress'
  | 'rejected'
  | 'no-change'
  /** It was cut short, and its work waits, unjudged. */
  | 'interrupted'
  /** No call was made: the task was closed or the loop told to stop in the meantime. */
  | 'skipped';

export interface IterationSummary {
  seq: number;
  iteration: number;
  task: TaskRef;
  verdict: Verdict;
  /** Set when this attempt set its task aside at once, as a question or `--strict` does. */
  isSetAside?: boolean;
  /** Whether every check ran and passed. */
  verified: boolean;
  summary: string;
  /** Things a person should know, whatever the verdict. */
  notes: string[];
  commit: string | null;
  /** What shows that the task is done, once it is. */
  evidence?: EvidenceLevel;
  /** Null if no call was made: the iteration was skipped, or used a saved candidate that was finished. */
  call: CallFacts | null;
}

export interface LoopInputs {
  board: TaskQueue;
  limits: Limits;
  totals: Totals;
}

export interface IterationFacts extends IterationSummary, LoopInputs {
  /** Whether anything but the progress file changed. */
  changed: boolean;
  /** Whether leaving the task open counts against `max-attempts`. A free prompt takes many good iterations. */
  attempt: boolean;
  /** Whether the review rejected it. Findings have attempts of their own. */
  byReview?: boolean;
  /** Whether the ledger counts its call as an iteration. */
  counted?: boolean;
  time?: TimeSpent;
  /** The agent's reason why this task needs a person. */
  needsHuman: string | null;
  /** Set when a STOP file, a limit that the worker holds by itself, or something that needs a person ends the loop. */
  ending: Ending | null;
  /** Trouble in the review call, which is handled like trouble in the main one. */
  reviewTrouble: Trouble | null;
  /** Set where the call was skipped for `--keep-quota`. It is waited out like a usage limit. */
  reserve?: Trouble;
}

/** An agent's work as a commit on no branch, and its parent. Both are null without git. */
export interface Candidate {
  base: string | null;
  commit: string | null;
}

/** As a step gets it. It is undefined where the call step ran under an earlier release, which passed nothing on. */
export type PassedCandidate = Candidate | null | undefined;

/** The call step's result. */
export interface Called {
  /** Whether the call ended by itself with no trouble, so that the next may start before this one is judged. */
  wentWell: boolean;
  /** Null when there is nothing to verify. */
  candidate: Candidate | null;
  host?: string;
}

/** The result of the verify step, and of the review. */
export interface Verified {
  /** Whether the work is finished and has passed, and so takes a place in the merge queue. */
  passed: boolean;
  /** What the checks ran on, and what they and the extra runs showed. */
  tree: string | null;
  evidence: EvidenceLevel | null;
  flags: number;
  /** Its checks take less time than stacking it on the work ahead, so they wait for its turn to land. */
  hasQuickChecks: boolean;
}

/** What an agent is doing right now; an activity's heartbeat details. */
export interface Live {
  seq: number;
  /** The last few actions, oldest first, and how many there have been in all. */
  actions: string[];
  actionCount: number;
  spend: Spend | null;
  /** On a pool: the host that has the call, and what the call is waiting for, if anything. */
  host?: string;
  waitsFor?: string;
}

/** Whether the call's end was the provider's or the machine's doing, so that it uses up no iteration. */
export function isRefundable(call: Pick<CallFacts, 'cut' | 'trouble'>): boolean {
  return call.cut === 'lost' || call.trouble?.kind === 'usage-limit' || call.trouble?.kind === 'transient';
}
