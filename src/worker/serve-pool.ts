// `ralph-client worker --pool`: lends this machine to a pool until it is told to drain.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@temporalio/client';
import { Worker, type NativeConnection } from '@temporalio/worker';
import { describeOpen, isRunning } from '../activities/running.js';
import { homePath, hostName, taskQueueOf } from '../host/home.js';
import { acquireLock } from '../host/lock.js';
import { stayAwake } from '../host/process/awake.js';
import { plural } from '../loop/format.js';
import { hostQueueOf, leaseWorkflowId, poolQueueOf } from '../loop/pool.js';
import type { Host } from '../run/guest/guest.js';
import { Member, type HostLink } from '../run/guest/member.js';
import { requirePoolKey } from '../run/pool/key.js';
import { GUEST_HOST } from '../run/store/paths.js';
import { isLocal, type Target } from '../runtime/target.js';
import { hostWorkflowId } from '../service/cluster/pool-hosts.js';
import { LEASE_SIGNALS, WORKFLOW_TASK_TIMEOUT_MS, WORKFLOWS } from '../workflows/messages.js';
import { installRuntime, reach } from './connect.js';
import { serveHome, type ServeOptions } from './serve.js';
import { createHostActivities, HEARTBEAT_MS } from './pool/activities.js';
import { ClaimSlots } from './pool/claim-slots.js';
import { throughOutages } from './pool/link.js';

const SWEEP_MS = 3000;
const DRAIN_POLL_MS = 100;
/** A host that never comes back drops out of the list by itself. One that stays starts its workflow again. */
const PRESENCE_TIMEOUT = '7 days';
const PRESENCE_LOOK_MS = 30_000;
const LEAVING_MS = 5000;
const FEW_SLOTS = { type: 'fixed-size', numSlots: 2 } as const;

function hostLink(connected: Promise<Client>): HostLink {
  return {
    async isLeaseOpen({ project, lease, execution }) {
      return (await describeOpen(await connected, leaseWorkflowId(project.loop, lease)))?.runId === execution;
    },
    isRunOpen: async (loop, firstRunId) => isRunning(await connected, loop, firstRunId),
    async begin({ project, lease, execution }) {
      const handle = (await connected).workflow.getHandle(leaseWorkflowId(project.loop, lease), execution);
      return (await throughOutages(() => handle.signal(LEASE_SIGNALS.begin))) !== null;
    },
  };
}

async function createWorkers(member: Member, connection: NativeConnection, client: Client): Promise<[Worker, Worker]> {
  const { namespace, identity } = client.options;
  const { pool } = member.host;
  const slots = new ClaimSlots(member);
  const { claim, ...own } = createHostActivities(member, () => slots.standBack());
  const common = { connection, namespace, identity, maxConcurrentActivityTaskPolls: 1 };
  const claims = await Worker.create({
    ...common,
    taskQueue: poolQueueOf(pool),
    activities: { claim },
    tuner: {
      activityTaskSlotSupplier: slots,
      workflowTaskSlotSupplier: FEW_SLOTS,
      localActivityTaskSlotSupplier: FEW_SLOTS,
      nexusTaskSlotSupplier: FEW_SLOTS,
    },
  });
  const leases = await Worker.create({
    ...common,
    taskQueue: hostQueueOf(pool, hostName()),
    activities: own,
    maxHeartbeatThrottleInterval: HEARTBEAT_MS / 2,
  });
  return [claims, leases];
}

/** The workflow runs on this home's own task queue, and its activity on this host's. */
function announce(client: Client, pool: string, onConflict: 'TERMINATE_EXISTING' | 'USE_EXISTING'): Promise<unknown> {
  return client.workflow.start(WORKFLOWS.host, {
    workflowId: hostWorkflowId(pool, hostName()),
    workflowIdConflictPolicy: onConflict,
    taskQueue: taskQueueOf(hostName()),
    workflowExecutionTimeout: PRESENCE_TIMEOUT,
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    args: [pool, hostName()],
  });
}

async function every(intervalMs: number, signal: AbortSignal, work: () => Promise<unknown>): Promise<void> {
  // The server may be away. The next round is soon enough.
  while (await sleep(intervalMs, true, { signal }).catch(() => false)) await work().catch(() => {});
}

function whenToldToDrain(say: ServeOptions['say']): Promise<void> {
  let isDraining = false;
  return new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) {
      process.on(signal, () => {
        if (isDraining) {
          say('Leaving now. Calls go on, and the next worker with this RALPH_HOME adopts them.');
          process.exit(1);
        }
        isDraining = true;
        resolve();
      });
    }
  });
}

/** `findTarget` may start the local runtime, so it is called only once the rest is known to be right. */
export async function servePool(
  findTarget: () => Promise<Target>,
  own: Omit<Host, 'key'>,
  options: ServeOptions,
): Promise<void> {
  const { say } = options;
  const { pool, slots } = own;
  const { key, warnings } = requirePoolKey(own.resolved.settings);
  for (const warning of warnings) say(warning);
  const [host, target] = [{ ...own, key }, await findTarget()];
  const onWait = (): void =>
    say(`A worker with this RALPH_HOME is already in the pool ${pool}. This one takes over when it ends.`);
  await acquireLock(homePath(GUEST_HOST, 'workers', pool), onWait);
  installRuntime();

  // Calls that an earlier worker began are held to their shares even while the server cannot be reached.
  let onConnected: (client: Client) => void = () => {};
  const member = new Member(host, hostLink(new Promise((resolve) => (onConnected = resolve))), say);
  const reached = await reach(target, member.adopt() > 0 ? Infinity : options.patienceMs);
  const client = new Client({ connection: reached.connection, namespace: target.namespace, identity: hostName() });
  onConnected(client);

  const [claims, leases] = await createWorkers(member, reached.connection, client);
  const [claiming, working] = [claims.run(), leases.run()];
  // The local runtime has a worker of its own for this home.
  const serving = isLocal(target) ? [] : [serveHome(target, reached, { ...options, say: () => {} })];
  await throughOutages(() => announce(client, pool, 'TERMINATE_EXISTING'));
  const leaving = new AbortController();
  const rounds = [
    every(PRESENCE_LOOK_MS, leaving.signal, () => announce(client, pool, 'USE_EXISTING')),
    every(SWEEP_MS, leaving.signal, () => member.sweep().finally(() => stayAwake(member.hasGuests, 'pool'))),
  ];
  const draining = whenToldToDrain(say);
  say(`Serving the pool ${pool} on ${target.address} as ${hostName()}, with ${plural(slots, 'slot')}.`);
  await Promise.race([draining, claiming, working, ...serving]);

  say('Draining: this host takes no more work, and leaves once it has delivered what it has.');
  member.isDraining = true;
  claims.shutdown();
  while (!member.isIdle) await sleep(DRAIN_POLL_MS);
  leaving.abort();
  const presence = client.workflow.getHandle(hostWorkflowId(pool, hostName()));
  // The results of its last activities are sent before the worker has stopped.
  leases.shutdown();
  await Promise.race([
    Promise.allSettled([working, ...rounds]).then(() =>
      presence.terminate('The host has left the pool.').catch(() => {}),
    ),
    sleep(LEAVING_MS),
  ]);
  await member.leave();
  say(`Left the pool ${pool}.`);
}
