// What answering, steering, retrying, stopping and dropping mean for a request.
import { Git } from '../../host/git/git.js';
import { commandLine } from '../../loop/command-line.js';
import { RalphError, UsageError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { isFinished, isUnderWay } from '../../loop/request.js';
import { readJob } from '../../run/forge/job-record.js';
import { preflightForJob } from '../../run/jobs/prepare.js';
import { removeBranch, workOf } from '../../run/requests/request-branch.js';
import {
  changeRequest,
  listRequests,
  loadRequest,
  readRequest,
  type WorkRequest,
} from '../../run/requests/request-record.js';
import { isWorking, requestVersion, requestStatusOf, type RequestStatus } from '../../run/requests/request-status.js';
import type { Flags } from '../../settings/resolve.js';
import type { Sent } from '../actions/control.js';
import { ifCurrent } from '../actions/current.js';
import type { ProjectInput } from '../catalogue.js';
import { LoopHandle } from '../cluster/loop-handle.js';
import type { Context } from '../context.js';
import { placeOf } from '../projects/project.js';
import { sessionFor, wakeQueue } from './queue.js';
import { planRequest, requireFit } from './settings.js';

interface Shown {
  loop: string;
  version?: string;
}

function decideOn<T>(shown: Shown, decide: (request: WorkRequest, status: RequestStatus) => Promise<T>): Promise<T> {
  const current = (): WorkRequest => loadRequest(shown.loop);
  const { name, asked } = current();
  const versionNow = async (): Promise<string> =>
    requestVersion(current(), await workOf(new Git(asked.dir, asked.env), current()));
  return ifCurrent(shown, { name, versionNow }, () => decide(current(), requestStatusOf(current())));
}

function requireUnfinished({ name }: WorkRequest, { state }: RequestStatus): void {
  if (state === 'dropped') throw new RalphError(`${name} was dropped. Add it again.`);
  if (isFinished(state))
    throw new RalphError(
      `${name} is finished. For more work on it, use \`${commandLine('add', '--after', name, 'TEXT')}\`.`,
    );
}

const withRemark = (
  { person }: Context,
  { remarks }: WorkRequest,
  text: string,
  question: string | null,
): WorkRequest['remarks'] => [...remarks, { atMs: Date.now(), by: person.name, question, text }];

async function queueAgain(
  context: Context,
  request: WorkRequest,
  change: (now: WorkRequest) => Partial<WorkRequest>,
): Promise<void> {
  const session = await sessionFor(context, request);
  await changeRequest(request.asked.loop, (now) => ({ ...change(now), queuedAt: new Date().toISOString() }));
  await wakeQueue(session, request.asked.dir);
}

/** It goes on with the limits that it had, and with what `set` made of them. */
export function answerRequest(context: Context, shown: Shown, text: string): Promise<void> {
  return decideOn(shown, (request, status) => {
    const { state, question } = status;
    requireUnfinished(request, status);
    if (!question && state !== 'unfinished') {
      const instead =
        state === 'stopped' ? commandLine('retry', request.name) : commandLine('steer', request.name, 'TEXT');
      throw new RalphError(`${request.name} is ${state}, and has no open question. Use \`${instead}\`.`);
    }
    const { resolved } = readJob(shown.loop)?.request ?? request.asked;
    return queueAgain(context, request, (now) => ({
      asked: { ...now.asked, resolved },
      remarks: withRemark(context, now, text, question),
    }));
  });
}

/** Null for one that is running, whose loop takes the guidance itself. */
export function steerRequest(context: Context, loop: string, text: string): Promise<Sent | null> {
  return decideOn({ loop }, async (request, status) => {
    if (status.state === 'running') return null;
    requireUnfinished(request, status);
    await changeRequest(loop, (now) => ({ remarks: withRemark(context, now, text, null) }));
    return { workflowId: loop, message: `That goes into the prompts of ${request.name} once it runs.` };
  });
}

/** The config is read anew, since a fixed set-up is the usual reason. One that waits for its time starts now. */
export function retryRequest(context: Context, shown: Shown, given: Flags = {}): Promise<string> {
  return decideOn(shown, async (request, status) => {
    requireUnfinished(request, status);
    requireFit(given);
    if (status.state === 'running') throw new RalphError(`${request.name} is running.`);
    const planned = await planRequest(placeOf(context, shown.loop, { given }));
    const { env, resolved } = planned.record;
    const { pr, follow, merge } = resolved.settings;
    if ((pr || follow || merge) && !request.target)
      throw new UsageError(`${request.name} was added without a pull request. For one, drop it and add it again.`);
    await preflightForJob(planned);
    await queueAgain(context, request, ({ asked }) => ({ asked: { ...asked, env, resolved }, startsAtMs: 0 }));
    return `${request.name} is in the queue again, and goes on from the work that it has.`;
  });
}

/** Takes it out of the queue. Null for one that is running, whose loop is then to be stopped. */
export function stopRequest(context: Context, loop: string): Promise<Sent | null> {
  return decideOn({ loop }, async (request, { state }) => {
    if (!isUnderWay(state)) throw new RalphError(`${request.name} is not running or queued.`);
    // An answer may have put a running one in the queue for a further job.
    const queuedAt = state === 'running' ? (readJob(loop)?.issue?.labelledAt ?? '') : '';
    await changeRequest(loop, () => ({ queuedAt }));
    if (state === 'running') return null;
    await wakeQueue(await sessionFor(context, request), request.asked.dir);
    const ways = `\`${commandLine('retry', request.name)}\` puts it back, and \`${commandLine('drop', request.name)}\` withdraws it.`;
    return { workflowId: loop, message: `${request.name} is out of the queue. ${ways}` };
  });
}

export function drop(context: Context, shown: ProjectInput<'drop'>): Promise<Sent & { ref: string | null }> {
  const { loop } = shown;
  if (!readRequest(loop)) throw new UsageError(`${loop} is no request. \`ralph-client list\` shows them.`);
  return decideOn(shown, async (request, { state }) => {
    const { name, asked } = request;
    if (state === 'landed') throw new RalphError(`${name} has landed. To take it back, revert its commits with git.`);
    const later = listRequests(loop).filter((each) => each.after === name && !each.closed);
    if (later.length > 0)
      throw new RalphError(`Drop what builds on ${name} first: ${listSome(later.map((each) => each.name))}.`);
    const dropped = await changeRequest(loop, () => ({ closed: 'dropped' }));
    const job = readJob(loop);
    if (job && isWorking(job)) {
      const handle = new LoopHandle(await sessionFor(context, request), loop);
      // Its job removes the branch as it ends.
      if (await handle.isRunning()) {
        await handle.stop({ now: true });
        return { workflowId: loop, ref: null, message: `Dropped ${name}. Its agent is being stopped.` };
      }
    }
    const ref = await removeBranch(new Git(asked.dir, asked.env), dropped);
    const kept = [ref && `Its work is saved on ${ref}.`, job?.pull && 'Its pull request is left as it is.'];
    return { workflowId: loop, ref, message: [`Dropped ${name}.`, ...kept].filter(Boolean).join(' ') };
  });
}
