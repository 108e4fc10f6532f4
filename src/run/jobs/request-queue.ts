// The queue of a folder's requests. It has no record: `add` starts it when it is not running, and the requests say the rest.
import { RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { REQUEST_QUEUE } from '../../loop/request.js';
import { readJob } from '../forge/job-record.js';
import { LocalTracker, QUEUED_LABEL } from '../requests/local-tracker.js';
import { changeRequest, listRequests, loadRequest, requestLoopOf } from '../requests/request-record.js';
import { awaitsJob } from '../requests/request-status.js';
import { sideLoopOf } from './issue.js';
import { isOpen, type Queue } from './queue-source.js';
import { createRequestJob } from './request.js';

export const requestQueueOf = (dir: string): RunRef => ({ loop: sideLoopOf(dir, REQUEST_QUEUE), run: REQUEST_QUEUE });

/** A queue that is to stop takes its waiting requests out, so that none is left to wait for nobody. */
export async function openRequestQueue(ref: RunRef, caller: string | null, stop: boolean): Promise<Queue> {
  const requests = listRequests(ref.loop);
  const newest = requests.at(-1);
  if (!newest || !caller || requestQueueOf(newest.asked.dir).loop !== ref.loop)
    throw new RalphError('Refused: this worker was given no such queue.');
  const taken: string[] = [];
  for (const request of requests) {
    const { name, asked, closed, queuedAt } = request;
    const job = readJob(asked.loop);
    // A job that never got its workflow is made anew if the request has changed since.
    const counts = job?.owner ? isOpen(job) || !closed : !closed && job?.issue?.labelledAt === queuedAt;
    if (counts) taken.push(name);
    if (stop && awaitsJob(request, job)) await changeRequest(asked.loop, () => ({ queuedAt: '' }));
  }
  const loopOf = (name: string): string => requestLoopOf(ref.loop, name);
  return {
    noun: 'request',
    request: { ...newest.asked, ...ref },
    label: QUEUED_LABEL,
    atOnce: newest.atOnce,
    once: true,
    taken,
    passed: {},
    failedLooks: 0,
    save: () => {},
    tracker: () => Promise.resolve(new LocalTracker(ref.loop)),
    loopOf,
    createJob: ({ id }) => createRequestJob(loadRequest(loopOf(id))),
    // Each has settings of its own, so one that fails says nothing of the next, and a cap blocks it in the tracker.
    whyStopTakingIssues: () => null,
  };
}
