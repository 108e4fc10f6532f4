// Follows the tasks from one version of the task file to the next.
import { matchTasks } from '../../tasks/identity.js';
import { parsePlan } from '../../tasks/registry.js';
import type { Plan, Task } from '../../tasks/types.js';
import type { TrackedTasks } from '../store/memory.js';

const NO_PLAN: Plan = { format: 'none', reading: 'free-form', tasks: [], problems: [] };

/** Every step of an iteration asks about the same two versions. */
const parsed: { file: string; text: string; plan: Plan }[] = [];
const PLANS_KEPT = 4;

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
