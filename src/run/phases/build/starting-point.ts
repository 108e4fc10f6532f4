// Where a task's next attempt starts: from its saved candidate, unless a person's retry or two equal failures rule that out.
import type { TaskRef } from '../../../loop/facts.js';
import type { Task } from '../../../tasks/types.js';
import { askedBy } from '../../plan/judge-edit.js';
import type { TaskHistory } from '../../plan/task-history.js';
import { tasksByKey } from '../../plan/tracking.js';
import { BLANK_CANDIDATE, NO_PLAN_EDIT, type CandidateRecord } from '../../store/candidates.js';
import { listDecisions, type TaskDecision } from '../../store/decisions.js';
import { attemptsAt, type PhaseContext, type PhaseState } from '../../store/phase-state.js';
import { findSavedCandidate, listSavedCandidates, needsNoCall } from '../../store/saved-candidates.js';
import { historyOf } from './blocked-tasks.js';

export interface Resumed {
  ref: string | null;
  record: CandidateRecord;
}

export type StartingPoint =
  /** The work is finished, and needs no call. */
  | ({ kind: 'land' } & Resumed)
  | { kind: 'continue'; ref: string | null }
  /** `isStuck`: its agent keeps failing in the same way, so even work that is still in the folder goes. */
  | { kind: 'afresh'; isStuck: boolean };

export const AFRESH: StartingPoint = { kind: 'afresh', isStuck: false };

/** An agent that fails the same way so often is stuck on its own approach. */
export const EQUAL_FAILURES = 2;

/** An earlier release saved only a ref, which the decision names. */
function fromDecision(task: Task | null, { choice, atMs }: TaskDecision, { attempts }: TaskHistory): StartingPoint {
  if (choice.kind !== 'retry' || attempts.some(({ endedAtMs }) => endedAtMs > atMs)) return AFRESH;
  if (!choice.accept) return { kind: 'continue', ref: choice.ref };
  const planEdit = { ...NO_PLAN_EDIT, ticked: true };
  const asked = task ? [askedBy(task)] : [];
  return {
    kind: 'land',
    ref: choice.ref,
    record: { ...BLANK_CANDIDATE, task, asked, planEdit, claimed: true, isAccepted: true },
  };
}

export function startingPointOf(context: PhaseContext, { key, title }: TaskRef): StartingPoint {
  const { run, state } = context;
  const saved = findSavedCandidate(run.ref.loop, key);
  const task = tasksByKey(state.taskFile, state.tasks).get(key) ?? null;
  const history = historyOf(context, key, title);
  const last = history.decisions.at(-1);
  if (!saved) return last ? fromDecision(task, last, history) : AFRESH;

  const { ref } = saved;
  const record = { ...saved.record, task: saved.record.task ?? task };
  const choice = last && last.atMs > saved.savedAtMs ? last.choice : null;
  const isSameTask = !task || asksTheSame(state, record, task);
  if (choice?.kind === 'retry' && choice.accept && choice.ref === ref && record.claimed && isSameTask)
    return { kind: 'land', ref, record: { ...record, isAccepted: true } };
  if (choice?.kind === 'answer' || (choice?.kind === 'retry' && choice.ref)) return { kind: 'continue', ref };
  if (saved.state === 'set-aside' || (saved.state === 'held' && choice?.kind === 'retry')) return AFRESH;
  if (needsNoCall(saved) && isSameTask) return { kind: 'land', ref, record };
  return attemptsAt(state, key).repeats >= EQUAL_FAILURES
    ? { kind: 'afresh', isStuck: true }
    : { kind: 'continue', ref };
}

/** Whether the task still asks what it did when the work was made. Notes that other tasks' agents added do not count. */
export function asksTheSame({ annotated }: PhaseState, { asked }: Pick<CandidateRecord, 'asked'>, task: Task): boolean {
  const versions = [askedBy(task)];
  for (const version of versions) {
    const earlier = annotated[version];
    if (earlier && !versions.includes(earlier)) versions.push(earlier);
  }
  // An earlier release did not note it.
  return asked.length === 0 || versions.some((version) => asked.includes(version));
}

/** The tasks, each with whether it needs a call. Few have been tried before, so only those are looked into. */
export function withStartingPoints(context: PhaseContext, tasks: TaskRef[]): TaskRef[] {
  const { loop } = context.run.ref;
  const keys = new Set(listSavedCandidates(loop).map(({ key }) => key));
  const titles = new Set(listDecisions(loop).map(({ task }) => task.title));
  return tasks.map((task) => {
    const start = keys.has(task.key) || titles.has(task.title) ? startingPointOf(context, task) : AFRESH;
    return start.kind === 'land'
      ? { ...task, hasKeptCall: true, ...(start.record.isAccepted && { isAccepted: true }) }
      : task;
  });
}
