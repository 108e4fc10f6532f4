// What a worker does by itself: take over from the one before it, and watch for runs that need an end.
import { ApplicationFailure, type Client } from '@temporalio/client';
import type { Cluster } from '../activities/cluster.js';
import { sweep } from '../activities/ownership.js';
import { findStopFiles } from '../run/stop-file.js';
import { listIterations } from '../run/store/iterations.js';
import { listLoops } from '../run/store/paths.js';
import { loadRun, runsOn } from '../run/store/run-record.js';
import { SIGNALS } from '../workflows/messages.js';

const STARTED = 2;

async function releaseActivities(client: Client, workflowId: string, identity: string): Promise<void> {
  const { raw, runId } = await client.workflow.getHandle(workflowId).describe();
  const held = (raw.pendingActivities ?? []).filter(
    (each) => Number(each.state) === STARTED && each.lastWorkerIdentity !== identity,
  );
  const lost = ApplicationFailure.retryable('The worker was restarted.', 'WorkerRestarted');
  await Promise.allSettled([
    ...held.map(({ activityId }) => client.activity.fail({ workflowId, runId, activityId: activityId ?? '' }, lost)),
    ...(raw.pendingChildren ?? []).map((child) => releaseActivities(client, child.workflowId ?? '', identity)),
  ]);
}

/** Has Temporal retry a dead worker's activities now, instead of when their heartbeats time out. */
export async function takeOver({ client, label }: Cluster, identity: string): Promise<void> {
  const loops = listLoops().filter((loop) => runsOn(label, loop).length > 0);
  await Promise.allSettled(loops.map((loop) => releaseActivities(client, loop, identity)));
}

async function patrolCheckout(cluster: Cluster, loop: string): Promise<void> {
  await sweep(cluster, loop);
  for (const ref of runsOn(cluster.label, loop)) {
    const { dir, resolved } = loadRun(ref);
    if (findStopFiles(resolved.settings, [dir]).length === 0) continue;
    // An iteration looks for the file by itself. A loop that waits has to be woken.
    if (listIterations(ref).every(({ record }) => record))
      await cluster.client.workflow.getHandle(loop).signal(SIGNALS.stop);
  }
}

export async function patrol(cluster: Cluster): Promise<void> {
  // A server that is down now is asked again on the next round.
  await Promise.allSettled(listLoops().map((loop) => patrolCheckout(cluster, loop)));
}
