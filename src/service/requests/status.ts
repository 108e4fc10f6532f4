import { blankStatus, endedStatus, type LoopStatus } from '../../loop/status.js';
import { readJob } from '../../run/forge/job-record.js';
import { loadRequest } from '../../run/requests/request-record.js';
import { rowOf } from '../../run/requests/request-status.js';

/** A request has a workflow only while it runs. At any other time, its files say where it stands. */
export function statusUnlessRunning(loop: string): LoopStatus | null {
  const { state, outcome, reason, question, project, addedAt, startsAt, maxCostUsd, maxIterations } = rowOf(
    loadRequest(loop),
  );
  if (state === 'running') return null;
  const last = readJob(loop)?.status ?? { ...blankStatus({ loop, run: '', phase: 'build' }), startedAt: addedAt };
  const status = { ...last, project, maxCostUsd, maxIterations };
  if (outcome) return { ...endedStatus(status, { outcome, reason: reason ?? '' }), question };
  const wakeAt = startsAt && Date.parse(startsAt) > Date.now() ? startsAt : null;
  return { ...status, state: 'waiting', outcome: null, reason, wakeAt };
}
