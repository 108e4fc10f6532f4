import { RalphError } from '../loop/errors.js';
import { ancestorsOf, doneStates, withParentsContext } from './families.js';
import { describeCycle, findCycles } from './graph.js';
import { assignIds } from './ids.js';
import { namesNothing, References } from './references.js';
import type { Task } from './types.js';

/** A dependency as the file words it. */
export interface Statement {
  text: string;
  /**
   * `depends`: a plain statement. `blocked`: "blocked by", a hold unless it names tasks.
   * `hint`: from a heading or loose prose, so it counts only as far as it names tasks. `id`: exactly one id.
   */
  kind: 'depends' | 'blocked' | 'hint' | 'id';
}

/** A task as a format reads it, before ids are made unique and dependencies are looked up. */
export interface Draft extends Omit<Task, 'id' | 'hasOwnId' | 'dependsOn' | 'parent'> {
  ownId: string | null;
  statements: Statement[];
  /** Its number in an ordered list. */
  number?: string;
  /** The index of the draft it is nested in. */
  parent?: number;
  /** Its parent can be done without it, whether or not it is done itself. */
  isExtra?: boolean;
  /** Its details without its subtasks, where `details` takes those in. */
  summary?: string;
}

interface Assembled {
  /** One for each draft, in the same order. */
  tasks: Task[];
  problems: string[];
  statesDependencies: boolean;
}

// Ranges and phases multiply: without a bound a small file could name billions of pairs.
const MAX_DEPENDENCIES = 2_000_000;
const ALL_EARLIER = /^(?:all|everything)(?: (?:of )?the)? (?:prior|previous|above|earlier|preceding)\b/i;

/** A subtask waits for its parent. With `subtasksFirst` a parent is only a heading, and waits for its subtasks. */
export function assemble(file: string, written: Draft[], subtasksFirst = false): Assembled {
  const drafts = subtasksFirst ? withParentsContext(written) : written;
  const states = doneStates(written);
  const ids = assignIds(drafts);
  const problems: string[] = [];
  const tasks = drafts.map((draft, index): Task => {
    const { ownId, title, details, line, hold, section, parallel, testsFirst, verify, model } = draft;
    const id = ids[index] ?? '';
    if (ownId !== null && id !== ownId)
      problems.push(`${draft.file ?? file}:${line}: ${ownId} is used twice; this one is ${id}`);
    return {
      id,
      hasOwnId: id === ownId,
      title,
      details,
      ...(draft.file !== undefined && { file: draft.file }),
      line,
      done: states[index] ?? false,
      hold: states[index] ? null : hold,
      dependsOn: [],
      ...(draft.parent !== undefined && { parent: ids[draft.parent] }),
      section,
      parallel,
      testsFirst,
      verify,
      model,
    };
  });
  const statesDependencies = link(file, drafts, tasks, problems, subtasksFirst);
  if (subtasksFirst) {
    waitForSubtasks(file, drafts, tasks);
    for (const [parent, nested] of nestedIn(drafts, tasks)) parent.subtasks = [...nested].map(({ id }) => id);
  }
  for (const cycle of findCycles(tasks.filter((task) => !task.done))) {
    problems.push(`${cycle[0]?.file ?? file}:${cycle[0]?.line}: ${describeCycle(cycle)}`);
  }
  return { tasks, problems, statesDependencies };
}

/** Fills in `dependsOn`, and answers whether any task states its dependencies, even as "none". */
function link(file: string, drafts: Draft[], tasks: Task[], problems: string[], subtasksFirst: boolean): boolean {
  const numbers = drafts.map((draft) => draft.number);
  const references = new References(tasks, numbers);
  const nested = nestedIn(drafts, tasks);
  let [stated, barrier, count] = [false, 0, 0];

  drafts.forEach(({ statements, parent }, index) => {
    const task = tasks[index];
    if (!task || (statements.length === 0 && parent === undefined)) return;
    const needs = new Set<Task>(parent === undefined || subtasksFirst ? [] : tasks.slice(parent, parent + 1));
    for (const { text, kind } of statements) {
      const found = kind === 'id' ? references.exactly(text) : references.resolve(text);
      if (kind !== 'id' && ALL_EARLIER.test(text)) {
        // The last task that said so already covers everything before it.
        found.tasks = tasks.slice(barrier, index).filter(({ hold }) => hold !== 'optional');
        barrier = index;
      }
      if (kind !== 'hint') stated ||= found.tasks.length > 0 || namesNothing(text);
      if (kind === 'blocked' && found.tasks.length === 0 && !namesNothing(text) && !task.done) task.hold ??= 'blocked';
      for (const name of kind === 'depends' || kind === 'id' ? found.unknown : []) {
        problems.push(`${file}:${task.line}: ${task.id} depends on ${name}, which is not in the plan`);
      }
      // A range or a heading that takes in the task itself means "the ones before it".
      const self = kind === 'hint' || found.tasks.length > 1 ? found.tasks.indexOf(task) : -1;
      for (const other of self < 0 ? found.tasks : found.tasks.filter(({ line }) => line < task.line)) {
        if (nested.get(task)?.has(other)) continue;
        const parts = nested.get(other);
        if (!(subtasksFirst && parts?.has(task))) needs.add(other);
        for (const part of parts?.has(task) ? [] : (parts ?? [])) if (part.hold !== 'optional') needs.add(part);
      }
      count += found.tasks.reduce((sum, other) => sum + 2 + (nested.get(other)?.size ?? 0), 0);
      if (count > MAX_DEPENDENCIES) throw tooManyDependencies(file, task);
    }
    task.dependsOn = [...needs].map(({ id }) => id);
  });
  return stated;
}

/** A subtask waits for all that its parents wait for, and a parent for its required subtasks. */
function waitForSubtasks(file: string, drafts: Draft[], tasks: Task[]): void {
  const stated = tasks.map((task) => task.dependsOn);
  const needs = stated.map((ids) => new Set(ids));
  let count = 0;
  tasks.forEach((task, index) => {
    const ancestors = ancestorsOf(drafts, index);
    if (task.hold !== 'optional') needs[ancestors[0] ?? -1]?.add(task.id);
    for (const id of ancestors.flatMap((at) => stated[at] ?? [])) if (id !== task.id) needs[index]?.add(id);
    if ((count += needs[index]?.size ?? 0) > MAX_DEPENDENCIES) throw tooManyDependencies(file, task);
  });
  tasks.forEach((task, index) => (task.dependsOn = [...(needs[index] ?? [])]));
}

function tooManyDependencies(file: string, { line }: Task): RalphError {
  return new RalphError(`${file}:${line}: the plan states too many dependencies; split it into smaller plans`);
}

/** For each task that has any, the tasks nested in it at any depth. */
function nestedIn(drafts: Draft[], tasks: Task[]): Map<Task, Set<Task>> {
  const nested = new Map<Task, Set<Task>>();
  tasks.forEach((task, index) => {
    for (const at of ancestorsOf(drafts, index)) {
      const ancestor = tasks[at];
      if (ancestor) nested.set(ancestor, (nested.get(ancestor) ?? new Set<Task>()).add(task));
    }
  });
  return nested;
}

export function noSuchTask(file: string, id: string): RalphError {
  return new RalphError(`${file} has no task ${id}; run "ralph-client tasks" to see the tasks it has`);
}
