// Reads the state of a running activity from its workflow's description.
import { defaultPayloadConverter, type WorkflowExecutionDescription } from '@temporalio/client';

type PendingActivity = NonNullable<WorkflowExecutionDescription['raw']['pendingActivities']>[number];

const STARTED = 2;

export const isStarted = ({ state }: PendingActivity): boolean => Number(state) === STARTED;

/** Undefined before its first heartbeat. */
export function lastHeartbeatOf({ heartbeatDetails }: PendingActivity): unknown {
  const [payload] = heartbeatDetails?.payloads ?? [];
  return payload && defaultPayloadConverter.fromPayload(payload);
}
