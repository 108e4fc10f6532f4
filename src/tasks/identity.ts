import { similarPairs } from './similarity.js';
import type { Task } from './types.js';

type Key = (task: Task) => string | null;

const titleOf = (task: Task): string =>
  task.title
    .toLowerCase()
    .replace(/[\s`*_]+/g, ' ')
    .trim();

/**
 * Maps the id of each task in `before` to its id in `after`. A task with no entry has vanished.
 * Titles count for more than ids, which shift when a plan is renumbered.
 */
export function matchTasks(before: Task[], after: Task[]): Map<string, string> {
  const matches = new Map<string, string>();
  const taken = new Set<string>();
  const pair = (from: Task | undefined, to: Task | undefined): void => {
    if (!from || !to || matches.has(from.id) || taken.has(to.id)) return;
    matches.set(from.id, to.id);
    taken.add(to.id);
  };
  const left = (tasks: Task[]): Task[] => tasks.filter((task) => !matches.has(task.id));
  const free = (tasks: Task[]): Task[] => tasks.filter((task) => !taken.has(task.id));

  const namesakes = groupBy(after, titleOf);
  for (const [title, olds] of groupBy(before, titleOf)) {
    const news = namesakes.get(title) ?? [];
    if (olds.length === 1 && news.length === 1) {
      pair(olds[0], news[0]);
      continue;
    }
    for (const key of TELLING_APART) {
      const candidates = groupBy(free(news), key);
      for (const [value, group] of groupBy(left(olds), key)) {
        const others = candidates.get(value);
        if (others?.length === group.length) inOrder(group, others, pair);
      }
    }
    inOrder(left(olds), free(news), pair);
  }
  for (const [from, to] of similarPairs(left(before), free(after), before)) pair(from, to);
  return matches;
}

/** What tells tasks of one title apart, surest first. */
const TELLING_APART: Key[] = [
  (task) => (task.details ? `${task.section}\n${task.details}` : null),
  (task) => (task.hasOwnId ? `${task.section}\n${task.id}` : null),
  (task) => task.section,
  (task) => (task.hasOwnId ? task.id : null),
  (task) => task.details || null,
];

/** Pairs twins by position where that reopens none. Else they were moved, and the first ones are the finished ones. */
function inOrder(olds: Task[], news: Task[], pair: (from: Task | undefined, to: Task | undefined) => void): void {
  const inPlace =
    olds.length === news.length &&
    olds.every((task, index) => task.section === news[index]?.section && (!task.done || news[index].done));
  const arrange = (tasks: Task[]): Task[] =>
    inPlace ? tasks : tasks.toSorted((a, b) => Number(b.done) - Number(a.done));
  const targets = arrange(news);
  arrange(olds).forEach((task, index) => pair(task, targets[index]));
}

function groupBy(tasks: Task[], keyOf: Key): Map<string, Task[]> {
  const groups = new Map<string, Task[]>();
  for (const task of tasks) {
    const key = keyOf(task);
    if (key === null) continue;
    const group = groups.get(key);
    if (group) group.push(task);
    else groups.set(key, [task]);
  }
  return groups;
}
