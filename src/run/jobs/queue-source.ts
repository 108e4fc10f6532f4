// The interface between a queue and its work. The queues of issues and of requests differ only in this.
import type { Issue, Tracker } from '../../forges/tracker.js';
import type { Ending } from '../../loop/outcomes.js';
import type { JobRecord } from '../forge/job-record.js';
import type { RunRecord } from '../store/run-record.js';

/** What a look may change. */
export interface QueueProgress {
  taken: string[];
  /** Issues that were passed over, which are not read again until they change. */
  passed: Record<string, { updatedAt: string; why: string | null }>;
  failedLooks: number;
}

export interface Queue extends QueueProgress {
  noun: 'issue' | 'request';
  request: RunRecord;
  label: string;
  atOnce: number;
  /** Whether it ends when nothing is left to take. */
  once: boolean;
  save: (progress: QueueProgress) => void;
  tracker: () => Promise<Tracker>;
  loopOf: (id: string) => string;
  createJob: (issue: Issue) => void;
  /** `jobs` are the queue's own, oldest first. */
  whyStopTakingIssues: (jobs: JobRecord[]) => Ending | null;
}

export const isOpen = (job: JobRecord): boolean => job.status.state !== 'ended';

export const numberIn = (id = ''): number => Number(/\d*$/.exec(id)?.[0]);
