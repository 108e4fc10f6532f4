import { fileURLToPath } from 'node:url';
import type { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { taskQueueOf } from '../../src/host/home.js';
import { atEnd } from './scratch.js';

/** Schedules one of our activities. A refusal is its `error`. */
export type Call = (
  activity: string,
  ...args: unknown[]
) => Promise<{ result?: Record<string, unknown>; error?: string }>;

/** Runs a worker for outsider-workflow.js. The function that it gives starts one against a loop's task queue. */
export async function outsiderOn(
  client: Client,
  address: string,
): Promise<(loop: string, workflowId: string, taskQueue?: string) => Promise<Call>> {
  Runtime.install({ logger: new DefaultLogger('ERROR'), shutdownSignals: [] });
  const connection = await NativeConnection.connect({ address });
  const workflowsPath = fileURLToPath(new URL('outsider-workflow.js', import.meta.url));
  const worker = await Worker.create({ connection, taskQueue: 'outsider', workflowsPath });
  const running = worker.run();
  atEnd(async () => {
    worker.shutdown();
    await running;
    await connection.close();
  });
  return async (loop, workflowId, taskQueue = taskQueueOf(loop)) => {
    const options = { workflowId, taskQueue: 'outsider', args: [taskQueue] };
    const handle = await client.workflow.start('outsider', {
      ...options,
      workflowIdConflictPolicy: 'TERMINATE_EXISTING',
    });
    return (activity, ...args) => handle.executeUpdate('call', { args: [activity, args] });
  };
}
