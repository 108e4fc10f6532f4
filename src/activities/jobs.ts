// A job's activities. Each says what it did in its result, and can be repeated after a crash.
import type { RunRef } from '../loop/facts.js';
import type { JobRunEnd, JobRunRef, JobState, Look, MergeResult } from '../loop/job.js';
import type { NewRun } from '../loop/launch.js';
import type { Ending } from '../loop/outcomes.js';
import type { LoopStatus } from '../loop/status.js';
import { collectJobRun, jobRunRef } from '../run/jobs/job-run.js';
import { proposeWork, pushWork, replyToReview } from '../run/jobs/deliver.js';
import {
  claimIssue,
  finishIssue,
  keepQuestion,
  linkIssue,
  reportOnIssue,
  type JobProgress,
} from '../run/jobs/issue-status.js';
import { workOnIssue } from '../run/jobs/issue.js';
import type { Job } from '../run/jobs/job.js';
import { closeJob, firstState, ownJob } from '../run/jobs/lifetime.js';
import { lookAtJob } from '../run/jobs/look.js';
import { beginAnswer, beginRepair, catchUp, mergePull, rerunChecks } from '../run/jobs/moves.js';
import { leaveOnBranch, workOnRequest } from '../run/jobs/request.js';
import { inTurn } from '../run/store/turns.js';
import type { Cluster } from './cluster.js';
import { failureOf } from './failure.js';
import { withHeartbeat } from './heartbeat.js';
import { rootOfCaller, sweepLater } from './ownership.js';

/** Their names are in saved histories. `seq` is the number of the job run that one may make. */
export interface JobActivities {
  openJob: (ref: RunRef) => Promise<JobState>;
  lookAtJob: (ref: RunRef) => Promise<Look>;
  beginIssueWork: (ref: RunRef, seq: number) => Promise<JobRunRef | null>;
  beginRepair: (ref: RunRef, seq: number, head: string) => Promise<JobRunRef | null>;
  beginAnswer: (ref: RunRef, seq: number, head: string) => Promise<JobRunRef | null>;
  catchUp: (ref: RunRef, seq: number, head: string) => Promise<{ errand: JobRunRef | null; wasTried: boolean }>;
  takeInErrand: (ref: RunRef) => Promise<JobRunEnd | null>;
  leaveOnBranch: (ref: RunRef) => Promise<Ending>;
  pushWork: (ref: RunRef) => Promise<string | null>;
  proposeWork: (ref: RunRef) => Promise<{ id: string; url: string }>;
  replyToReview: (ref: RunRef) => Promise<string | null>;
  rerunChecks: (ref: RunRef, head: string, checks: string[]) => Promise<void>;
  mergePull: (ref: RunRef, head: string) => Promise<MergeResult>;
  keepQuestion: (ref: RunRef) => Promise<void>;
  claimIssue: (ref: RunRef) => Promise<void>;
  reportOnIssue: (ref: RunRef, progress: JobProgress) => Promise<void>;
  linkIssue: (ref: RunRef) => Promise<void>;
  finishIssue: (ref: RunRef) => Promise<void>;
  closeJob: (ref: RunRef, ending: Ending, warnings: string[]) => Promise<LoopStatus>;
  /** The one activity of earlier releases. A workflow that still waits for it is told to come again. */
  advanceJob: (
    ref: RunRef,
  ) => Promise<{ status: LoopStatus; waitMs: number; run: NewRun | null; notify?: boolean; indexed: boolean }>;
}

export function createJobActivities(cluster: Cluster): JobActivities {
  /** A retry may overlap its first try, so the steps of one job take turns. */
  const onJob =
    <Args extends unknown[], T>(step: (job: Job, ...args: Args) => T | Promise<T>) =>
    (ref: RunRef, ...args: Args): Promise<T> => {
      let job: Job | undefined;
      const work = async (): Promise<T> => {
        const caller = await rootOfCaller(cluster, ref.loop);
        return inTurn(`${ref.loop} job`, async () => step((job = ownJob(ref, caller)), ...args));
      };
      return withHeartbeat(work, { onOrphaned: sweepLater(cluster, ref.loop) }).catch((error: unknown) => {
        throw failureOf(error, undefined, job?.run.redact);
      });
    };
  const making =
    <Args extends unknown[]>(begin: (job: Job, seq: number, ...args: Args) => Promise<void>) =>
    async (job: Job, seq: number, ...args: Args): Promise<JobRunRef | null> => {
      if (!jobRunRef(job, seq)) await begin(job, seq, ...args);
      return jobRunRef(job, seq);
    };

  return {
    openJob: onJob((job) => firstState(job, cluster.indexed)),
    lookAtJob: onJob(lookAtJob),
    beginIssueWork: onJob(making((job, seq) => (job.isRequest ? workOnRequest : workOnIssue)(job, seq))),
    beginRepair: onJob(making(beginRepair)),
    beginAnswer: onJob(making(beginAnswer)),
    catchUp: onJob(async (job, seq: number, head: string) => {
      const wasTried = jobRunRef(job, seq) !== null || (await catchUp(job, seq, head));
      return { wasTried, errand: jobRunRef(job, seq) };
    }),
    takeInErrand: onJob(collectJobRun),
    leaveOnBranch: onJob(leaveOnBranch),
    pushWork: onJob(pushWork),
    proposeWork: onJob(proposeWork),
    replyToReview: onJob(replyToReview),
    rerunChecks: onJob(rerunChecks),
    mergePull: onJob(mergePull),
    keepQuestion: onJob(keepQuestion),
    claimIssue: onJob(claimIssue),
    reportOnIssue: onJob(reportOnIssue),
    linkIssue: onJob(linkIssue),
    finishIssue: onJob(finishIssue),
    closeJob: onJob(closeJob),
    advanceJob: onJob(({ record }) => ({ status: record.status, waitMs: 1, run: null, indexed: cluster.indexed })),
  };
}
