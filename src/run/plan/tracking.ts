// Follows the tasks from one version of the task file to the next.
import { clip } from '../../loop/format.js';
import { matchTasks } from '../../tasks/identity.js';
import { markTask, parsePlan } from '../../tasks/registry.js';
import type { Plan, Task } from '../../tasks/types.js';
import type { TrackedTasks } from '../store/phase-state.js';

const NO_PLAN: Plan = { format: 'none', reading: 'free-form', tasks: [], problems: [] };

/** Every step of an iteration asks about the same two versions. */
const parsed: { file: string; text: string; plan: Plan }[] = [];
const PLANS_KEPT = 6;
const DETAILS_CHARS = 20_000;

export function planOf(file: string | null, text: string | null): Plan {
  if (file === null || text === null) return NO_PLAN;
  const known = parsed.find((entry) => entry.file === file && entry.text === text);
  if (known) return known.plan;
  const plan = parsePlan(file, text);
  parsed.unshift({ file, text, plan });
  parsed.length = Math.min(parsed.length, PLANS_KEPT);
  return plan;
}

export function tasksOf(file: string | null, text: string | null): Task[] {
  const plan = planOf(file, text);
  return plan.finished ?? plan.tasks;
}

/** `tag` makes the keys of new tasks differ from all earlier ones. */
export function track(file: string | null, before: TrackedTasks, text: string | null, tag: string): TrackedTasks {
  if (text === before.text) return before;
  const tasks = tasksOf(file, text);
  const matches = [...matchTasks(tasksOf(file, before.text), tasks)];
  const known = new Map(matches.map(([oldId, newId]) => [newId, before.keys[oldId]]));
  return { text, keys: Object.fromEntries(tasks.map(({ id }, index) => [id, known.get(id) ?? `${tag}-${index + 1}`])) };
}

export function tasksByKey(file: string | null, tracked: TrackedTasks): Map<string, Task> {
  return new Map(tasksOf(file, tracked.text).map((task) => [tracked.keys[task.id] ?? task.id, task]));
}

export const taskName = ({ id, hasOwnId, title }: Task): string => (hasOwnId ? `${id}: ${title}` : title);

export const describeTask = (task: Task): string => `${taskName(task)}\n\n${clip(task.details, DETAILS_CHARS)}`.trim();

/** Tasks that are done in `after` and were not in `before`, by key. */
export function newlyDone(file: string | null, before: TrackedTasks, after: TrackedTasks): Map<string, Task> {
  if (after.text === before.text) return new Map();
  const was = tasksByKey(file, before);
  return new Map([...tasksByKey(file, after)].filter(([key, { done }]) => done && !was.get(key)?.done));
}

/** Marks those of the tasks that the plan still has. */
export function marked(file: string, tracked: TrackedTasks, keys: string[], done: boolean, tag: string): TrackedTasks {
  return keys.reduce((current, key) => {
    const task = tasksByKey(file, current).get(key);
    return task && current.text ? track(file, current, markTask(file, current.text, task.id, done), tag) : current;
  }, tracked);
}
