// What the worker tells the workflows that outlast a run: a job, which sees one pull request through, and an issue queue.
import type { NewRun } from './launch.js';
import type { LoopStatus } from './status.js';

export interface JobNews {
  /** The run whose workflow has just ended. */
  ran: string | null;
  stop: boolean;
}

interface Step {
  status: LoopStatus;
  waitMs: number;
  indexed?: boolean;
}

export interface JobStep extends Step {
  run: NewRun | null;
  notify: boolean;
}

export interface QueueStep extends Step {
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
