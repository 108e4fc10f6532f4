import { WorkflowNotFoundError, type Client, type WorkflowExecutionDescription } from '@temporalio/client';
import { isOpen } from '../loop/status.js';

export const firstRunIdOf = ({ raw }: WorkflowExecutionDescription): string =>
  raw.workflowExecutionInfo?.firstRunId ?? '';

/** Null for a workflow that has ended, or that Temporal does not know. */
export async function describeOpen(client: Client, workflowId: string): Promise<WorkflowExecutionDescription | null> {
  try {
    const described = await client.workflow.getHandle(workflowId).describe();
    return isOpen(described) ? described : null;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return null;
    throw error;
  }
}

/** With `firstRunId`, only the workflow that began so counts. */
export async function isRunning(client: Client, workflowId: string, firstRunId?: string): Promise<boolean> {
  const described = await describeOpen(client, workflowId);
  return described !== null && (firstRunId === undefined || firstRunIdOf(described) === firstRunId);
}
