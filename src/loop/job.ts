// The state and the facts of the workflows that outlast a run: a job, which sees one pull request through, and an issue
// queue. They are in Temporal's history, so they hold ids and short verdicts.
import type { NewRun } from './launch.js';
import type { Ending } from './outcomes.js';
import type { LoopStatus } from './status.js';

/** What the forge's own rules say of a merge. */
export type Mergeability = 'ready' | 'checking' | 'conflict' | 'behind' | 'draft' | 'queued' | 'unapproved' | 'blocked';

/** A merge that is accepted may only be queued. `later` is a refusal that passes by itself. */
export type MergeResult =
  { kind: 'accepted' | 'behind' } | { kind: 'later'; why?: string } | { kind: 'refused'; why: string };

/** Of the checks, only those that a merge needs. */
export interface PullFacts {
  head: string;
  base: string;
  mergeability: Mergeability;
  hasChecks: boolean;
  isPending: boolean;
  failed: { id: string; name: string; canRerun: boolean }[];
  /** The names of the checks that a person must allow. */
  unallowed: string[];
  /** Each is what a merge waits for. */
  missingCi: string | null;
  objection: string | null;
  /** The next thread or remark that has no reply. */
  request: string | null;
}

export interface JobRules {
  follows: boolean;
  merges: boolean;
  hasIssue: boolean;
  /** Set for a request that is to have no pull request. */
  endsOnBranch?: boolean;
  waitsForAnswer: boolean;
  maxAttempts: number;
  pollMs: number;
  deadlineMs: number;
  notify: boolean;
}

export interface Look {
  /** `set` may have changed them. */
  rules: JobRules;
  /** Set once the request is merged, or it or the issue is withdrawn. */
  ending: Ending | null;
  pull: PullFacts | null;
  /** An agent's question on the issue has no answer yet. */
  isAsking: boolean;
}

/** What is remembered from one look at a pull request to the next. */
export interface Watch {
  /** The head at the last look, and how many looks have found it so. */
  head: string;
  looks: number;
  /** The failed checks that were run again for this head. */
  rerun: { checks: string[]; atLook: number } | null;
  attempts: Record<string, number>;
  /** Whether any head of the request has had checks. */
  hadChecks?: boolean;
  /** Why the forge last refused a merge. */
  refusal?: string;
}

/** A run that a job makes. `own` is the one that a person started. */
export interface JobRunRef extends NewRun {
  kind: 'own' | 'plan' | 'issue' | 'ci' | 'thread' | 'conflict';
  hasRun: boolean;
}

export interface JobRunEnd {
  /** The job's, with the run's counts added. */
  status: LoopStatus;
  ending: Ending;
}

export interface JobState {
  rules: JobRules;
  status: LoopStatus;
  indexed: boolean;
  /** The current job run, and how many came before it. Saved histories have these two names. */
  errand: JobRunRef | null;
  errands: number;
  pull: string | null;
  watch: Watch;
  /** Looks in a row that brought nothing new. */
  idleLooks: number;
  /** What the issue was last told. */
  reported: string;
  warnings: string[];
  ending: Ending | null;
}

export interface QueueStep {
  status: LoopStatus;
  waitMs: number;
  indexed?: boolean;
  start: NewRun[];
  /** The loops whose issue was closed or unlabelled. */
  withdrawn: string[];
  running: string[];
}

const MOST_DOUBLINGS = 4;
const LONGEST_FACTOR = 10;

/** The wait after so many looks that brought nothing new. */
export const backOffMs = (intervalMs: number, looks: number): number =>
  Math.max(1, intervalMs) * Math.min(2 ** Math.min(looks, MOST_DOUBLINGS), LONGEST_FACTOR);
