// One plan has one owner on a cluster, so that two people who start it do not both pay for every task.
import { userInfo } from 'node:os';
import { WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError, type Client } from '@temporalio/client';
import { describeOpen, isRunning } from '../../activities/running.js';
import { taskQueueOf } from '../../host/home.js';
import { commandLine, hostOf } from '../../loop/command-line.js';
import { RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { formatTime } from '../../loop/format.js';
import type { SharedPlan } from '../../run/start/shared-plan.js';
import { RELEASE_SIGNAL, WORKFLOWS } from '../../workflows/messages.js';

interface PlanOwner extends RunRef {
  firstRunId: string;
  user: string;
}

const workflowIdOf = ({ id }: SharedPlan): string => `plan/${id}`;

function unlessEnded(error: unknown): void {
  if (!(error instanceof WorkflowNotFoundError)) throw error;
}

/** A container's user may have no name. */
function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return 'someone';
  }
}

async function findOwner(
  client: Client,
  plan: SharedPlan,
): Promise<(PlanOwner & { runId: string; since: Date }) | null> {
  const described = await describeOpen(client, workflowIdOf(plan));
  return (
    described && { ...(described.memo as unknown as PlanOwner), runId: described.runId, since: described.startTime }
  );
}

/** Throws if another checkout's loop has the plan. Returns the workflow of an owner whose loop is gone, if there is one. */
export async function requireUnowned(client: Client, plan: SharedPlan, ownLoop: string): Promise<string | null> {
  const owner = await findOwner(client, plan);
  if (!owner) return null;
  const { loop, firstRunId, user, since, runId } = owner;
  if (loop === ownLoop || !(await isRunning(client, loop, firstRunId))) return runId;
  throw new RalphError(
    `${plan.name} is being built already, by ${user} on ${hostOf(loop)} since ${formatTime(since.getTime())}. ` +
      `Follow that run with \`${commandLine('watch', loop)}\`, or end it with \`${commandLine('stop', loop)}\`.`,
  );
}

export async function takePlan(client: Client, plan: SharedPlan, owner: Omit<PlanOwner, 'user'>): Promise<void> {
  const workflowId = workflowIdOf(plan);
  const known = await findOwner(client, plan);
  if (known?.loop === owner.loop && known.run === owner.run) return;
  const stale = await requireUnowned(client, plan, owner.loop);
  if (stale) await client.workflow.getHandle(workflowId, stale).terminate('Its run has ended.').catch(unlessEnded);
  const memo = { ...owner, user: userName() };
  try {
    await client.workflow.start(WORKFLOWS.planOwner, { workflowId, taskQueue: taskQueueOf(owner.loop), memo });
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    await takePlan(client, plan, owner);
  }
}

export async function releasePlan(client: Client, plan: SharedPlan, { loop, run }: RunRef): Promise<void> {
  const owner = await findOwner(client, plan);
  if (owner?.loop === loop && owner.run === run)
    await client.workflow.getHandle(workflowIdOf(plan), owner.runId).signal(RELEASE_SIGNAL).catch(unlessEnded);
}
