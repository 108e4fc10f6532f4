// An open page asks thousands of times a day, and each of its queries is a workflow that nobody needs afterwards.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { hostName } from '../host/home.js';
import { QUERY_PREFIX, WORKFLOWS } from '../workflows/messages.js';

/** Temporal puts off deleting a workflow that has only just closed, and each such deletion holds up the next. */
const KEPT_MS = 2 * 60_000;

export async function deleteQueries(client: Client, host: string, closedBefore: Date): Promise<void> {
  const query = [
    `WorkflowType = '${WORKFLOWS.request}'`,
    `WorkflowId STARTS_WITH '${QUERY_PREFIX}@${host}/'`,
    `CloseTime < '${closedBefore.toISOString()}'`,
  ].join(' AND ');
  for await (const { workflowId, runId } of client.workflow.list({ query })) {
    const workflowExecution = { workflowId, runId };
    await client.workflowService.deleteWorkflowExecution({ namespace: client.options.namespace, workflowExecution });
  }
}

export async function keepDeletingQueries(client: Client): Promise<never> {
  for (;;) {
    await sleep(KEPT_MS, null, { ref: false });
    // A cluster may not allow it, and then keeps the sealed pages for as long as any workflow.
    await deleteQueries(client, hostName(), new Date(Date.now() - KEPT_MS)).catch(() => {});
  }
}
