import { RalphError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { chosenIds, isAmong } from '../../run/phases/build/only.js';
import {
  currentSetAside,
  findTask,
  savedRefOf,
  type KnownTask,
  type ProjectTasks,
} from '../../run/plan/project-tasks.js';
import { fingerprintOf } from '../../run/plan/task-fingerprint.js';
import { lastRunVersion } from '../../run/report/versions.js';
import { planRun, type StartRequest } from '../../run/start/request.js';
import { addRequest } from '../../run/store/control-requests.js';
import { addDecision, type Choice } from '../../run/store/decisions.js';
import { listRuns, newId } from '../../run/store/paths.js';
import { findRun, readEnd, type RunRecord } from '../../run/store/run-record.js';
import { Run } from '../../run/store/run.js';
import { listSavedCandidates } from '../../run/store/saved-candidates.js';
import type { Flags } from '../../settings/resolve.js';
import type { Input, ProjectInput } from '../catalogue.js';
import type { Context } from '../context.js';
import { OtherTasksRunning, startHere } from '../local/start.js';
import { requestNamed } from '../projects/names.js';
import { retryRequest } from '../requests/decide.js';
import { openProject, placeOf, recordOf, tellLoop, type LocalProject } from '../projects/project.js';
import { capsFor, requireBudget } from './budget.js';
import { ifCurrent, taskMatter } from './current.js';

/** With `accept`, the saved work lands as it is, with no call. */
export type Retry = NonNullable<Input<'retry'>['tasks']>[number];

export interface Retried {
  workflowId: string;
  tasks: string[];
  /** False if a loop was running already. */
  isStarted: boolean;
  message: string;
}

/** The words of the `start` that made a run. */
function wordsOf(record: RunRecord | null): string[] {
  if (!record) return ['build'];
  const { phases, promptName, scope, stdin } = record;
  if (stdin !== null)
    throw new RalphError('That run read its prompt from stdin. Pipe it to `ralph-client start` again.');
  const isInline = phases[0] === 'prompt' && promptName === 'build' && !scope;
  const name = phases.length === 1 ? promptName : phases.includes('specs') || record.approvePlan ? 'all' : 'plan-build';
  return isInline ? [] : [name, ...(scope ? [scope] : [])];
}

function choiceFor(
  { say }: Context,
  project: ProjectTasks,
  known: KnownTask,
  { fromRejected = false, accept = false }: Retry,
): Choice {
  const { id, task } = known;
  if (task?.done) throw new RalphError(`${id} is done. To have it built again, run \`ralph-client undo ${id}\` first.`);
  const saved = listSavedCandidates(project.loop).findLast((each) => known.matches(each.task));
  const ref = fromRejected || accept ? savedRefOf(project.loop, known) : null;
  if (fromRejected && !ref) throw new RalphError(`${id} has no saved work. Leave out --from-rejected.`);
  if (accept && !(saved ? saved.record.claimed : (ref ?? currentSetAside(known, project)?.isHeldByStrict)))
    throw new RalphError(
      `${id} has no finished work to accept. Leave out --accept${ref ? ', or go on with --from-rejected' : ''}.`,
    );
  if (accept && task && known.setAside && known.setAside.wording !== fingerprintOf(task))
    throw new RalphError(`${id} has been changed since that work was made. Go on from it with --from-rejected.`);
  if (ref) say(accept ? `${id} lands as it is on ${ref}.` : `${id} starts from ${ref}.`);
  return { kind: 'retry', ref, accept };
}

const onlyOf = (record: RunRecord): string[] => chosenIds(new Run(record, record.phases[0] ?? 'build').settings());

/** Tasks that are retried one after another join the run that the first began. Returns whether the run builds them. */
function joinRun({ person }: Context, loop: string, ids: string[]): boolean {
  const ref = listRuns(loop).at(-1);
  const record = ref && !readEnd(ref) && findRun(ref);
  if (!record || onlyOf(record).length === 0 || isAmong(ids, onlyOf(record))) return true;
  if (record.isRetry)
    addRequest(ref, newId(), { kind: 'set', values: { only: [...onlyOf(record), ...ids] } }, person.name);
  return record.isRetry === true;
}

function leftToRunningLoop(loop: string, ids: string[], buildsThem: boolean): Retried {
  const message = buildsThem
    ? `The running loop will build ${listSome(ids)}. Follow it with \`ralph-client watch\`.`
    : `The running loop builds only the tasks that it was given. The next run builds ${listSome(ids)}.`;
  return { workflowId: loop, tasks: ids, isStarted: false, message };
}

/** Resolves to false if a loop was running already. */
async function startRun(context: Context, request: StartRequest): Promise<boolean> {
  if (context.startRun) return context.startRun(request).then(() => true);
  // No terminal is there to lend to the agent, or to end a runtime with.
  const planned = await planRun({ ...request, flags: { ...request.flags, interactive: false, ephemeral: false } });
  const { intro, attached } = await startHere(planned, () => context.connect(request));
  for (const line of intro) context.say(line);
  return !attached;
}

/** Has the tasks built, once the decisions about them are on record. With no task, the last run is repeated. */
export async function runAgain(
  context: Context,
  project: LocalProject,
  chosen: KnownTask[],
  given: Flags = {},
): Promise<Retried> {
  const { loop } = project;
  const ids = chosen.map(({ id }) => id);
  const buildsThem = ids.length > 0 && joinRun(context, loop, ids);
  if (ids.length > 0 && (await tellLoop(context, project))) return leftToRunningLoop(loop, ids, buildsThem);

  const run = chosen[0]?.attempts.at(-1)?.run;
  const record = recordOf(loop, run);
  const isPlanned = chosen.length > 0 && chosen.every(({ task }) => task);
  const asBefore = { only: record ? onlyOf(record) : undefined, 'skip-held': record?.resolved.settings['skip-held'] };
  // Work that the plan in the folder does not list is reached by a whole run, which skips the other tasks that are set aside.
  const reach = isPlanned
    ? { only: ids, 'task-file': project.taskFile }
    : ids.length > 0
      ? { 'skip-held': true }
      : asBefore;
  const request: StartRequest = {
    ...placeOf(context, loop, { run, given: { ...reach, ...capsFor(context, loop, run), ...given } }),
    words: isPlanned ? ['build'] : wordsOf(record),
    isRetry: isPlanned,
    sharesBudget: context.person.role !== 'owner',
  };
  try {
    if (!(await startRun(context, request)))
      return { workflowId: loop, tasks: ids, isStarted: false, message: 'A loop is running already.' };
  } catch (error) {
    // Another command has started a loop in this very moment.
    if (!(error instanceof OtherTasksRunning)) throw error;
    const hasJoined = joinRun(context, loop, ids);
    await tellLoop(context, openProject(loop));
    return leftToRunningLoop(loop, ids, hasJoined);
  }
  return {
    workflowId: loop,
    tasks: ids,
    isStarted: true,
    message: `A run has started${ids.length > 0 ? ` for ${listSome(ids)}` : ''}.`,
  };
}

export async function retry(context: Context, input: ProjectInput<'retry'>): Promise<Retried> {
  const { loop, tasks = [], settings } = input;
  if (requestNamed(loop) && !tasks.some((each) => each.accept))
    return { workflowId: loop, tasks: [], isStarted: false, message: await retryRequest(context, input, settings) };
  const matter = tasks[0]
    ? taskMatter(loop, tasks[0].id)
    : { name: 'the last run', versionNow: () => lastRunVersion(loop) };
  return ifCurrent(input, matter, () => {
    const project = openProject(loop);
    const chosen = tasks.map((each) => {
      const known = findTask(project, each.id);
      return { ...known, choice: choiceFor(context, project, known, each) };
    });
    const isFree = tasks.length > 0 && tasks.every((each) => each.accept);
    if (!isFree) requireBudget(context, project, chosen);
    for (const { name, choice } of chosen) addDecision(loop, newId(), name, choice, context.person.name);
    return runAgain(context, project, chosen, settings);
  });
}

export const accept = (context: Context, { loop, task, version }: ProjectInput<'accept'>): Promise<Retried> =>
  retry(context, { loop, tasks: [{ id: task, accept: true }], version });
