// The values that describe a call's task, for the prompt's placeholders and the agent's environment.
import type { Assignment } from '../../loop/facts.js';
import { oneLine } from '../../loop/format.js';
import type { PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';

export function placeholdersOf(
  { state }: PhaseContext,
  task: { id: string; title: string },
  { iteration }: Pick<Assignment, 'iteration'>,
): Record<string, string> {
  return {
    TASK_ID: task.id,
    TASK_TITLE: oneLine(task.title).slice(0, 2000),
    TASK_FILE: state.taskFile ?? '',
    ITERATION: String(iteration),
  };
}

export function callVariablesOf(
  { phase }: Run,
  placeholders: Record<string, string>,
  role: string,
): Record<string, string> {
  const values = Object.entries({ ...placeholders, PHASE: phase, ROLE: role });
  return Object.fromEntries(values.map(([name, value]) => [`RALPH_${name}`, value]));
}
