// Asks a worker for something while it has no run to take the request.
import { ApplicationFailure, WorkflowFailedError } from '@temporalio/client';
import { taskQueueOf } from '../../host/home.js';
import { seal } from '../../host/seal.js';
import { messageOf, RalphError, UsageError } from '../../loop/errors.js';
import type { Launch, Launched } from '../../loop/launch.js';
import type { RemoteRequest, SealedStart } from '../../run/start/launch.js';
import { newId } from '../../run/store/paths.js';
import { WORKFLOWS } from '../../workflows/messages.js';
import type { Session } from '../cluster/session.js';

const LAUNCH_TIMEOUT = '60s';

export async function askWorker(session: Session, name: string, asked: RemoteRequest): Promise<Launched> {
  const id = newId();
  const sealed: SealedStart = { ...asked, loop: name, id, atMs: Date.now() };
  const request: Launch = { loop: name, sealed: seal(session.keyFor(name), sealed) };
  const what = 'answer' in asked ? 'answer' : 'start';
  try {
    return (await session.client.workflow.execute(WORKFLOWS.launch, {
      workflowId: `${name}/${what}-${id}`,
      taskQueue: taskQueueOf(name),
      workflowExecutionTimeout: LAUNCH_TIMEOUT,
      args: [request],
    })) as Launched;
  } catch (cause) {
    if (!(cause instanceof WorkflowFailedError)) throw cause;
    if (cause.cause?.name === 'TimeoutFailure')
      throw new RalphError(`No worker took up the ${what} of ${name} within ${LAUNCH_TIMEOUT}.`, { cause });
    const inner = cause.cause?.cause;
    const isUsage = inner instanceof ApplicationFailure && inner.type === 'UsageError';
    throw new (isUsage ? UsageError : RalphError)(messageOf(cause), { cause });
  }
}
