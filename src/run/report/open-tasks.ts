// The tasks that a run leaves for later.
import { survey } from '../../tasks/select.js';
import { describeUnseen } from '../phases/build/checkout-tasks.js';
import { TITLE_CHARS } from '../plan/built-in-tasks.js';
import { planOf, tasksByKey } from '../plan/tracking.js';
import { findLocation } from '../store/location.js';
import { findPhaseState, type PhaseContext } from '../store/phase-state.js';
import type { RunRecord } from '../store/run-record.js';
import { Run } from '../store/run.js';

export interface OpenTask {
  id: string | null;
  title: string;
  /** Why the loop could not take it. */
  why: string | null;
}

export function buildContextOf(record: RunRecord): PhaseContext | null {
  const [state, location] = [findPhaseState({ ...record, phase: 'build' }), findLocation(record)];
  return state && location && { run: new Run(record, 'build'), location, state };
}

/** The open tasks of the run's plan, but for those whose keys are in `started`. */
export function openTasksOf(record: RunRecord, started: Set<string>): OpenTask[] {
  const context = buildContextOf(record);
  if (!context) return [];
  const { run, state } = context;
  const tasks = [...tasksByKey(state.taskFile, state.tasks)];
  const setAside = new Map(
    tasks.flatMap(([key, { id }]) => (key in state.setAside ? [[id, 'set aside'] as const] : [])),
  );
  const { held } = survey(planOf(state.taskFile, state.tasks.text), { setAside });
  const reasons = new Map(held.map(({ task, why }) => [task.id, why]));
  return tasks.flatMap(([key, { id, hasOwnId, title, done, hold }]) =>
    done || started.has(key)
      ? []
      : { id: hasOwnId ? id : null, title: run.safe(title, TITLE_CHARS), why: reasons.get(id) ?? hold },
  );
}

/** What a person added to the plan in their checkout while the run worked in a worktree. */
export function describeAdded(record: RunRecord): string[] {
  const context = buildContextOf(record);
  return context ? describeUnseen(context, 10) : [];
}
