import { UsageError } from '../../loop/errors.js';
import type { Retry } from '../../service/actions/retry.js';
import { reachLoop } from '../../service/cluster/reach.js';
import type { StartRequest } from '../../service/local/planning.js';
import { createService } from '../../service/service.js';
import { contextOf, loopIn } from '../context.js';
import type { Invocation } from '../invocation.js';
import { requestIn } from '../names.js';
import { print, printJson } from '../terminal.js';
import { announce, startRequested } from './start.js';

/** With no task, the last run is repeated. */
export async function retryTasks(invocation: Invocation, tasks: Retry[]): Promise<number | void> {
  const { options, flags } = invocation;
  const context = contextOf(invocation);
  let followed = null as { exitCode: number | void } | null;
  async function startRun(request: StartRequest): Promise<void> {
    followed = { exitCode: await startRequested(request, { ...invocation, dir: request.dir, flags: request.flags }) };
  }
  const retried = await createService({ ...context, startRun }).retry({
    loop: loopIn(invocation),
    tasks,
    settings: flags,
  });
  if (followed) return followed.exitCode;
  const { workflowId, isStarted, message } = retried;
  // Another machine has started the run.
  if (isStarted)
    return announce({ loop: await reachLoop(context, workflowId), attached: false, intro: [] }, invocation);
  if (options.json) printJson({ workflowId, tasks: retried.tasks, message });
  else print(message);
}

export function retry(invocation: Invocation): Promise<number | void> {
  const { args, options } = invocation;
  const how = { fromRejected: options.fromRejected === true, accept: options.accept === true };
  const request = requestIn(invocation);
  if (request && args.length === 1)
    return retryTasks(
      { ...invocation, options: { ...options, loop: request } },
      how.accept ? [{ id: request, ...how }] : [],
    );
  const ids = args.flatMap((word) => word.split(',')).filter(Boolean);
  if (ids.length === 0 && (how.fromRejected || how.accept))
    throw new UsageError(`--${how.accept ? 'accept' : 'from-rejected'} needs the id of a task.`);
  return retryTasks(
    invocation,
    ids.map((id) => ({ id, ...how })),
  );
}
