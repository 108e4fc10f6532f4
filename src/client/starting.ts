// Starts a loop in a folder on this machine, or by name on another.
import { ApplicationFailure, WorkflowExecutionAlreadyStartedError, WorkflowFailedError } from '@temporalio/client';
import { taskQueueOf } from '../host/home.js';
import { seal } from '../host/seal.js';
import { messageOf, RalphError, UsageError } from '../loop/errors.js';
import type { Launch, Launched } from '../loop/launch.js';
import { claimPath, requireUnclaimed } from '../run/place/claim.js';
import type { SealedStart } from '../run/start/launch.js';
import { preflight } from '../run/start/preflight.js';
import type { PlannedRun, StartRequest } from '../run/start/request.js';
import { newId, runPath } from '../run/store/paths.js';
import { dropRun, lastEnd, runsOn, saveRun } from '../run/store/run-record.js';
import { startOf, WORKFLOWS } from '../workflows/messages.js';
import { Loop } from './loop.js';
import type { Session } from './session.js';

export interface Started {
  loop: Loop;
  /** Whether the loop was running already. */
  attached: boolean;
  /** What the run will use: agent, task file, checks and limits. */
  intro: string[];
}

const LAUNCH_TIMEOUT = '60s';
const LONGEST_REQUEST = 40_000;

async function attach(loop: Loop, { record }: PlannedRun): Promise<Started> {
  const { phase, child, state } = await loop.status();
  const wanted = record.phases.includes(phase) || child !== null || state === 'ended' || record.phases.length > 1;
  if (wanted) return { loop, attached: true, intro: [] };
  throw new RalphError(
    `A ${phase} loop is running in this checkout. Follow it with \`ralph-client watch\`, or stop it first.`,
  );
}

/** `connect` is called only once it is needed, so a run that cannot work starts no runtime. */
export async function startHere(planned: PlannedRun, connect: () => Promise<Session>): Promise<Started> {
  const { record, repo } = planned;
  const ref = { loop: record.loop, run: record.run };
  if (lastEnd(ref.loop) === 'open') {
    const running = new Loop(await connect(), ref.loop);
    if (await running.isRunning()) return attach(running, planned);
  }
  const intro = await preflight(planned);
  const session = await connect();
  const loop = new Loop(session, ref.loop);
  const { type, options } = startOf({ ref, phases: record.phases });
  // A run of ours whose workflow is gone is ended by the worker before this one begins.
  requireUnclaimed(
    claimPath(record.dir, repo),
    runsOn(session.label, ref.loop).map((each) => runPath(each)),
  );
  saveRun({ ...record, startedAtMs: Date.now() });
  try {
    await session.within(
      (client) => client.workflow.start(type, { ...options, taskQueue: taskQueueOf(ref.loop) }),
      30_000,
    );
    return { loop, attached: false, intro };
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    dropRun(ref);
    return attach(loop, planned);
  }
}

/** The worker reads that checkout's settings, and uses the environment of the last start there. */
export async function startThere(loop: Loop, { words, flags, stdin, resume, clear }: StartRequest): Promise<Started> {
  const { session, name } = loop;
  if (await loop.isRunning()) return { loop, attached: true, intro: [] };
  const id = newId();
  const start: SealedStart = {
    words,
    flags: { ...flags, key: undefined },
    stdin,
    resume,
    clear,
    loop: name,
    id,
    atMs: Date.now(),
  };
  if (Buffer.byteLength(JSON.stringify(start)) > LONGEST_REQUEST) {
    throw new UsageError(
      `A remote start may have ${LONGEST_REQUEST} bytes of prompt and settings. Use a prompt file there.`,
    );
  }
  const request: Launch = { loop: name, sealed: seal(session.keyFor(name), start) };
  const options = {
    workflowId: `${name}/start-${id}`,
    taskQueue: taskQueueOf(name),
    workflowExecutionTimeout: LAUNCH_TIMEOUT,
  } as const;
  try {
    const launched = (await session.client.workflow.execute(WORKFLOWS.launch, {
      ...options,
      args: [request],
    })) as Launched;
    if (!('skipped' in launched)) return { loop, attached: false, intro: launched.intro };
    if (await loop.isRunning()) return { loop, attached: true, intro: [] };
    throw new RalphError(launched.skipped);
  } catch (cause) {
    if (!(cause instanceof WorkflowFailedError)) throw cause;
    if (cause.cause?.name === 'TimeoutFailure')
      throw new RalphError(`No worker took up the start of ${name} within ${LAUNCH_TIMEOUT}.`, { cause });
    const inner = cause.cause?.cause;
    const isUsage = inner instanceof ApplicationFailure && inner.type === 'UsageError';
    throw new (isUsage ? UsageError : RalphError)(messageOf(cause), { cause });
  }
}
