import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker, type NativeConnectionOptions } from '@temporalio/worker';
import type { Cluster } from '../activities/cluster.js';
import { createActivities } from '../activities/index.js';
import { homePath, hostName, shortHash, taskQueueOf } from '../host/home.js';
import { packagePath } from '../host/install.js';
import { acquireLock } from '../host/lock.js';
import { messageOf, RalphError } from '../loop/errors.js';
import { ensureSearchAttributes, keepHistoryLong } from './namespace.js';
import { patrol, takeOver } from './recovery.js';
import { labelOf, LOCAL, type Target } from './target.js';

export interface ServeOptions {
  /** How long to keep trying a server that does not answer yet. */
  patienceMs: number;
  say: (line: string) => void;
  onReady?: () => void;
}

const PATROL_EVERY_MS = 5000;

/** The native client waits far longer for a server that accepts a connection and then says nothing. */
function promptly<T>(work: Promise<T>, timeoutMs: number): Promise<T> {
  if (timeoutMs === Infinity) return work;
  const late = sleep(timeoutMs, null, { ref: false }).then(() => Promise.reject(new Error('no answer in time')));
  return Promise.race([work, late]);
}

async function reach({ address, namespace, options }: Target, patienceMs: number): Promise<[NativeConnection, string]> {
  const all = { address, ...options } as NativeConnectionOptions;
  let connection: NativeConnection | undefined;
  for (const untilMs = Date.now() + patienceMs; ; await sleep(50)) {
    try {
      connection ??= await promptly(NativeConnection.connect(all), patienceMs);
      const { namespaceInfo } = await promptly(connection.workflowService.describeNamespace({ namespace }), patienceMs);
      return [connection, namespaceInfo?.id ?? address];
    } catch (cause) {
      if (Date.now() >= untilMs)
        throw new RalphError(`Cannot reach Temporal at ${address}: ${messageOf(cause)}`, { cause });
    }
  }
}

/** Runs this home's worker until the process is ended. */
export async function serve(target: Target, { patienceMs, say, onReady }: ServeOptions): Promise<void> {
  // There is nothing to drain: calls go on under their supervisors, and the next worker adopts them.
  Runtime.install({ logger: new DefaultLogger('ERROR'), shutdownSignals: [] });
  const { namespace } = target;
  const [connection, namespaceId] = await reach(target, patienceMs);
  await acquireLock(homePath('workers', shortHash(namespaceId, 16)), () =>
    say('This home already has a worker on that server. This one takes over when it ends.'),
  );
  const identity = `${hostName()}:${process.pid}:${Date.now().toString(36)}`;
  const label = labelOf(target);
  const client = new Client({ connection, namespace, identity });
  const cluster: Cluster = { client, label, indexed: await ensureSearchAttributes(connection, namespace) };
  if (!cluster.indexed)
    say('Search attributes cannot be registered here, so the Web UI cannot filter by project or state.');
  if (label === LOCAL) await keepHistoryLong(connection, namespace);

  const taskQueue = taskQueueOf(hostName());
  const worker = await Worker.create({
    ...{ connection, namespace, identity, taskQueue },
    workflowBundle: { codePath: packagePath('dist/workflow-bundle.js') },
    activities: createActivities(cluster),
    maxConcurrentActivityTaskExecutions: 1000,
    maxConcurrentWorkflowTaskExecutions: 10,
    maxCachedWorkflows: 200,
    maxHeartbeatThrottleInterval: '500ms',
    // After a restart, tasks meant for the old worker's cache come to this one that soon.
    stickyQueueScheduleToStartTimeout: '1s',
  });
  const running = worker.run();
  say(`Serving the task queue ${taskQueue} on ${target.address}.`);
  onReady?.();
  void takeOver(cluster, identity);
  setInterval(() => void patrol(cluster), PATROL_EVERY_MS).unref();
  await running;
}
