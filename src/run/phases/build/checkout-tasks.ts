// A run in a worktree follows its branch's plan, while a person may add to the plan in their checkout.
import { RalphError } from '../../../loop/errors.js';
import { listSome } from '../../../loop/format.js';
import { matchTasks } from '../../../tasks/identity.js';
import type { Task } from '../../../tasks/types.js';
import { TITLE_CHARS } from '../../plan/stand-ins.js';
import { readTaskText } from '../../plan/task-source.js';
import { taskName, tasksOf } from '../../plan/tracking.js';
import type { PhaseContext } from '../../store/phase-state.js';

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
