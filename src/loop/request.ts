// The fields that commands and the page show of a request, which is work that was handed over with `add`.
import type { EvidenceCounts } from './evidence.js';
import type { TaskCounts } from './facts.js';
import type { Outcome } from './outcomes.js';
import type { Spend } from './spend.js';

export const MOST_REQUEST_CHARS = 50_000;
export const DEFAULT_AT_ONCE = 3;
export const MOST_AT_ONCE = 16;

/** What the queue of a folder's requests has in its loop's name, and in place of a run's id. */
export const REQUEST_QUEUE = 'requests';

/** A request that is `ready` is finished and waits to be landed. One that is `proposed` has its pull request. */
export const REQUEST_STATES = [
  'question',
  'ready',
  'unfinished',
  'stopped',
  'running',
  'queued',
  'proposed',
  'landed',
  'dropped',
] as const;
export type RequestState = (typeof REQUEST_STATES)[number];

/** Whether it goes on by itself. */
export const isUnderWay = (state: RequestState): boolean => state === 'queued' || state === 'running';

/** Whether its work is done, so that another request can build on it. */
export const isFinished = (state: RequestState): boolean => ['ready', 'proposed', 'landed'].includes(state);

/** Whether nothing more is to happen to it here. */
export const isClosed = (state: RequestState): boolean => ['proposed', 'landed', 'dropped'].includes(state);

export interface RequestRow extends Spend {
  name: string;
  workflowId: string;
  project: string;
  dir: string;
  title: string;
  state: RequestState;
  /** How its last job ended. Null while it is under way. */
  outcome: Outcome | null;
  /** What it waits for, or why it ended. */
  reason: string | null;
  question: string | null;
  after: string | null;
  /** The time that `--at` gave. */
  startsAt: string | null;
  addedAt: string;
  addedBy: string;
  branch: string;
  pullRequest: string | null;
  /** Its newest run. */
  run: string | null;
  iterations: number;
  maxCostUsd: number;
  maxIterations: number;
  /** These are as of its last run that has ended. */
  tasks: TaskCounts;
  evidence: EvidenceCounts;
  flags: number;
}

/** All that are open and the newest few that are closed, oldest first. */
export function worthListing<T extends Pick<RequestRow, 'state'>>(rows: T[], mostClosed = 10): T[] {
  const closed = rows.filter(({ state }) => isClosed(state)).slice(-mostClosed);
  return rows.filter((row) => !isClosed(row.state) || closed.includes(row));
}
