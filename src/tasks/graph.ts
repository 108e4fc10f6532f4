import type { Task } from './types.js';

/** The tasks left when those that can be finished one after another are taken away. Other ids count as done. */
function entangled(tasks: Task[]): Map<string, Task> {
  const left = new Map(tasks.map((task) => [task.id, task]));
  const dependants = dependantsOf(tasks);
  const waitsFor = new Map(tasks.map((task) => [task, task.dependsOn.filter((id) => left.has(id)).length]));
  const free = tasks.filter((task) => waitsFor.get(task) === 0);
  for (const task of free) {
    left.delete(task.id);
    for (const dependant of dependants.get(task.id) ?? []) {
      const count = (waitsFor.get(dependant) ?? 0) - 1;
      waitsFor.set(dependant, count);
      if (count === 0) free.push(dependant);
    }
  }
  return left;
}

export function dependantsOf(tasks: Task[]): Map<string, Task[]> {
  const dependants = new Map<string, Task[]>();
  for (const task of tasks) {
    for (const id of task.dependsOn) {
      const list = dependants.get(id);
      if (list) list.push(task);
      else dependants.set(id, [task]);
    }
  }
  return dependants;
}

/** Enough cycles that every task caught by one is in, or depends on, a listed cycle. */
export function findCycles(tasks: Task[]): Task[][] {
  const left = entangled(tasks.filter((task) => task.dependsOn.length > 0));
  const seen = new Set<Task>();
  const cycles: Task[][] = [];
  for (const first of left.values()) {
    const path: Task[] = [];
    let task: Task | undefined = first;
    while (task && !seen.has(task)) {
      seen.add(task);
      path.push(task);
      task = left.get(task.dependsOn.find((id) => left.has(id)) ?? '');
    }
    const start = task ? path.indexOf(task) : -1;
    if (start >= 0) cycles.push(path.slice(start));
  }
  return cycles;
}

export function describeCycle(cycle: Task[]): string {
  const ids = cycle.slice(0, 8).map((task) => task.id);
  return `dependency cycle: ${[...ids, ...(cycle.length > ids.length ? ['…'] : []), ids[0]].join(' → ')}`;
}
