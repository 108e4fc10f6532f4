// A checkout's tasks as they stand between runs: the plan in its folder, joined with the history.
import { RalphError, UsageError } from '../../loop/errors.js';
import { clip, listSome, oneLine } from '../../loop/format.js';
import type { Task } from '../../tasks/types.js';
import { addDecision, listDecisions, type TaskDecision, type TaskName } from '../store/decisions.js';
import { listSavedCandidates } from '../store/saved-candidates.js';
import { findRun } from '../store/run-record.js';
import { Run } from '../store/run.js';
import { readRunHistory, type RunSummary, type SetAside } from './run-history.js';
import { TITLE_CHARS } from './built-in-tasks.js';
import { unreleasedSetAside, savedWorkRef, taskHistory, type TaskHistory } from './task-history.js';
import { readTaskText } from './task-source.js';
import { tasksOf } from './tracking.js';
import { hasNamesake, isAbout, fingerprintOf } from './task-fingerprint.js';

export interface KnownTask extends TaskHistory {
  /** What a person types for it. */
  id: string;
  name: TaskName;
  /** Null for one that only the history has: it is on another branch, gone from the plan, or no task of a plan. */
  task: Task | null;
  matches: (name: TaskName) => boolean;
}

export interface ProjectTasks {
  loop: string;
  runs: RunSummary[];
  taskFile: string | null;
  /** Why the plan could not be read. */
  problem: string | null;
  tasks: KnownTask[];
}

const ID_WORDS = 5;

const idFromTitle = (title: string): string =>
  (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['task']).slice(0, ID_WORDS).join('-');

/** Titles are stored with their secrets hidden, so the plan's are treated alike before they are compared. */
function titleMaker(loop: string, runs: RunSummary[]): (title: string) => string {
  const last = runs.at(-1);
  const record = last && findRun({ loop, run: last.run });
  if (!record) return (title) => clip(oneLine(title), TITLE_CHARS);
  const run = new Run(record, record.phases[0] ?? 'build');
  return (title) => run.safe(title, TITLE_CHARS);
}

function byTitle<T extends { task: TaskName }>(items: T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) if (!groups.get(item.task.title)?.push(item)) groups.set(item.task.title, [item]);
  return groups;
}

function join(loop: string, runs: RunSummary[], planned: Task[]): KnownTask[] {
  const titleOf = titleMaker(loop, runs);
  const attempts = byTitle(runs.flatMap((run) => run.attempts));
  const setAsides = byTitle(runs.flatMap((run) => run.deadEnds));
  const decisions: TaskDecision[] = listDecisions(loop);
  const known = (id: string, name: TaskName, task: Task | null): KnownTask => {
    const own = { attempts: attempts.get(name.title) ?? [], deadEnds: setAsides.get(name.title) ?? [] };
    const matches = isAbout(name, task !== null && own.attempts.length > 0 && hasNamesake(task, planned));
    return { id, name, task, matches, ...taskHistory([own], decisions, matches) };
  };
  const listed = planned.map((task) =>
    known(task.id, { id: task.hasOwnId ? task.id : null, title: titleOf(task.title) }, task),
  );
  const [titles, ids] = [new Set(listed.map(({ name }) => name.title)), new Set(listed.map(({ id }) => id))];
  // Newest first, so that an id which two plans have used stands for the later task.
  const others = [...attempts].reverse().flatMap(([title, group]) => {
    if (titles.has(title)) return [];
    const name = { id: group.at(-1)?.task.id ?? null, title };
    const stem = name.id && !ids.has(name.id) ? name.id : idFromTitle(title);
    let id = stem;
    for (let number = 2; ids.has(id); number++) id = `${stem}-${number}`;
    ids.add(id);
    return known(id, name, null);
  });
  return [...listed, ...others];
}

/** By default the plan is the one that the last run built from. */
export function readProjectTasks(loop: string, dir: string, file?: string): ProjectTasks {
  const runs = readRunHistory(loop);
  const own = runs.filter(({ isErrand }) => !isErrand);
  const taskFile = file ?? own.findLast((run) => run.taskFile)?.taskFile ?? null;
  let [planned, problem]: [Task[], string | null] = [[], null];
  try {
    planned = tasksOf(taskFile, readTaskText(dir, taskFile));
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    problem = error.message;
  }
  return { loop, runs, taskFile, problem, tasks: join(loop, own, planned) };
}

/** For reading only: it also has the tasks that were worked on for issues and pull requests, which no plan here lists. */
export function withJobTasks(project: ProjectTasks): ProjectTasks {
  const { loop, runs, tasks } = project;
  return {
    ...project,
    tasks: [
      ...tasks,
      ...join(
        loop,
        runs.filter(({ isErrand }) => isErrand),
        [],
      ),
    ],
  };
}

/** The one of `tasks` that has this id, in any letter case. */
export const withId = <T extends { id: string }>(tasks: T[], given: string): T | undefined =>
  tasks.find(({ id }) => id === given) ?? tasks.find(({ id }) => id.toLowerCase() === given.toLowerCase());

export function unknownTask(given: string, ids: string[]): UsageError {
  const known = ids.length > 0 ? ` The ids are ${listSome(ids, 12)}.` : '';
  return new UsageError(`There is no task "${given}".${known}`);
}

/** By its id, by its whole title, or by the id that it was shown with while only the history had it. */
export function findTask({ tasks, problem }: ProjectTasks, given: string): KnownTask {
  const [onlyOne, other] = tasks.filter(
    ({ name, attempts }) => attempts.length > 0 && idFromTitle(name.title) === given,
  );
  const found =
    withId(tasks, given) ??
    tasks.find(({ name }) => name.title.toLowerCase() === given.toLowerCase()) ??
    (other ? undefined : onlyOne);
  if (found) return found;
  if (problem) throw new RalphError(problem);
  throw unknownTask(
    given,
    tasks.flatMap(({ id, task }) => (task ? id : [])),
  );
}

/** Null unless the task is still set aside. It is not once a person has finished it, reworded it or taken it off the plan. */
export function currentSetAside(known: KnownTask, { runs, problem }: ProjectTasks): SetAside | null {
  const { task, setAside } = known;
  if (task) return task.done ? null : unreleasedSetAside(known, fingerprintOf(task));
  if (!setAside || (setAside.isInCheckout && !problem)) return null;
  return runs.some(({ run, ending }) => run > setAside.run && ending?.outcome === 'complete')
    ? null
    : unreleasedSetAside(known, null);
}

/** The ref that a retry from the saved work starts from, and that accepting lands. */
export function savedRefOf(loop: string, known: KnownTask): string | null {
  const saved = listSavedCandidates(loop).findLast((each) => known.matches(each.task));
  return saved ? saved.ref : savedWorkRef(known);
}

export interface TaskAnswer {
  /** Names the answer, which is kept once however often it arrives. */
  id: string;
  task: string;
  text: string;
}

/** Keeps an answer with its task, for every later prompt. */
export function answerTask(loop: string, dir: string, { id, task, text }: TaskAnswer, by: string): KnownTask {
  const known = findTask(readProjectTasks(loop, dir), task);
  if (known.task?.done)
    throw new RalphError(`${known.id} is done. To have it built again, run \`ralph-client undo ${known.id}\` first.`);
  addDecision(loop, id, known.name, { kind: 'answer', text, question: known.attempts.at(-1)?.question ?? null }, by);
  return known;
}
