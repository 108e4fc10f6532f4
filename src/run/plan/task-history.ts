// One task across runs: what was tried, what a person decided, and whether it waits for one.
import type { TaskDecision, TaskName } from '../store/decisions.js';
import type { Attempt, SetAside, RunSummary } from './run-history.js';

export interface TaskHistory {
  attempts: Attempt[];
  decisions: TaskDecision[];
  /** The last time that a run set it aside, unless it has been finished since. */
  setAside: SetAside | null;
}

export function taskHistory(
  runs: Pick<RunSummary, 'attempts' | 'deadEnds'>[],
  decisions: TaskDecision[],
  matches: (name: TaskName) => boolean,
): TaskHistory {
  const attempts = runs.flatMap((run) => run.attempts.filter(({ task }) => matches(task)));
  const last = runs.flatMap(({ deadEnds }) => deadEnds).findLast(({ task }) => matches(task));
  const isFinished = last && attempts.some(({ verdict, run }) => verdict === 'done' && run >= last.run);
  return {
    attempts,
    decisions: decisions.filter(({ task }) => matches(task)),
    setAside: last && !isFinished ? last : null,
  };
}

/** Whether a person has given a task another chance since its last prompt. A `fingerprint` of null is not known. */
export function isReleased(
  since: Pick<SetAside, 'promptedAtMs' | 'wording'>,
  decisions: TaskDecision[],
  fingerprint: string | null,
): boolean {
  return (
    (fingerprint !== null && fingerprint !== since.wording) || decisions.some(({ atMs }) => atMs > since.promptedAtMs)
  );
}

/** Null once a person has answered, retried or reworded the task. */
export const unreleasedSetAside = (
  { setAside, decisions }: TaskHistory,
  fingerprint: string | null,
): SetAside | null => (setAside && !isReleased(setAside, decisions, fingerprint) ? setAside : null);

/** The attempts whose commits stand. */
export function landedAttempts({ attempts, decisions }: TaskHistory): Attempt[] {
  const undoneAtMs = decisions.findLast(({ choice }) => choice.kind === 'undo')?.atMs ?? 0;
  return attempts.filter(({ verdict, endedAtMs }) => ['done', 'progress'].includes(verdict) && endedAtMs > undoneAtMs);
}

/** Whether its last attempt finished it, and nobody has undone that or commented on it since. */
export function hasLanded({ attempts, decisions }: TaskHistory): boolean {
  const last = attempts.at(-1);
  const reopens = ({ choice }: TaskDecision): boolean =>
    choice.kind === 'undo' || (choice.kind === 'answer' && choice.isReview === true);
  return last?.verdict === 'done' && !decisions.some((each) => each.atMs > last.endedAtMs && reopens(each));
}

/** The ref with the task's newest work that did not land, unless the task has been finished since. */
export function savedWorkRef({ attempts, setAside }: TaskHistory): string | null {
  const last = attempts.findLast(({ ref, verdict }) => ref !== null || verdict === 'done');
  const isNewer =
    last && setAside && (last.run > setAside.run || (last.run === setAside.run && last.seq > setAside.seq));
  return (!isNewer && setAside?.ref) || (last?.ref ?? null);
}
