import { posix } from 'node:path';
import { markTask, parsePlan } from '../../src/tasks/registry.js';
import { survey } from '../../src/tasks/select.js';
import type { Plan, Task } from '../../src/tasks/types.js';

export const PLAN = 'PLAN.md';
export const PRD = 'prd.json';
export const SPECKIT = 'specs/001-loans/tasks.md';

export const lines = (...all: string[]): string => `${all.join('\n')}\n`;
export const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export const tasksOf = (plan: Plan): Task[] => plan.finished ?? plan.tasks;
const stateOf = (task: Task): string => (task.done ? 'done' : (task.hold ?? 'open'));

/** Each task as "state: title". */
export function sketch(text: string, file = PLAN): string[] {
  return tasksOf(parsePlan(file, text)).map((task) => `${stateOf(task)}: ${task.title}`);
}

export function dependencies(text: string, file = PLAN): Record<string, string[]> {
  return Object.fromEntries(parsePlan(file, text).tasks.map((task) => [task.id, task.dependsOn]));
}

export function isComplete(text: string, file = PLAN): boolean {
  const plan = parsePlan(file, text);
  return plan.reading === 'tasks' && survey(plan).required === 0;
}

/** Marks what is ready until nothing is, as the loop does. Each batch is the ids that were taken together. */
export function drive(start: string, file = PLAN, parallel = false): { batches: string[][]; text: string } {
  const batches: string[][] = [];
  let text = start;
  while (batches.length < 100) {
    const { ready } = survey(parsePlan(file, text), { parallel });
    const ids = ready.slice(0, parallel ? undefined : 1).map(({ id }) => id);
    if (ids.length === 0) break;
    batches.push(ids);
    for (const id of ids) text = markTask(file, text, id, true);
  }
  return { batches, text };
}

/** A project that holds just these files. */
export function projectOf(files: Record<string, string>) {
  const below = (folder: string) => {
    const start = posix.normalize(`${folder}/`).replace(/^\.\/$/, '');
    return Object.keys(files).flatMap((path) => (path.startsWith(start) ? path.slice(start.length) : []));
  };
  return {
    exists: (path: string) => posix.normalize(path) in files || below(path).length > 0,
    list: (folder: string) => [...new Set(below(folder).map((path) => path.split('/')[0]!))].sort(),
    read: (path: string) => files[posix.normalize(path)] ?? null,
  };
}
