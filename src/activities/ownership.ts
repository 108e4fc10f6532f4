// Anyone who reaches Temporal can schedule our activities, so each one checks whose workflow is asking.
import { existsSync } from 'node:fs';
import { activityInfo } from '@temporalio/activity';
import { RalphError } from '../loop/errors.js';
import type { PhaseRef, RunRef } from '../loop/facts.js';
import { TERMINATED } from '../loop/outcomes.js';
import { Run } from '../run/store/run.js';
import { abandon } from '../run/end/finish.js';
import { readSharedPlan, sharedPlanOf } from '../run/start/shared-plan.js';
import { readEnd, readOwner, runsOn, writeOwner } from '../run/store/run-record.js';
import type { Cluster } from './cluster.js';
import { firstRunIdOf, isRunning } from './running.js';

/** A lane under a phase under a pipeline or a job. */
const DEEPEST = 3;
const MOST_REMEMBERED = 1000;
const roots = new Map<string, string>();

/** The first run id of the checkout's workflow that the calling workflow is, or descends from. */
export async function rootOfCaller({ client }: Cluster, loop: string): Promise<string | null> {
  let execution = activityInfo().workflowExecution;
  const key = `${loop} ${execution?.runId}`;
  for (let depth = 0; execution && depth < DEEPEST && !roots.has(key); depth++) {
    const described = await client.workflow.getHandle(execution.workflowId, execution.runId).describe();
    if (roots.size >= MOST_REMEMBERED) roots.clear();
    if (execution.workflowId === loop) roots.set(key, firstRunIdOf(described));
    const { workflowId, runId } = described.parentExecution ?? {};
    execution = workflowId && runId ? { workflowId, runId } : undefined;
  }
  return roots.get(key) ?? null;
}

/** Even the owner may not skip a phase, go back to one, or bring text to any but the interview. */
function requireTurn(run: Run, mayHaveEnded: boolean): void {
  const { phases } = run.record;
  const hasEnded = (phase: string): boolean => existsSync(run.path(`${phase}.end.json`));
  if (!phases.slice(0, phases.indexOf(run.phase)).every(hasEnded) || (!mayHaveEnded && hasEnded(run.phase)))
    throw new RalphError('Refused: this run is in another phase.');
  if (activityInfo().activityType === 'recordAnswer' && run.phase !== 'specs')
    throw new RalphError('Refused: no interview is running.');
}

/** The run, if it belongs to the calling workflow. The first workflow to `adopt` a run is its owner. */
export async function ownRun(cluster: Cluster, ref: PhaseRef, { adopt = false, ended = false } = {}): Promise<Run> {
  const run = Run.open(ref);
  const firstRunId = await rootOfCaller(cluster, ref.loop);
  const owner =
    readOwner(ref) ?? (adopt && firstRunId ? writeOwner(ref, { cluster: cluster.label, firstRunId }) : null);
  if (!owner || owner.firstRunId !== firstRunId) throw new RalphError('Refused: this run belongs to another workflow.');
  if (!ended && readEnd(ref)) throw new RalphError('Refused: this run has ended.');
  requireTurn(run, ended);
  return run;
}

/** Throws if a run in another checkout builds the same plan. */
export async function ownPlan(cluster: Cluster, run: Run): Promise<void> {
  const { loop, run: name } = run.ref;
  const plan = run.phase === 'build' && (await sharedPlanOf(run));
  if (plan) await cluster.takePlan(plan, { loop, run: name, firstRunId: readOwner(run.ref)?.firstRunId ?? '' });
}

/** Should this fail, the next start finds that the owner's loop is gone. */
export async function disownPlan(cluster: Cluster, ref: RunRef): Promise<void> {
  const plan = readSharedPlan(ref);
  if (plan) await cluster.releasePlan(plan, ref).catch(console.error);
}

/** Ends a checkout's runs that have lost their workflow, and with them their agents. */
export async function sweep(cluster: Cluster, loop: string): Promise<void> {
  for (const ref of runsOn(cluster.label, loop)) {
    if (await isRunning(cluster.client, loop, readOwner(ref)?.firstRunId ?? '')) continue;
    await abandon(ref, TERMINATED);
    await disownPlan(cluster, ref);
  }
}

/** For an activity that Temporal no longer knows, and that cannot wait for the sweep. */
export const sweepLater = (cluster: Cluster, loop: string) => (): void =>
  void sweep(cluster, loop).catch(console.error);
