import type { Git } from '../../host/git/git.js';
import { RalphError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { matchTasks } from '../../tasks/identity.js';
import { markTask } from '../../tasks/registry.js';
import type { Task } from '../../tasks/types.js';
import { mergeText } from '../git/merge.js';
import { planOf, tasksOf } from './tracking.js';

interface Plans {
  /** The runner's plan, the user's plan that it began from, and the user's plan now. */
  ours: string;
  base: string | null;
  theirs: string;
}

/** By the id in the user's plan, whether each task is done once both sides have had their say. */
function doneStatesOf(ours: Task[], base: Task[], theirs: Task[]): Map<string, boolean> {
  const [inOurs, inBase, kept] = [matchTasks(theirs, ours), matchTasks(theirs, base), matchTasks(base, ours)];
  const doneIn = (tasks: Task[], id: string | undefined): boolean => tasks.some((task) => task.id === id && task.done);
  const stateOf = ({ id, done }: Task): boolean => {
    const [now, before] = [inOurs.get(id), inBase.get(id)];
    // The user has ticked it, or opened it again.
    if (done !== doneIn(base, before)) return done;
    // An agent may take a task off the plan only once it is done.
    return now === undefined ? done || (before !== undefined && !kept.has(before)) : doneIn(ours, now);
  };
  return new Map(theirs.map((task) => [task.id, stateOf(task)]));
}

/** `text` with each task that the user's plan also has marked as `states` says. */
function withStates(file: string, text: string, theirs: Task[], states: Map<string, boolean>): string {
  const tasks = tasksOf(file, text);
  const matches = matchTasks(tasks, theirs);
  return tasks.reduce((current, { id, done }) => {
    const wanted = states.get(matches.get(id) ?? '') ?? done;
    return wanted === done ? current : markTask(file, current, id, wanted);
  }, text);
}

/** Whether a text reads as these tasks, in any order and with no new fault. */
function holdsJust(file: string, text: string, titles: string[], problems: number): boolean {
  try {
    const found = tasksOf(file, text).map(({ title }) => title);
    return found.sort().join('\n') === titles.toSorted().join('\n') && planOf(file, text).problems.length <= problems;
  } catch (error) {
    if (error instanceof RalphError) return false;
    throw error;
  }
}

/** One plan with the runner's progress and the user's edits. Where they cannot be joined, it is the user's with the ticks. */
export async function joinPlans(git: Git, file: string, plans: Plans): Promise<{ text: string; notes: string[] }> {
  const merged = await mergeText(git, plans);
  if (merged !== null) return { text: merged, notes: [] };

  const [ours, base, theirs] = [tasksOf(file, plans.ours), tasksOf(file, plans.base), tasksOf(file, plans.theirs)];
  const states = doneStatesOf(ours, base, theirs);
  const ticked = (text: string): string => withStates(file, text, theirs, states);
  const users = ticked(plans.theirs);
  const known = new Set([...matchTasks(theirs, ours).values(), ...matchTasks(base, ours).values()]);
  const added = ours.filter(({ id }) => !known.has(id));

  // With the same ticks on every side, what still conflicts is mostly tasks that both sides added at the end.
  const versions = { ours: ticked(plans.ours), base: plans.base && ticked(plans.base), theirs: users };
  const both = await mergeText(git, versions, { keepBoth: true });
  const titles = [...theirs, ...added].map(({ title }) => title);
  if (both !== null && theirs.length > 0 && holdsJust(file, both, titles, planOf(file, users).problems.length))
    return { text: both, notes: [] };

  const lost = added.flatMap(({ done, title }) => (done ? [] : `"${title}"`));
  const note = `Your ${file} replaced the branch's, which also had these open tasks: ${listSome(lost)}.`;
  return { text: users, notes: lost.length > 0 ? [note] : [] };
}
