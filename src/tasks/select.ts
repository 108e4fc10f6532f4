import { dependantsOf, describeCycle, findCycles } from './graph.js';
import type { Plan, Task } from './types.js';

export interface PlanSurvey {
  total: number;
  done: number;
  /** `total` minus `done`. */
  open: number;
  /** The length of `held`. */
  blocked: number;
  /** What the loop may take now, next task first. */
  ready: Task[];
  /** Required open tasks that the loop can never reach by itself. */
  held: { task: Task; why: string }[];
  /** Open tasks that are not optional. While there are any, `ready` or `held` has an entry. */
  required: number;
}

export interface SurveyOptions {
  /** Ids of tasks the loop gave up on, each with the reason. */
  setAside?: ReadonlyMap<string, string>;
  /** Keep in `ready` only tasks that may run at the same time. Running tasks are open, so they are listed too. */
  parallel?: boolean;
}

const HOLD_REASONS = { blocked: 'marked as blocked', manual: 'needs a person', optional: 'optional' };

export function survey(plan: Plan, { setAside, parallel = false }: SurveyOptions = {}): PlanSurvey {
  const open = plan.tasks.filter((task) => !task.done);
  const openIds = new Set(open.map((task) => task.id));
  const reasons = unreachable(open, setAside);
  const required = open.filter((task) => task.hold !== 'optional');
  const held = required.flatMap((task) => {
    const why = reasons.get(task);
    return why === undefined ? [] : [{ task, why }];
  });
  const reachable = open.filter((task) => !reasons.has(task));
  const ready = reachable.filter((task) => !task.dependsOn.some((id) => openIds.has(id)));
  return {
    total: plan.tasks.length,
    done: plan.tasks.length - open.length,
    open: open.length,
    blocked: held.length,
    ready: parallel ? together(plan, reachable, ready) : ready,
    held,
    required: required.length,
  };
}

function unreachable(open: Task[], setAside: SurveyOptions['setAside']): Map<Task, string> {
  const reasons = new Map<Task, string>();
  for (const cycle of findCycles(open)) {
    const why = `in a ${describeCycle(cycle)}`;
    for (const task of cycle) reasons.set(task, why);
  }
  for (const task of open) {
    const why = setAside?.get(task.id) ?? (task.hold && HOLD_REASONS[task.hold]);
    if (why !== null) reasons.set(task, why);
  }
  const dependants = dependantsOf(open);
  // A Map's iterator also visits entries added on the way, which makes this transitive.
  for (const [task] of reasons) {
    for (const dependant of dependants.get(task.id) ?? []) {
      if (!reasons.has(dependant)) reasons.set(dependant, `depends on ${task.id}${task.hold ? ` (${task.hold})` : ''}`);
    }
  }
  return reasons;
}

function together(plan: Plan, reachable: Task[], ready: Task[]): Task[] {
  const schedule = plan.schedule ?? (plan.tasks.some((task) => task.dependsOn.length) ? 'dependencies' : 'sections');
  const [head] = ready;
  if (!head || schedule === 'dependencies') return ready;
  // An earlier task waits for this one and will jump the queue, so nothing else may still be running by then.
  if (head !== reachable[0] && schedule === 'parallel-marks') return [head];

  const joins = (task: Task): boolean => task.section === head.section && (schedule === 'sections' || task.parallel);
  if (!joins(head)) return [head];
  const rest = reachable.slice(reachable.indexOf(head));
  const end = rest.findIndex((task) => !joins(task));
  const batch = new Set(end < 0 ? rest : rest.slice(0, end));
  return ready.filter((task) => batch.has(task));
}
