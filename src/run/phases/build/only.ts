// `--only`: a run that builds some of the plan's tasks.
import type { Settings } from '../../../settings/table.js';
import { survey, type PlanSurvey, type SurveyOptions } from '../../../tasks/select.js';
import type { Plan, Task } from '../../../tasks/types.js';
import { withId } from '../../plan/project-tasks.js';

export const splitIds = (words: string[]): string[] => words.flatMap((word) => word.split(/[\s,]+/)).filter(Boolean);

/** Whether every id that `words` name is among those that `others` do. */
export function isAmong(words: string[], others: string[]): boolean {
  const all = splitIds(others).map((id) => ({ id }));
  return splitIds(words).every((id) => withId(all, id));
}

export const chosenIds = (settings: Settings): string[] => [...new Set(splitIds(settings.only))];

/** The ids of the tasks that are named, and of all that are nested in one. */
export function withSubtasks(tasks: Task[], ids: string[]): Set<string> {
  const chosen = new Set(ids.flatMap((id) => withId(tasks, id)?.id ?? []));
  // A Set's iterator also visits what is added on the way.
  for (const parent of chosen) for (const task of tasks) if (task.parent === parent) chosen.add(task.id);
  return chosen;
}

/** As `survey`, with only the chosen tasks ready or held. One that is chosen by name is not optional. */
export function surveyChosen(plan: Plan, ids: string[], options: SurveyOptions): PlanSurvey {
  if (ids.length === 0) return survey(plan, options);
  const [named, chosen] = [new Set(ids.map((id) => withId(plan.tasks, id)?.id)), withSubtasks(plan.tasks, ids)];
  const tasks = plan.tasks.map((task) =>
    named.has(task.id) && task.hold === 'optional' ? { ...task, hold: null } : task,
  );
  const leftOut = tasks.flatMap(({ id }) => (chosen.has(id) ? [] : [[id, 'left out'] as const]));
  const surveyed = survey(
    { ...plan, tasks },
    { ...options, setAside: new Map([...(options.setAside ?? []), ...leftOut]) },
  );
  const held = surveyed.held.filter(({ task }) => chosen.has(task.id));
  return { ...surveyed, held, blocked: held.length };
}
