// A run's plan, with where each task stands.
import { survey } from '../../tasks/select.js';
import { blockedTasksOf } from '../phases/build/blocked-tasks.js';
import { TITLE_CHARS } from '../plan/built-in-tasks.js';
import { planOf, tasksByKey } from '../plan/tracking.js';
import type { RunRecord } from '../store/run-record.js';
import { buildContextOf } from './open-tasks.js';

export interface BoardTask {
  key: string;
  id: string;
  hasOwnId: boolean;
  title: string;
  /** `waiting` is for the tasks that it depends on, and `blocked` for a person. */
  state: 'working' | 'ready' | 'waiting' | 'set-aside' | 'blocked' | 'done';
  why: string | null;
  dependsOn: string[];
}

/** `working` blockers the keys of the tasks that an iteration has now. */
export function boardOf(record: RunRecord, working: string[], hasEnded: boolean): BoardTask[] {
  const context = buildContextOf(record);
  if (!context) return [];
  const { run, state } = context;
  const [tasks, blockers] = [[...tasksByKey(state.taskFile, state.tasks)], blockedTasksOf(context)];
  // A later decision frees a task for later runs, and changes nothing about how this one ended.
  for (const [key, { why }] of hasEnded ? Object.entries(state.setAside) : [])
    blockers.set(key, { why, isSetAside: true });
  const setAside = new Map(
    tasks.flatMap(([key, { id }]) => (blockers.has(key) ? [[id, blockers.get(key)?.why ?? ''] as const] : [])),
  );
  const { held, ready } = survey(planOf(state.taskFile, state.tasks.text), { setAside });
  const [reasons, readyIds] = [
    new Map(held.map(({ task, why }) => [task.id, why])),
    new Set(ready.map(({ id }) => id)),
  ];
  return tasks.map(([key, { id, hasOwnId, title, done, hold, dependsOn }]) => {
    const why = done ? null : (reasons.get(id) ?? hold);
    const open = setAside.has(id) ? 'set-aside' : why ? 'blocked' : readyIds.has(id) ? 'ready' : 'waiting';
    const column = working.includes(key) ? 'working' : done ? 'done' : open;
    return { key, id, hasOwnId, title: run.safe(title, TITLE_CHARS), state: column, why, dependsOn };
  });
}
