// What a worker does by itself: take over from the one before it, and watch for runs that need an end.
import { setTimeout as sleep } from 'node:timers/promises';
import { ActivityNotFoundError, ApplicationFailure, WorkflowNotFoundError, type Client } from '@temporalio/client';
import type { Cluster } from '../activities/cluster.js';
import { sweep } from '../activities/ownership.js';
import { isStarted } from '../activities/pending.js';
import { stayAwake } from '../host/process/awake.js';
import { messageOf } from '../loop/errors.js';
import type { LoopStatus } from '../loop/status.js';
import { findStopFiles } from '../run/plan/stop-file.js';
import { hasOpenIteration } from '../run/store/iterations.js';
import { listLoops } from '../run/store/paths.js';
import { loadRun, runsOn } from '../run/store/run-record.js';
import { SIGNALS, STATUS_MEMO } from '../workflows/messages.js';

type Say = (line: string) => void;

const ROUND_MS = 5000;

/** A workflow or an activity may end at any moment, and then needs nothing more from us. */
function unlessEnded(error: unknown): void {
  if (!(error instanceof WorkflowNotFoundError || error instanceof ActivityNotFoundError)) throw error;
}

async function releaseActivities(client: Client, workflowId: string, identity: string): Promise<void> {
  const { raw, runId } = await client.workflow.getHandle(workflowId).describe();
  const held = (raw.pendingActivities ?? []).filter((each) => isStarted(each) && each.lastWorkerIdentity !== identity);
  const lost = ApplicationFailure.retryable('The worker was restarted.', 'WorkerRestarted');
  const work = [
    ...held.map(({ activityId }) => client.activity.fail({ workflowId, runId, activityId: activityId ?? '' }, lost)),
    ...(raw.pendingChildren ?? []).map((child) => releaseActivities(client, child.workflowId ?? '', identity)),
  ];
  await Promise.all(work.map((each) => each.catch(unlessEnded)));
}

/**
 * Has Temporal stop keeping tasks for the dead worker's cache. A task would wait there for a second, and a query that is
 * answered meanwhile makes the SDK take that task's events in two parts. The history of that cannot be replayed.
 */
export async function releaseWorkflows(client: Client, taskQueue: string): Promise<void> {
  const { namespace } = client.options;
  const resets: Promise<unknown>[] = [];
  const query = `TaskQueue = '${taskQueue}' AND ExecutionStatus = 'Running'`;
  for await (const { workflowId } of client.workflow.list({ query }))
    resets.push(client.workflowService.resetStickyTaskQueue({ namespace, execution: { workflowId } }).catch(() => {}));
  await Promise.all(resets);
}

/** Does `work` for each checkout. One's trouble keeps no other from its turn. */
async function forEachLoop(
  work: (loop: string) => Promise<void>,
  report: (loop: string, error: unknown) => void,
): Promise<void> {
  await Promise.all(listLoops().map((loop) => work(loop).catch((error: unknown) => report(loop, error))));
}

/** Has Temporal retry a dead worker's activities now, instead of when their heartbeats time out. */
export function takeOver({ client, label }: Cluster, identity: string, say: Say): Promise<void> {
  return forEachLoop(
    async (loop) => {
      if (runsOn(label, loop).length > 0) await releaseActivities(client, loop, identity).catch(unlessEnded);
    },
    (loop, error) => say(`Could not take over ${loop}, which goes on when its step times out: ${messageOf(error)}`),
  );
}

async function reconcileRuns(cluster: Cluster, loop: string): Promise<void> {
  await sweep(cluster, loop);
  for (const ref of runsOn(cluster.label, loop)) {
    const { dir, resolved } = loadRun(ref);
    if (findStopFiles(resolved.settings, [dir]).length === 0) continue;
    // An iteration looks for the file by itself. A loop that waits has to be woken.
    if (!hasOpenIteration(ref)) await cluster.client.workflow.getHandle(loop).signal(SIGNALS.stop).catch(unlessEnded);
  }
}

/** A loop that waits for a time, such as a usage limit's reset, is working. One that waits for a person is not. */
async function isWorking(client: Client, workflowId: string): Promise<boolean> {
  const status = (await client.workflow.getHandle(workflowId).describe()).memo?.[STATUS_MEMO] as LoopStatus | undefined;
  if (status?.child) return isWorking(client, status.child);
  return !status || status.state === 'running' || status.wakeAt !== null || status.current.length > 0;
}

/** Ends runs that lost their workflow, passes on stop files and keeps the machine awake, for as long as we live. */
export async function watchRuns(cluster: Cluster, say: Say): Promise<never> {
  for (let earlier = new Set<string>(); ; await sleep(ROUND_MS, null, { ref: false })) {
    const troubles = new Set<string>();
    let working = false;
    await forEachLoop(
      async (loop) => {
        // Asked first, and with the benefit of the doubt: a loop goes on through trouble below.
        if (runsOn(cluster.label, loop).length > 0 && (await isWorking(cluster.client, loop).catch(() => true)))
          working = true;
        await reconcileRuns(cluster, loop);
      },
      (loop, error) => troubles.add(`Could not look after ${loop}, and will keep trying: ${messageOf(error)}`),
    );
    stayAwake(working);
    for (const trouble of troubles) if (!earlier.has(trouble)) say(trouble);
    earlier = troubles;
  }
}
