import type { NativeConnection } from '@temporalio/worker';
import { SEARCH_ATTRIBUTES } from '../workflows/messages.js';

const KEYWORD = 2;
const RETENTION_SECONDS = 90 * 86_400;
const NAMES = Object.values(SEARCH_ATTRIBUTES);

/** Registers our search attributes where that is allowed, and says whether the namespace has them. */
export async function ensureSearchAttributes(
  { operatorService, workflowService }: NativeConnection,
  namespace: string,
): Promise<boolean> {
  try {
    const { customAttributes } = await operatorService.listSearchAttributes({ namespace });
    const missing = NAMES.filter((name) => Number(customAttributes[name]) !== KEYWORD);
    const searchAttributes = Object.fromEntries(missing.map((name) => [name, KEYWORD]));
    if (missing.length > 0) await operatorService.addSearchAttributes({ namespace, searchAttributes });
    return missing.every((name) => !(name in customAttributes));
  } catch {
    // Where the operator service is closed to us, an administrator may have added them. Only then is this query valid.
    const query = NAMES.map((name) => `${name} = 'any'`).join(' AND ');
    return workflowService.listWorkflowExecutions({ namespace, query, pageSize: 1 }).then(
      () => true,
      () => false,
    );
  }
}

/** The development server forgets a loop a day after it ends. */
export async function keepHistoryLong({ workflowService }: NativeConnection, namespace: string): Promise<void> {
  const { config } = await workflowService.describeNamespace({ namespace });
  if (Number(config?.workflowExecutionRetentionTtl?.seconds) >= RETENTION_SECONDS) return;
  const ttl = { seconds: RETENTION_SECONDS } as unknown as NonNullable<typeof config>['workflowExecutionRetentionTtl'];
  await workflowService.updateNamespace({ namespace, config: { workflowExecutionRetentionTtl: ttl } });
}
