// Starts a loop in a folder on this machine.
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { taskQueueOf } from '../../host/home.js';
import { RalphError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { isAmong, splitIds } from '../../run/phases/build/only.js';
import { prepareStart } from '../../run/start/new-repository.js';
import type { PlannedRun } from '../../run/start/request.js';
import { findSharedPlan } from '../../run/start/shared-plan.js';
import { runPath } from '../../run/store/paths.js';
import { dropRun, findRun, lastEnd, runsOn, saveRun } from '../../run/store/run-record.js';
import { isFollowed, runOf } from '../../run/store/run.js';
import { claimPath, requireUnclaimed } from '../../run/workspace/claim.js';
import { startOf } from '../../workflows/messages.js';
import { takeOverEphemeralRuns } from './ephemeral.js';
import { LoopHandle } from '../cluster/loop-handle.js';
import { requireUnowned } from '../cluster/plan-owner.js';
import type { Session } from '../cluster/session.js';

export interface Started {
  loop: LoopHandle;
  /** Whether the loop was running already. */
  attached: boolean;
  /** What the run will use: agent, task file, checks and limits. */
  intro: string[];
}

export class OtherTasksRunning extends RalphError {}

async function attach(loop: LoopHandle, { record }: PlannedRun): Promise<Started> {
  const { phase, child, state, run } = await loop.status();
  const wanted = record.phases.includes(phase) || child !== null || state === 'ended' || record.phases.length > 1;
  const [asked, given] = [record, findRun({ loop: loop.name, run })].map((each) => each?.resolved.settings.only ?? []);
  // Its `complete` would say nothing of the tasks that this command was given.
  if (given?.length && asked?.length && !isAmong(asked, given))
    throw new OtherTasksRunning(
      `A loop is building only ${listSome(splitIds(given))} in this checkout. Start again once it has ended.`,
    );
  if (wanted) return { loop, attached: true, intro: [] };
  throw new RalphError(
    `A ${phase} loop is running in this checkout. Follow it with \`ralph-client watch\`, or stop it first.`,
  );
}

/** `connect` is called only once it is needed, so a run that cannot work starts no runtime. */
export async function startHere(planned: PlannedRun, connect: () => Promise<Session>): Promise<Started> {
  const { record } = planned;
  const ref = { loop: record.loop, run: record.run };
  if (lastEnd(ref.loop) === 'open') {
    const running = new LoopHandle(await connect(), ref.loop);
    if (await running.isRunning()) return attach(running, planned);
  }
  const { intro, repo } = await prepareStart(planned);
  const session = await connect();
  const loop = new LoopHandle(session, ref.loop);
  const { type, options } = startOf({ ref, phases: record.phases }, isFollowed(record));
  takeOverEphemeralRuns(record, session.label);
  // A run of ours whose workflow is gone is ended by the worker before this one begins.
  requireUnclaimed(
    claimPath(record.dir, repo),
    runsOn(session.label, ref.loop).map((each) => runPath(each)),
  );
  const plan = await findSharedPlan(runOf(record));
  if (plan) await session.within((client) => requireUnowned(client, plan, ref.loop));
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
