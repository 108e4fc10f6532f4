// The decisions that move a branch. They go through the queue, with the checks of the run that made the work.
import { loopNameOf } from '../../host/home.js';
import { RalphError, Refused } from '../../loop/errors.js';
import { DecisionRun } from '../../run/decisions/decision-run.js';
import { branchesMeantBy, landBranch, type LandedBranch } from '../../run/decisions/land-branch.js';
import { undoTask, type Undone } from '../../run/decisions/undo.js';
import { findTask, type KnownTask } from '../../run/plan/project-tasks.js';
import { isOnWorkBranch } from '../../run/plan/run-history.js';
import type { WorkRequest } from '../../run/requests/request-record.js';
import { planRun } from '../../run/start/request.js';
import { halt } from '../../run/store/halt.js';
import type { Flags } from '../../settings/resolve.js';
import type { ProjectInput } from '../catalogue.js';
import type { Context } from '../context.js';
import { requestNamed } from '../projects/names.js';
import { folderOf, openProject, placeOf, tellLoop, type LocalProject } from '../projects/project.js';
import { closeLanded, requestToLand } from '../requests/land.js';
import { ifCurrent, taskMatter } from './current.js';
import { checkText } from './text.js';

/** `run` names the one whose flags apply, as they do for `retry`. Those of a request are in its `loop`. */
export async function inDecisionRun<T>(
  context: Context,
  project: LocalProject,
  { loop = project.loop, run, given }: { loop?: string; run?: string; given?: Flags },
  decide: (run: DecisionRun) => Promise<T>,
): Promise<T> {
  if (project.problem) throw new RalphError(project.problem);
  const place = placeOf(context, loop, { run, given: { 'max-duration': 0, parallel: 1, pool: '', ...given } });
  const { record } = await planRun({ ...place, words: ['build'] });
  const decision = new DecisionRun(record, context.person.name, () =>
    context.say('Waiting for another landing in this checkout…'),
  );
  const release = context.onChecks?.(() => halt(decision));
  try {
    const result = await decide(decision);
    // The decision stands either way: a loop reads its plan again before each call.
    await tellLoop(context, project).catch(() => false);
    return result;
  } finally {
    release?.();
  }
}

export function requireOwnCommits({ tasks }: LocalProject, known: KnownTask): void {
  if (!known.name.id && tasks.some((other) => other !== known && known.matches(other.name)))
    throw new RalphError(
      `Another task is also called "${known.name.title}", so their commits cannot be told apart. Revert them with git.`,
    );
}

export function undo(
  context: Context,
  input: ProjectInput<'undo'>,
): Promise<Undone & { workflowId: string; task: string }> {
  const { loop, task, settings } = input;
  const reason = input.reason === undefined ? '' : checkText('reason', input.reason);
  return ifCurrent(input, taskMatter(loop, task), async () => {
    const project = openProject(loop);
    const known = findTask(project, task);
    requireOwnCommits(project, known);
    const undone = await inDecisionRun(context, project, { run: known.attempts.at(-1)?.run, given: settings }, (run) =>
      undoTask(run, project.taskFile, known.id, reason),
    );
    return { workflowId: loop, task: known.id, ...undone };
  });
}

async function landRequest(
  context: Context,
  project: LocalProject,
  request: WorkRequest,
  { settings, version }: { settings?: Flags; version?: string },
): Promise<LandedBranch> {
  const { asked, plan, branch } = request;
  const result = await inDecisionRun(context, project, { loop: asked.loop, given: settings }, (run) =>
    landBranch(run, plan?.isInProject ? plan.file : project.taskFile, branch, version),
  );
  const isIn = result.landed || result.checks.length === 0;
  return isIn ? { ...result, notes: [...(await closeLanded(context, request)), ...result.notes] } : result;
}

/** A branch's version is its tip, which the queue compares in its own turn. */
export async function land(
  context: Context,
  { loop, branch, settings, version }: ProjectInput<'land'>,
): Promise<LandedBranch & { workflowId: string }> {
  const project = openProject(requestNamed(loop) ? loopNameOf(folderOf(loop)) : loop);
  const request = await requestToLand(project, loop, branch);
  if (request) return { workflowId: loop, ...(await landRequest(context, project, request, { settings, version })) };
  const names = branch === undefined ? null : branchesMeantBy(branch);
  const built = project.runs.findLast((run) => isOnWorkBranch(run) && (names?.includes(run.branch ?? '') ?? true));
  // The checks would run whatever another branch holds.
  if (branch !== undefined && built?.branch !== branch && context.person.role !== 'owner')
    throw new Refused(
      `Refused: only the machine's owner can land a branch that no run has worked on. Give the whole name, as \`inbox\` shows it.`,
    );
  const landed = await inDecisionRun(context, project, { run: built?.run, given: settings }, (run) =>
    landBranch(run, built?.taskFile ?? project.taskFile, branch, version),
  );
  return { workflowId: loop, ...landed };
}
