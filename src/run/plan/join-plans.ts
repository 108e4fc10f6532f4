import type { Git } from '../../host/git/git.js';
import { mergeText } from '../../host/git/merge-text.js';
import { listSome } from '../../loop/format.js';
import { matchTasks } from '../../tasks/identity.js';
import { markTask } from '../../tasks/registry.js';
import type { Task } from '../../tasks/types.js';
import { tasksOf } from './tracking.js';

interface Plans {
  /** The branch's plan, the user's plan that it began from, and the user's plan now. */
  ours: string;
  base: string | null;
  theirs: string;
}

/** One plan with the branch's progress and the user's edits. Where lines conflict, it is the user's with the ticks. */
export async function joinPlans(
  git: Git,
  scratchDir: string,
  file: string,
  plans: Plans,
): Promise<{ text: string; notes: string[] }> {
  const merged = await mergeText(git, scratchDir, plans);
  if (merged !== null) return { text: merged, notes: [] };

  const [ours, base, theirs] = [tasksOf(file, plans.ours), tasksOf(file, plans.base), tasksOf(file, plans.theirs)];
  const [inOurs, inBase, kept] = [matchTasks(theirs, ours), matchTasks(theirs, base), matchTasks(base, ours)];
  const doneIn = (tasks: Task[], id: string | undefined): boolean => tasks.some((task) => task.id === id && task.done);
  const isDone = (id: string): boolean => {
    const [now, before] = [inOurs.get(id), inBase.get(id)];
    // The user has opened it again.
    if (doneIn(base, before)) return false;
    // The gate lets a task leave the plan only once it is done.
    return now === undefined ? before !== undefined && !kept.has(before) : doneIn(ours, now);
  };
  const ticks = theirs.filter(({ id, done }) => !done && isDone(id));
  const text = ticks.reduce((current, { id }) => markTask(file, current, id, true), plans.theirs);

  const known = new Set([...inOurs.values(), ...kept.values()]);
  const added = ours.flatMap(({ id, done, title }) => (done || known.has(id) ? [] : `"${title}"`));
  const note = `Your ${file} replaced the branch's, which also had these open tasks: ${listSome(added)}.`;
  return { text, notes: added.length > 0 ? [note] : [] };
}
