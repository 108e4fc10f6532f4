// A job sees one branch through to the end of its pull request. Each build or plan that it starts is a job run.
// Its workflow knows what comes next. This record has what may not be in a history, and what other commands show.
import * as z from 'zod/mini';
import { readRecord, writeRecord } from '../../host/records.js';
import type { Watch } from '../../loop/job.js';
import { blankStatus } from '../../loop/status.js';
import { targetSchema } from './target.js';
import { added, boolean, carried, endingSchema, maybeText, number, phase } from '../store/fact-schemas.js';
import { statusSchema, text, texts } from '../store/fact-schemas.js';
import { checkoutPath } from '../store/paths.js';
import type { RunRecord } from '../store/run-record.js';

/** Earlier releases stored the id of an issue or a pull request as a number. */
export const idSchema = z.pipe(z.union([text, number]), z.transform(String));

const purposeSchema = z.discriminatedUnion('kind', [
  /** `own` is the run that the person started. */
  z.object({ kind: z.enum(['own', 'plan', 'issue', 'ci']) }),
  /** `lastId` lists the remarks that the reply answers, with commas. Without `threadId`, `id` is the thread if it has a place. */
  z.object({ kind: z.literal('thread'), id: text, threadId: z.optional(maybeText), place: maybeText, lastId: text }),
  z.object({ kind: z.literal('conflict'), head: text, base: text, paths: texts }),
]);
export type Purpose = z.infer<typeof purposeSchema>;

const jobRunSchema = z.object({
  /** The workflow's count of job runs, by which a retried activity knows the one that it made. */
  seq: added(number, 0),
  run: text,
  phases: z.array(phase),
  purpose: purposeSchema,
  /** The local branch, and the commit that it began at. */
  branch: text,
  from: text,
  /** The commit to push, once that is known. */
  result: maybeText,
});
export type JobRun = z.infer<typeof jobRunSchema>;

const issueSchema = z.object({
  /** Its id, which need not be a number. */
  number: idSchema,
  /** Set for a request that `add` took. Its id is its name. */
  isRequest: z.optional(boolean),
  /** How to answer a question: a command, or a comment line with the issue's address. */
  answerAt: z.optional(text),
  url: z.optional(text),
  title: text,
  label: maybeText,
  labelledAt: text,
  waitsForAnswer: boolean,
  /** The text as it was when it was found to count. Later edits reach no prompt. */
  body: text,
  /** What the planner wrote under its tasks. */
  notes: text,
  question: z.nullable(z.object({ text, kind: z.enum(['plan', 'issue']), heard: texts })),
  reported: text,
});
export type JobIssue = z.infer<typeof issueSchema>;

const jobSchema = z.object({
  /** What the person asked for. Its run id names the job, and every job run starts as a copy of it. */
  request: carried<RunRecord>(),
  owner: maybeText,
  target: z.nullable(targetSchema),
  /** The pull request's branch. */
  branch: text,
  issue: z.nullable(issueSchema),
  /** The current job run, under the name that stored files have. */
  errand: z.nullable(jobRunSchema),
  /** The last run that ended, and the status with its counts. */
  lastRun: maybeText,
  status: statusSchema,
  pull: z.nullable(idSchema),
  /** Only in the record of a job that an earlier release began. Its workflow takes it over. */
  watch: z.optional(carried<Watch>()),
  ending: z.nullable(endingSchema),
});
export type JobRecord = z.infer<typeof jobSchema>;

/** A loop has one job at a time. */
export const readJob = (loop: string): JobRecord | null => readRecord(checkoutPath(loop, 'job.json'), jobSchema);
export const saveJob = (job: JobRecord): JobRecord => writeRecord(checkoutPath(job.request.loop, 'job.json'), job);

export function blankJob(request: RunRecord): JobRecord {
  return {
    request,
    owner: null,
    target: null,
    branch: '',
    issue: null,
    errand: null,
    lastRun: null,
    pull: null,
    status: { ...blankStatus({ ...request, phase: 'build' }), startedAt: new Date(request.startedAtMs).toISOString() },
    ending: null,
  };
}
