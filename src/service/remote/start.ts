// Starts a loop in a checkout on another machine. It can name any command, so it takes that machine's own key.
import { ApplicationFailure, WorkflowFailedError } from '@temporalio/client';
import { taskQueueOf } from '../../host/home.js';
import { seal } from '../../host/seal.js';
import { hostOf } from '../../loop/command-line.js';
import { messageOf, RalphError, UsageError } from '../../loop/errors.js';
import type { Launch, Launched } from '../../loop/launch.js';
import type { RemoteRequest, SealedStart } from '../../run/start/launch.js';
import type { StartRequest } from '../../run/start/request.js';
import { newId } from '../../run/store/paths.js';
import { WORKFLOWS } from '../../workflows/messages.js';
import { withEachKey } from '../cluster/keys.js';
import type { LoopHandle } from '../cluster/loop-handle.js';
import type { Started } from '../local/start.js';

const LAUNCH_TIMEOUT = '60s';
const LONGEST_REQUEST = 40_000;

async function launch({ session, name }: LoopHandle, asked: RemoteRequest): Promise<Launched> {
  function attempt(key: string): Promise<Launched> {
    const sealed: SealedStart = { ...asked, loop: name, id: newId(), atMs: Date.now() };
    const request: Launch = { loop: name, sealed: seal(key, sealed) };
    return session.client.workflow.execute(WORKFLOWS.launch, {
      workflowId: `${name}/start-${sealed.id}`,
      taskQueue: taskQueueOf(name),
      workflowExecutionTimeout: LAUNCH_TIMEOUT,
      args: [request],
    }) as Promise<Launched>;
  }
  try {
    return await withEachKey(session.keysFor(hostOf(name)), attempt);
  } catch (cause) {
    if (!(cause instanceof WorkflowFailedError)) throw cause;
    if (cause.cause?.name === 'TimeoutFailure')
      throw new RalphError(`No worker started ${name} within ${LAUNCH_TIMEOUT}.`, { cause });
    const inner = cause.cause?.cause;
    const isUsage = inner instanceof ApplicationFailure && inner.type === 'UsageError';
    throw new (isUsage ? UsageError : RalphError)(messageOf(cause), { cause });
  }
}

/** The worker reads that checkout's settings, and uses the environment of the last start there. */
export async function startThere(
  loop: LoopHandle,
  { words, flags, stdin, resume, clear }: StartRequest,
): Promise<Started> {
  if (await loop.isRunning()) return { loop, attached: true, intro: [] };
  const start = { words, flags: { ...flags, key: undefined }, stdin, resume, clear };
  if (Buffer.byteLength(JSON.stringify(start)) > LONGEST_REQUEST) {
    throw new UsageError(
      `A remote start may have ${LONGEST_REQUEST} bytes of prompt and settings. Use a prompt file there.`,
    );
  }
  const launched = await launch(loop, start);
  if (!('skipped' in launched)) return { loop, attached: false, intro: launched.intro };
  if (await loop.isRunning()) return { loop, attached: true, intro: [] };
  throw new RalphError(launched.skipped);
}
