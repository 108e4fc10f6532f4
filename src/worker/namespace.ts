import type { NativeConnection } from '@temporalio/worker';
import { SEARCH_ATTRIBUTES } from '../workflows/messages.js';

const KEYWORD = 2;
const RETENTION_SECONDS = 90 * 86_400;
const NAMES = Object.values(SEARCH_ATTRIBUTES);

/** Registers our search attributes where that is allowed, and gives those that the namespace has. */
export async function ensureSearchAttributes(
  { operatorService, workflowService }: NativeConnection,
  namespace: string,
): Promise<string[]> {
  try {
    const { customAttributes } = await operatorService.listSearchAttributes({ namespace });
    const missing = NAMES.filter((name) => !(name in customAttributes));
    const searchAttributes = Object.fromEntries(missing.map((name) => [name, KEYWORD]));
    if (missing.length > 0) await operatorService.addSearchAttributes({ namespace, searchAttributes });
    return NAMES.filter((name) => missing.includes(name) || Number(customAttributes[name]) === KEYWORD);
  } catch {
    // Where the operator service is closed to us, an administrator may have added them. Only then is a query valid.
    const queries = NAMES.map((name) =>
      workflowService.listWorkflowExecutions({ namespace, query: `${name} = 'any'`, pageSize: 1 }),
    );
    const answers = await Promise.allSettled(queries);
    return NAMES.filter((_, index) => answers[index]?.status === 'fulfilled');
  }
}

/** The development server forgets a loop a day after it ends. */
export async function keepHistoryLong({ workflowService }: NativeConnection, namespace: string): Promise<void> {
  const { config } = await workflowService.describeNamespace({ namespace });
  if (Number(config?.workflowExecutionRetentionTtl?.seconds) >= RETENTION_SECONDS) return;
  const ttl = { seconds: RETENTION_SECONDS } as unknown as NonNullable<typeof config>['workflowExecutionRetentionTtl'];
  await workflowService.updateNamespace({ namespace, config: { workflowExecutionRetentionTtl: ttl } });
}
