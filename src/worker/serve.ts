import { Client } from '@temporalio/client';
import { Worker } from '@temporalio/worker';
import type { Cluster } from '../activities/cluster.js';
import { createActivities } from '../activities/index.js';
import { whenThereIsRoom } from '../host/disk-full.js';
import { homePath, hostName, shortHash, taskQueueOf } from '../host/home.js';
import { packagePath } from '../host/install.js';
import { acquireLock } from '../host/lock.js';
import { usePoolLink } from '../run/pool/link.js';
import { releasePlan, takePlan } from '../service/cluster/plan-owner.js';
import { createRequestActivities } from '../service/remote/answer.js';
import { FIRST_ATTRIBUTES, SEARCH_ATTRIBUTES } from '../workflows/messages.js';
import { installRuntime, reach, type Reached } from './connect.js';
import { stayListed } from './listing.js';
import { ensureSearchAttributes, keepHistoryLong } from './namespace.js';
import { keepDeleting } from './old-workflows.js';
import { createPoolLink } from './pool/link.js';
import { releaseWorkflows, takeOver, watchRuns } from './recovery.js';
import { isEphemeral, runtimePath } from '../runtime/state.js';
import { isLocal, labelOf, LOCAL, type Target } from '../runtime/target.js';

export interface ServeOptions {
  /** How long to keep trying a server that does not answer yet. */
  patienceMs: number;
  say: (line: string) => void;
  onReady?: (cluster: Cluster) => void;
}

/** Runs this home's worker until the process is ended. */
export async function serve(target: Target, options: ServeOptions): Promise<void> {
  installRuntime();
  await serveHome(target, await reach(target, options.patienceMs), options);
}

export async function serveHome(target: Target, reached: Reached, { say, onReady }: ServeOptions): Promise<void> {
  const [{ namespace }, { connection, namespaceId }] = [target, reached];
  const onWait = (): void =>
    say('A worker with this RALPH_HOME is already on that server. This one takes over when it ends.');
  const lock = isEphemeral() ? runtimePath('worker-lock') : homePath('workers', shortHash(namespaceId, 16));
  await whenThereIsRoom(() => acquireLock(lock, onWait));
  const identity = `${hostName()}:${process.pid}:${Date.now().toString(36)}`;
  const label = labelOf(target);
  const client = new Client({ connection, namespace, identity });
  const attributes = await ensureSearchAttributes(connection, namespace);
  const cluster: Cluster = {
    client,
    label,
    attributes,
    indexed: FIRST_ATTRIBUTES.every((name) => attributes.includes(name)),
    takePlan: (plan, owner) => takePlan(client, plan, owner),
    releasePlan: (plan, owner) => releasePlan(client, plan, owner),
  };
  usePoolLink(createPoolLink(client));
  const missing = Object.values(SEARCH_ATTRIBUTES).filter((name) => !attributes.includes(name));
  if (missing.length > 0)
    say(`Search attributes cannot be registered here, so the Web UI cannot filter by ${missing.join(', ')}.`);
  if (label === LOCAL) await keepHistoryLong(connection, namespace);

  const taskQueue = taskQueueOf(hostName());
  const worker = await Worker.create({
    connection,
    namespace,
    identity,
    taskQueue,
    workflowBundle: { codePath: packagePath('dist/workflow-bundle.js') },
    activities: { ...createActivities(cluster), ...createRequestActivities(target) },
    maxConcurrentActivityTaskExecutions: 1000,
    maxConcurrentWorkflowTaskExecutions: 10,
    maxCachedWorkflows: 200,
    // Temporal Cloud bills each heartbeat. The SDK still sends one within four fifths of an activity's timeout.
    maxHeartbeatThrottleInterval: isLocal(target) ? '500ms' : '30s',
    // After a restart, tasks meant for the old worker's cache come to this one that soon.
    stickyQueueScheduleToStartTimeout: '1s',
  });
  // Where that is not allowed, such a task comes here when its wait is over.
  await releaseWorkflows(client, taskQueue).catch(() => {});
  const running = worker.run();
  say(`Serving the task queue ${taskQueue} on ${target.address}.`);
  onReady?.(cluster);
  void takeOver(cluster, identity, say);
  void watchRuns(cluster, say);
  if (!isEphemeral()) void stayListed(client);
  void keepDeleting(client);
  await running;
}
