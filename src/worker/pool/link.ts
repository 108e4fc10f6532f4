// The home's side of a pool, in Temporal's terms.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  isGrpcServiceError,
  WorkflowExecutionAlreadyStartedError,
  WorkflowFailedError,
  WorkflowNotFoundError,
  type Client,
} from '@temporalio/client';
import { isStarted, lastHeartbeatOf } from '../../activities/pending.js';
import { describeOpen } from '../../activities/running.js';
import { taskQueueOf } from '../../host/home.js';
import { escapeMarkdown } from '../../loop/format.js';
import { leaseWorkflowId, type LeaseEnd, type LeaseRequest } from '../../loop/pool.js';
import type { LoopStatus } from '../../loop/status.js';
import type { LeaseHandle, PoolLink } from '../../run/pool/link.js';
import { listHosts } from '../../service/cluster/pool-hosts.js';
import {
  FIRST_TURN,
  LEASE_SIGNALS,
  STATUS_MEMO,
  WORKFLOW_TASK_TIMEOUT_MS,
  WORKFLOWS,
} from '../../workflows/messages.js';

const RETRY_MS = 500;

/** gRPC's codes for an invalid argument and a denied permission. */
const REFUSALS = [3, 7];

const isRefusal = (error: unknown): boolean =>
  isGrpcServiceError(error) ? REFUSALS.includes(error.code) : error instanceof Error && isRefusal(error.cause);

/** Tries until the server answers. Gives null where the answer is that the workflow is not there, or did not end well. */
export async function throughOutages<T>(ask: () => Promise<T>): Promise<T | null> {
  const answers = [WorkflowNotFoundError, WorkflowFailedError, WorkflowExecutionAlreadyStartedError];
  for (; ; await sleep(RETRY_MS)) {
    try {
      return await ask();
    } catch (error) {
      if (answers.some((answer) => error instanceof answer)) return null;
      if (isRefusal(error)) throw error;
    }
  }
}

function leaseHandle(client: Client, workflowId: string): LeaseHandle {
  const handle = client.workflow.getHandle(workflowId);
  const signal = async (name: string, ...args: string[]): Promise<void> =>
    void (await throughOutages(() => handle.signal(name, ...args)));
  return {
    end: () => throughOutages(() => handle.result() as Promise<LeaseEnd>),
    async look() {
      const described = await describeOpen(client, workflowId).catch(() => null);
      const work = described?.raw.pendingActivities?.find(({ activityType }) => activityType?.name === 'work');
      if (!work) return null;
      const progress = lastHeartbeatOf(work);
      const isSilent = work.activityId !== FIRST_TURN && !(isStarted(work) && progress !== undefined);
      return { progress, isSilent };
    },
    stop: (order) => signal(LEASE_SIGNALS.stop, order),
    giveUp: () => signal(LEASE_SIGNALS.giveUp),
  };
}

async function isWindingDown(client: Client, workflowId: string): Promise<boolean> {
  const status = (await describeOpen(client, workflowId))?.memo?.[STATUS_MEMO] as LoopStatus | undefined;
  return status?.child ? isWindingDown(client, status.child) : Boolean(status?.pending);
}

async function startLease(client: Client, request: LeaseRequest): Promise<void> {
  const { ref, id, label } = request;
  await throughOutages(() =>
    client.workflow.start(WORKFLOWS.lease, {
      workflowId: leaseWorkflowId(ref.loop, id),
      taskQueue: taskQueueOf(ref.loop),
      args: [request],
      requestEagerStart: true,
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
      staticSummary: escapeMarkdown([...label].slice(0, 90).join('')),
    }),
  );
}

export const createPoolLink = (client: Client): PoolLink => ({
  startLease: (request) => startLease(client, request),
  lease: (loop, id) => leaseHandle(client, leaseWorkflowId(loop, id)),
  hosts: (pool, ref) => listHosts(client, pool, ref).catch(() => null),
  isWindingDown: (loop) => isWindingDown(client, loop).catch(() => false),
});
