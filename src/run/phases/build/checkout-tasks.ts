// A run in a worktree follows its branch's plan, while a person may add to the plan in their checkout.
import { RalphError } from '../../../loop/errors.js';
import { listSome } from '../../../loop/format.js';
import { matchTasks } from '../../../tasks/identity.js';
import type { Task } from '../../../tasks/types.js';
import { joinPlans } from '../../plan/join-plans.js';
import { TITLE_CHARS } from '../../plan/built-in-tasks.js';
import { readTaskText, writeTaskText } from '../../plan/task-source.js';
import { taskName, tasksOf } from '../../plan/tracking.js';
import type { PhaseContext } from '../../store/phase-state.js';
import { noteUsersPlan, readUsersPlan } from '../../store/users-plan.js';
import { currentSurprise } from '../../workspace/surprise.js';
import { hasGit, usersFolderOf } from '../../workspace/work-dir.js';

/** The tasks in the user's own folder. A plan that is half saved has none. */
export function checkoutTasks({ run, location, state }: PhaseContext): Task[] {
  try {
    return tasksOf(state.taskFile, location.userRoot ? readTaskText(run.record.dir, state.taskFile) : state.tasks.text);
  } catch (error) {
    if (error instanceof RalphError) return [];
    throw error;
  }
}

/** The open tasks in the user's folder that the run's plan lacks. */
function unseenTasks(context: PhaseContext): Task[] {
  const { location, state } = context;
  if (!location.userRoot) return [];
  const users = checkoutTasks(context);
  const seen = matchTasks(users, tasksOf(state.taskFile, state.tasks.text));
  return users.filter(({ id, done }) => !done && !seen.has(id));
}

/** A sentence that names up to `most` of them, or none. */
export function describeUnseen(context: PhaseContext, most: number): string[] {
  const names = unseenTasks(context).map((task) => context.run.safe(taskName(task), TITLE_CHARS));
  return names.length > 0 ? [`Open in your checkout, and not in this run's plan: ${listSome(names, most, '; ')}.`] : [];
}

/** Joins into the worktree's plan what the user has changed in theirs since it was last taken in. Returns notes. */
export async function takeInUsersPlan(context: PhaseContext): Promise<string[]> {
  const { run, location, state } = context;
  const [file, users] = [state.taskFile, usersFolderOf(context)];
  if (!location.userRoot || !file || run.isStartedByJob || !hasGit(users)) return [];
  // Another branch's plan, or one that is half saved or in the middle of a merge, is no edit of this one.
  if (checkoutTasks(context).length === 0 || (await currentSurprise(users))) return [];
  const [theirs, ours] = [readTaskText(users.dir, file), readTaskText(location.dir, file)];
  const base = readUsersPlan(run);
  if (theirs === null || ours === null || theirs === base) return [];
  const joined =
    base === undefined ? { text: ours, notes: [] } : await joinPlans(users.git, file, { ours, base, theirs });
  writeTaskText(location.dir, file, joined.text);
  noteUsersPlan(run, theirs);
  return joined.notes;
}
