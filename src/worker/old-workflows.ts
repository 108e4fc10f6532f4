// Workflows that carry sealed content, and that nobody needs afterwards. An open page alone makes thousands a day.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { hostName, taskQueueOf } from '../host/home.js';
import { QUERY_PREFIX, WORKFLOWS } from '../workflows/messages.js';

/** Temporal puts off deleting a workflow that has only just closed, and each such deletion holds up the next. */
const KEPT_MS = 2 * 60_000;
/** Long enough to look at last night's, and for the next start to collect a result that its run could not. */
const LEASES_KEPT_MS = 3 * 86_400_000;

async function deleteClosed(client: Client, filter: string, closedBefore: Date): Promise<void> {
  const query = `${filter} AND CloseTime < '${closedBefore.toISOString()}'`;
  for await (const { workflowId, runId } of client.workflow.list({ query })) {
    const workflowExecution = { workflowId, runId };
    await client.workflowService.deleteWorkflowExecution({ namespace: client.options.namespace, workflowExecution });
  }
}

export const deleteQueries = (client: Client, host: string, closedBefore: Date): Promise<void> =>
  deleteClosed(
    client,
    `WorkflowType = '${WORKFLOWS.request}' AND WorkflowId STARTS_WITH '${QUERY_PREFIX}@${host}/'`,
    closedBefore,
  );

export const deleteLeases = (client: Client, host: string, closedBefore: Date): Promise<void> =>
  deleteClosed(client, `WorkflowType = '${WORKFLOWS.lease}' AND TaskQueue = '${taskQueueOf(host)}'`, closedBefore);

export async function keepDeleting(client: Client): Promise<never> {
  for (;;) {
    await sleep(KEPT_MS, null, { ref: false });
    // A cluster may not allow it, and then keeps them for as long as any workflow.
    await deleteQueries(client, hostName(), new Date(Date.now() - KEPT_MS)).catch(() => {});
    await deleteLeases(client, hostName(), new Date(Date.now() - LEASES_KEPT_MS)).catch(() => {});
  }
}
