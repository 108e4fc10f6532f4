import { RalphError, UsageError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { isAmong } from '../../run/phases/build/only.js';
import { currentHold, findTask, type KnownTask, type ProjectTasks } from '../../run/plan/project-tasks.js';
import { keptWork } from '../../run/plan/task-history.js';
import { wordingOf } from '../../run/plan/wording.js';
import { addDecision, type Choice } from '../../run/store/decisions.js';
import { newId } from '../../run/store/paths.js';
import type { RunRecord } from '../../run/store/run-record.js';
import { listSavedCandidates } from '../../run/store/saved-candidates.js';
import type { Invocation } from '../invocation.js';
import { inheritedFlags, openProject, recordOf, tellLoop } from '../../service/projects/project.js';
import { OtherTasksRunning } from '../../service/local/start.js';
import { print, printJson, say } from '../terminal.js';
import { start } from './start.js';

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

export interface Retry {
  id: string;
  fromRejected: boolean;
  /** The work lands as it is, with no call. */
  accept: boolean;
}

function choiceFor(project: ProjectTasks, known: KnownTask, { fromRejected, accept }: Retry): Choice {
  const { id, task } = known;
  if (task?.done) throw new RalphError(`${id} is done. To have it built again, run \`ralph-client undo ${id}\` first.`);
  const saved = listSavedCandidates(project.loop).findLast((each) => known.matches(each.task));
  const ref = fromRejected || accept ? (saved ? saved.ref : keptWork(known)) : null;
  if (fromRejected && !ref) throw new RalphError(`No work is kept for ${id}. Leave out --from-rejected.`);
  if (accept && !(saved ? saved.record.claimed : (ref ?? currentHold(known, project)?.isHeldByStrict)))
    throw new RalphError(
      `${id} has no finished work to accept. Leave out --accept${ref ? ', or go on with --from-rejected' : ''}.`,
    );
  if (accept && task && known.deadEnd && known.deadEnd.wording !== wordingOf(task))
    throw new RalphError(`${id} has been changed since that work was made. Go on from it with --from-rejected.`);
  if (ref) say(accept ? `${id} lands as it is on ${ref}.` : `${id} starts from ${ref}.`);
  return { kind: 'retry', ref, accept };
}

function tellOfRunningLoop({ options }: Invocation, loop: string, ids: string[]): void {
  const only = recordOf(loop)?.resolved.settings.only ?? [];
  const message =
    only.length > 0 && !isAmong(ids, only)
      ? `The running loop builds only the tasks that it was given. The next run takes up ${listSome(ids)}.`
      : `The running loop takes up ${listSome(ids)}. Follow it with \`ralph-client watch\`.`;
  if (options.json) printJson({ workflowId: loop, tasks: ids, message });
  else print(message);
}

/** With no task, the last run is repeated. */
export async function retryTasks(invocation: Invocation, wanted: Retry[]): Promise<number | void> {
  const { options, env } = invocation;
  const project = openProject(invocation);
  const chosen = wanted.map((each) => {
    const known = findTask(project, each.id);
    return { ...known, choice: choiceFor(project, known, each) };
  });
  for (const { name, choice } of chosen) addDecision(project.loop, newId(), name, choice);
  const ids = chosen.map(({ id }) => id);

  if (ids.length > 0 && (await tellLoop(invocation, project))) return tellOfRunningLoop(invocation, project.loop, ids);

  const record = recordOf(project.loop, chosen[0]?.attempts.at(-1)?.run);
  const isPlanned = chosen.length > 0 && chosen.every(({ task }) => task);
  const asBefore = { only: record?.resolved.settings.only, 'skip-held': record?.resolved.settings['skip-held'] };
  // Work that the plan in the folder does not list is reached by a whole run, which leaves the other dead ends alone.
  const reach = isPlanned
    ? { only: ids, 'task-file': project.taskFile }
    : ids.length > 0
      ? { 'skip-held': true }
      : asBefore;
  return start({
    env,
    dir: project.dir,
    options: { detach: options.detach, json: options.json },
    args: isPlanned ? ['build'] : wordsOf(record),
    flags: { ...inheritedFlags(record, env), ...reach, ...invocation.flags },
  }).catch((error: unknown) => {
    // Another command has started a loop in this very moment.
    if (!(error instanceof OtherTasksRunning)) throw error;
    tellOfRunningLoop(invocation, project.loop, ids);
  });
}

export function retry(invocation: Invocation): Promise<number | void> {
  const { args, options } = invocation;
  const how = { fromRejected: options.fromRejected === true, accept: options.accept === true };
  const ids = args.flatMap((word) => word.split(',')).filter(Boolean);
  if (ids.length === 0 && (how.fromRejected || how.accept))
    throw new UsageError(`--${how.accept ? 'accept' : 'from-rejected'} needs the id of a task.`);
  return retryTasks(
    invocation,
    ids.map((id) => ({ id, ...how })),
  );
}
