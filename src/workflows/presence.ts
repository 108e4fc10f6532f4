// Two workflows that do nothing but exist, so that every machine on the cluster can see them.
import { condition, defineSignal, proxyActivities, setHandler } from '@temporalio/workflow';
import type { PoolActivities } from '../activities/pool.js';
import { hostQueueOf, SILENCE_MS } from '../loop/pool.js';
import { RELEASE_SIGNAL } from './messages.js';

/** A host of a pool. Its one activity's heartbeats tell its health and load. */
export function ralphHost(pool: string, host: string): Promise<void> {
  return proxyActivities<PoolActivities>({
    taskQueue: hostQueueOf(pool, host),
    startToCloseTimeout: '365 days',
    heartbeatTimeout: SILENCE_MS,
    retry: { initialInterval: '200ms', backoffCoefficient: 1 },
    summary: 'Report health and load',
  }).report();
}

/** Its id stands for a remote, a branch and a plan, and Temporal lets only one workflow have an id. */
export async function ralphPlanOwner(): Promise<void> {
  let isReleased = false;
  setHandler(defineSignal(RELEASE_SIGNAL), () => void (isReleased = true));
  await condition(() => isReleased);
}
