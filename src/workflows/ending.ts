import { ApplicationFailure, CancelledFailure } from '@temporalio/workflow';
import type { LoopStatus } from '../loop/status.js';

/** An expected ending is the workflow's result. A failure or a cancellation shows as one, and carries the status. */
export function resultOf(status: LoopStatus, cancelled: boolean): LoopStatus {
  if (cancelled) throw new CancelledFailure('Cancelled.', [status]);
  if (status.outcome === 'failed') throw ApplicationFailure.nonRetryable(status.reason, 'LoopFailed', status);
  return status;
}
