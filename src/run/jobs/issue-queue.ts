// The queue of labelled issues, with its record.
import * as z from 'zod/mini';
import { readRecord, writeRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { idSchema } from '../forge/job-record.js';
import { targetSchema, trackerOf } from '../forge/target.js';
import { boolean, carried, maybeText, number, text } from '../store/fact-schemas.js';
import { checkoutPath } from '../store/paths.js';
import type { RunRecord } from '../store/run-record.js';
import { runOf } from '../store/run.js';
import { whyStopTakingIssues } from './stop-taking-issues.js';
import { createIssueJob, issueLoopName, sideLoopOf } from './issue.js';
import type { Queue } from './queue-source.js';

const queueSchema = z.object({
  request: carried<RunRecord>(),
  target: targetSchema,
  label: text,
  atOnce: number,
  once: boolean,
  owner: maybeText,
  taken: z.array(idSchema),
  passed: z.record(text, z.object({ updatedAt: text, why: maybeText })),
  failedLooks: number,
});
type QueueRecord = z.infer<typeof queueSchema>;

const queuePath = (loop: string): string => checkoutPath(loop, 'queue.json');

export function createQueue(asked: Pick<QueueRecord, 'request' | 'target' | 'label' | 'atOnce' | 'once'>): void {
  writeRecord(queuePath(asked.request.loop), { ...asked, owner: null, taken: [], passed: {}, failedLooks: 0 });
}

/** The first workflow to ask for a queue is its owner. */
export function openIssueQueue(ref: RunRef, caller: string | null): Queue {
  const record = readRecord(queuePath(ref.loop), queueSchema);
  if (record?.request.run !== ref.run || !caller || (record.owner ?? caller) !== caller)
    throw new RalphError('Refused: this worker was given no such queue.');
  const { request, target, label, once } = record;
  const run = runOf(request);
  return {
    ...record,
    noun: 'issue',
    save: ({ taken, passed, failedLooks }) =>
      writeRecord(queuePath(ref.loop), { ...record, owner: caller, taken, passed, failedLooks }),
    tracker: () => trackerOf(run, target),
    loopOf: (id) => sideLoopOf(request.dir, issueLoopName(id)),
    createJob: (issue) => createIssueJob(request, target, issue, { label, waitsForAnswer: !once }),
    whyStopTakingIssues: (jobs) => whyStopTakingIssues(run, jobs),
  };
}
