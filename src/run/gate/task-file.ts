// Holds the agent's edits of the task file to the rules: it stays readable, and no open task slips away.
import { join, resolve } from 'node:path';
import { writePrivate, writeUserText } from '../../host/files.js';
import { RalphError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { markTask } from '../../tasks/registry.js';
import type { Task } from '../../tasks/types.js';
import { readTaskText } from '../project.js';
import type { TrackedTasks } from '../store/memory.js';
import { planOf, tasksByKey, track } from './tracking.js';

export interface TaskFileVerdict {
  /** The file as it should stand. */
  tasks: TrackedTasks;
  /** Why the agent's version was not kept. */
  fault: string | null;
}

const titles = (tasks: Task[]): string => listSome(tasks.map(({ title }) => `"${title}"`));

/** Judges a new text. Where it breaks a rule, the old text stands, with the tick of task `key` if that was made. */
export function judgeText(
  file: string,
  before: TrackedTasks,
  text: string | null,
  key: string,
  tag: string,
): TaskFileVerdict {
  if (text === before.text) return { tasks: before, fault: null };
  if (text === null) return { tasks: before, fault: 'it was deleted' };
  const [old, plan] = [planOf(file, before.text), planOf(file, text)];
  if (plan.reading === 'empty') return { tasks: before, fault: 'it was emptied' };
  if (old.reading === 'tasks' && plan.reading !== 'tasks' && !plan.finished) {
    return { tasks: before, fault: `its tasks could no longer be told apart. ${plan.problems[0] ?? ''}`.trim() };
  }
  const after = track(file, before, text, tag);
  const [was, now] = [tasksByKey(file, before), tasksByKey(file, after)];
  const lost = [...was].filter(([each, { done, hold }]) => {
    const current = now.get(each);
    return !done && hold !== 'optional' && (!current || (current.hold === 'optional' && !current.done));
  });
  const ticked = now.get(key)?.done ? now.get(key) : undefined;
  // Marking it again brings the rest of the task, such as a story's steps, into line with the agent's tick.
  const completed = ticked ? track(file, after, markTask(file, text, ticked.id, true), tag) : after;
  if (lost.length === 0) return { tasks: completed, fault: null };
  const own = was.get(key);
  const kept = own && ticked && before.text ? markTask(file, before.text, own.id, true) : before.text;
  const fault = `open tasks vanished or were made optional: ${titles(lost.map(([, task]) => task))}`;
  return { tasks: track(file, before, kept, tag), fault };
}

/** Judges the file in `dir`. A version that breaks a rule is saved in `saveDir`; `restore` then replaces it. */
export function judgeFile(
  { dir, file, saveDir }: { dir: string; file: string | null; saveDir: string },
  before: TrackedTasks,
  key: string,
  tag: string,
): TaskFileVerdict {
  if (file === null) return { tasks: before, fault: null };
  let text: string | null = null;
  let verdict: TaskFileVerdict;
  try {
    text = readTaskText(dir, file);
    verdict = judgeText(file, before, text, key, tag);
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    verdict = { tasks: before, fault: `it could not be read: ${error.message}` };
  }
  if (verdict.fault && text !== null) writePrivate(join(saveDir, 'refused-task-file'), text);
  return verdict;
}

export function writeTasks(dir: string, file: string | null, { text }: TrackedTasks): void {
  if (file !== null && text !== null) writeUserText(resolve(dir, file), text);
}

/** Tasks that are done in `after` and were not in `before`, by key. */
export function newlyDone(file: string | null, before: TrackedTasks, after: TrackedTasks): Map<string, Task> {
  if (after.text === before.text) return new Map();
  const was = tasksByKey(file, before);
  return new Map([...tasksByKey(file, after)].filter(([key, { done }]) => done && !was.get(key)?.done));
}

/** `after` with its new ticks taken back and its other edits kept. A free-form plan has no ticks we could find. */
export function reopened(file: string | null, before: TrackedTasks, after: TrackedTasks, tag: string): TrackedTasks {
  if (file === null || after.text === null || planOf(file, before.text).reading !== 'tasks') return before;
  const ticked = [...newlyDone(file, before, after).values()];
  const text = ticked.reduce((current, { id }) => markTask(file, current, id, false), after.text);
  const result = track(file, after, text, tag);
  const sound = planOf(file, text).reading === 'tasks' && newlyDone(file, before, result).size === 0;
  return sound ? result : before;
}
