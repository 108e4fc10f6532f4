// Recognises a task across runs: by its title, and by a fingerprint that changes when the task is reworded.
import { shortHash } from '../../host/home.js';
import { oneLine } from '../../loop/format.js';
import type { Task } from '../../tasks/types.js';
import type { TaskName } from '../store/decisions.js';
import type { PhaseState } from '../store/phase-state.js';
import { tasksByKey } from './tracking.js';

export const fingerprintOf = ({ title, details, verify, model }: Task): string =>
  shortHash(oneLine([title, details, ...verify, model].join(' ')), 16);

/** For a built-in task, such as fixing the checks, the fingerprint changes when the branch or the plan does. */
export function fingerprintAt({ taskFile, tasks, checkedHead }: PhaseState, key: string): string {
  const task = tasksByKey(taskFile, tasks).get(key);
  return task ? fingerprintOf(task) : shortHash(`${checkedHead} ${tasks.text}`, 16);
}

/** Tells which records are about one task. Ids shift when a plan is renumbered, so they only tell namesakes apart. */
export function isAbout(task: TaskName, hasNamesake: boolean): (name: TaskName) => boolean {
  return ({ id, title }) => title === task.title && (!hasNamesake || id === null || id === task.id);
}

export const hasNamesake = (task: Task, all: Task[]): boolean =>
  all.some((other) => other !== task && other.title === task.title);
