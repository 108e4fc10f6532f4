// Other machines find this one by its workflows, which a cluster forgets after as little as a day.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { hostName, taskQueueOf } from '../host/home.js';
import { listLoops } from '../run/store/paths.js';
import { TRACE_TYPES } from '../service/remote/machines.js';
import { WORKFLOWS } from '../workflows/messages.js';

const LOOK_MS = 3600_000;
const FRESH_MS = 12 * 3600_000;

async function leaveTrace(client: Client): Promise<void> {
  const [taskQueue, since] = [taskQueueOf(hostName()), new Date(Date.now() - FRESH_MS).toISOString()];
  const { count } = await client.workflow.count(
    `${TRACE_TYPES} AND TaskQueue = '${taskQueue}' AND StartTime > '${since}'`,
  );
  if (count === 0) await client.workflow.start(WORKFLOWS.machine, { workflowId: `machine@${hostName()}`, taskQueue });
}

export async function stayListed(client: Client): Promise<never> {
  for (; ; await sleep(LOOK_MS, null, { ref: false })) {
    // The server may be away. The next look is soon enough.
    if (listLoops().length > 0) await leaveTrace(client).catch(() => {});
  }
}
