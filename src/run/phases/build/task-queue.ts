import type { OpenQuestion, TaskQueue, TaskRef } from '../../../loop/facts.js';
import { commandLabel, plural } from '../../../loop/format.js';
import type { PlanSurvey } from '../../../tasks/select.js';
import type { Plan } from '../../../tasks/types.js';
import { orderForLanes } from '../../plan/lane-order.js';
import { withId } from '../../plan/project-tasks.js';
import { AUDIT, FREE_KEY, REPAIR, TITLE_CHARS } from '../../plan/built-in-tasks.js';
import { planOf, tasksByKey } from '../../plan/tracking.js';
import { limitsOf, usesLanes } from '../../store/budget.js';
import { isSetAsideByStrict, type PhaseContext } from '../../store/phase-state.js';
import type { Run } from '../../store/run.js';
import { HIDDEN_LABEL } from '../../verify/check-result.js';
import { EMPTY_QUEUE } from '../types.js';
import { isAuditDue, leavesOnlyManual } from './audit.js';
import { describeUnseen } from './checkout-tasks.js';
import { auditStands, freeTitle, blockedTasksOf, type Blocker } from './blocked-tasks.js';
import { chosenIds, surveyChosen } from './only.js';
import { whyUnverifiable } from './own-check.js';
import { withStartingPoints } from './starting-point.js';

/** More than the most worktrees there can be. */
const MOST_READY = 34;
const MOST_HELD = 9;

const QUESTION_CHARS = 600;

function questionsOf({ run, state }: PhaseContext, blockers: Map<string, Blocker>): OpenQuestion[] {
  const asking = [...blockers].flatMap(([key, { asked }]) => (asked ? { key, ...asked } : []));
  return asking
    .sort((a, b) => a.seq - b.seq)
    .slice(-MOST_HELD)
    .flatMap(({ key, seq, question }) => {
      const task = tasksByKey(state.taskFile, state.tasks).get(key);
      const title = state.setAside[key]?.title ?? '';
      return task?.done
        ? []
        : {
            seq,
            task: run.safe(task?.id ?? title),
            title,
            text: run.safe(question, QUESTION_CHARS),
            ...(isSetAsideByStrict(state, key) && { isStrict: true }),
          };
    });
}

/** A task's check is looked at when its turn comes, since an earlier task may bring the program that it needs. */
function surveyRunnable(run: Run, plan: Plan, setAside: Map<string, string>, parallel: boolean): PlanSurvey {
  const surveyed = surveyChosen(plan, chosenIds(run.settings()), { setAside, parallel });
  const faults = surveyed.ready.slice(0, MOST_READY).flatMap((task) => {
    const why = whyUnverifiable(run, task);
    return why ? [[task.id, why] as const] : [];
  });
  return faults.length > 0 ? surveyRunnable(run, plan, new Map([...setAside, ...faults]), parallel) : surveyed;
}

export function buildQueue(context: PhaseContext): TaskQueue {
  const { run, location, state } = context;
  const { taskFile, tasks, feedback, checks } = state;
  const [blockers, only] = [blockedTasksOf(context), chosenIds(run.settings())];
  const plan = planOf(taskFile, tasks.text);
  const listed = plan.reading === 'tasks';
  const keyOf = (id: string): string => tasks.keys[id] ?? id;
  const reasons = plan.tasks.flatMap(({ id }) => {
    const why = blockers.get(keyOf(id))?.why;
    return why === undefined ? [] : [[id, why] as const];
  });
  const hasLanes = listed && location.repo !== null && usesLanes(run);
  const lanes = hasLanes ? limitsOf(run).parallel : 1;
  const all = plan.finished ?? plan.tasks;
  const surveyed = surveyRunnable(run, { ...plan, tasks: all }, new Map(reasons), lanes > 1);

  // A task that was begun goes first, because its work is in the folder.
  const begun = (id: string): number => Number(keyOf(id) in feedback);
  const ordered = surveyed.ready.toSorted((a, b) => begun(b.id) - begun(a.id));
  const ready: TaskRef[] = (lanes > 1 ? orderForLanes(plan.tasks, ordered, ({ id }) => begun(id) > 0) : ordered)
    .slice(0, Math.min(MOST_READY, 2 * lanes + 18))
    .map(({ id, title }) => ({ key: keyOf(id), title: run.safe(title, TITLE_CHARS) }));
  const held = surveyed.held
    .slice(0, MOST_HELD)
    .map(({ task, why }) => `${run.safe(task.title, TITLE_CHARS)} (${run.safe(why)})`);
  if (surveyed.held.length > MOST_HELD) held.push(`and ${surveyed.held.length - MOST_HELD} more`);
  for (const id of only) if (!withId(all, id)) held.push(`${run.safe(id, TITLE_CHARS)} (the plan has no such task)`);

  function offer(task: TaskRef): void {
    const aside = blockers.get(task.key);
    if (aside) held.push(`${task.title} (${run.safe(aside.why)})`);
    else ready.push(task);
  }
  if (!listed && !state.finished && only.length === 0) offer({ key: FREE_KEY, title: freeTitle(context) });
  const failing = checks.flatMap(({ command, hidden, passing }) =>
    passing ? [] : hidden ? HIDDEN_LABEL : run.safe(commandLabel(command)),
  );
  const hasTasksReady = ready.length > 0;
  const isPlanDone = !hasTasksReady && held.length === 0;
  const isAllDone = isPlanDone && (only.length === 0 || surveyed.required === 0);
  const isBuilt = isAllDone || (!hasTasksReady && leavesOnlyManual(all));
  const isRepairDue = (failing.length > 0 || state.toRepair !== null) && !blockers.has(REPAIR.key);
  if (isPlanDone && isRepairDue && (isAllDone || failing.length === 0)) ready.push(REPAIR);
  if (isBuilt && failing.length === 0 && !isRepairDue && isAuditDue(context) && !auditStands(context)) offer(AUDIT);

  const { total, done, open, blocked } = surveyed;
  const left = open > 0 ? ` (${open} ${only.length > 0 ? 'left out by --only' : 'optional left'})` : '';
  const work = listed ? `${done} of ${plural(total, 'task')} done${left}` : 'The agent says the work is done';
  const proof = checks.length > 0 ? ', and the checks pass.' : '. No checks are known, so the work is unverified.';
  const achieved = [work + proof, ...(isPlanDone ? describeUnseen(context, 3) : [])].join(' ');
  const questions = questionsOf(context, blockers);
  const setAside = surveyed.held.filter(({ task }) => blockers.get(keyOf(task.id))?.isSetAside).length;
  return {
    ...EMPTY_QUEUE,
    tasks: { total, done, open, blocked },
    ...(setAside > 0 && { setAside }),
    ready: withStartingPoints(context, ready),
    concurrent: hasLanes && !isPlanDone && !isBuilt,
    held,
    failing,
    achieved,
    evidence: state.evidence,
    flags: state.flags,
    ...(questions.length > 0 && { questions }),
  };
}
