// Finds the machines of a cluster, and tells which are off.
import { taskQueueOf } from '../../host/home.js';
import { WORKFLOWS } from '../../workflows/messages.js';
import type { Session } from '../cluster/session.js';
import { isRecentPoll, lastPollMs } from '../cluster/status-query.js';

const MOST_HOSTS = 200;

/** A request is left out, since it may have gone to a name that was mistyped. */
const types = Object.values(WORKFLOWS).filter((type) => type !== WORKFLOWS.request);
export const TRACE_TYPES = `WorkflowType IN (${types.map((type) => `'${type}'`).join(', ')})`;

/** Each look asks for one workflow of a machine that is not known yet, so thousands of runs cost nothing. */
export async function listHosts(session: Session): Promise<string[]> {
  const queues: string[] = [];
  while (queues.length < MOST_HOSTS) {
    const query = [TRACE_TYPES, ...queues.map((queue) => `TaskQueue != ${JSON.stringify(queue)}`)].join(' AND ');
    const { executions } = await session.within(({ workflowService }) =>
      workflowService.listWorkflowExecutions({ namespace: session.target.namespace, query, pageSize: 1 }),
    );
    const queue = executions[0]?.taskQueue;
    if (!queue || queues.includes(queue)) break;
    queues.push(queue);
  }
  return queues.flatMap((queue) => /^ralph-([a-z0-9-]+)$/.exec(queue)?.[1] ?? []).sort();
}

/** By cluster and machine, its worker's last poll before it failed to answer. */
const silentSince = new Map<string, number>();

/** A worker that has just died still counts as polling, so one that has not polled since it fell silent is off too. */
export async function isOff(session: Session, host: string): Promise<boolean> {
  const polledAtMs = await lastPollMs(session, taskQueueOf(host));
  return !isRecentPoll(polledAtMs) || silentSince.get(`${session.label} ${host}`) === polledAtMs;
}

export async function noteSilence(session: Session, host: string): Promise<void> {
  silentSince.set(`${session.label} ${host}`, await lastPollMs(session, taskQueueOf(host)));
}
