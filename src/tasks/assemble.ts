import { RalphError } from '../loop/errors.js';
import { describeCycle, findCycles } from './graph.js';
import { assignIds } from './ids.js';
import { namesNothing, References } from './references.js';
import type { Task } from './types.js';

/** A dependency as the file words it. */
export interface Statement {
  text: string;
  /**
   * `depends`: a plain statement. `blocked`: "blocked by", a hold unless it names tasks.
   * `hint`: from a heading or loose prose, so it counts only as far as it names tasks.
   */
  kind: 'depends' | 'blocked' | 'hint';
}

/** A task as a format reads it, before ids are made unique and dependencies are looked up. */
export interface Draft extends Omit<Task, 'id' | 'hasOwnId' | 'dependsOn'> {
  ownId: string | null;
  statements: Statement[];
  /** Its number in an ordered list. */
  number?: string;
  /** The index of the draft it is nested in. */
  parent?: number;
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

export function assemble(file: string, drafts: Draft[]): Assembled {
  const ids = assignIds(drafts);
  const problems: string[] = [];
  const tasks = drafts.map((draft, index): Task => {
    const { ownId, title, details, line, done, hold, section, parallel, testsFirst } = draft;
    const id = ids[index] ?? '';
    if (ownId !== null && id !== ownId) problems.push(`${file}:${line}: ${ownId} is used twice; this one is ${id}`);
    return {
      id,
      hasOwnId: id === ownId,
      title,
      details,
      line,
      done,
      hold,
      dependsOn: [],
      section,
      parallel,
      testsFirst,
    };
  });
  const statesDependencies = link(file, drafts, tasks, problems);
  for (const cycle of findCycles(tasks.filter((task) => !task.done))) {
    problems.push(`${file}:${cycle[0]?.line}: ${describeCycle(cycle)}`);
  }
  return { tasks, problems, statesDependencies };
}

/** Fills in `dependsOn`, and answers whether any task states its dependencies, even as "none". */
function link(file: string, drafts: Draft[], tasks: Task[], problems: string[]): boolean {
  const numbers = drafts.map((draft) => draft.number);
  const references = new References(tasks, numbers);
  const nested = nestedIn(drafts, tasks);
  let [stated, barrier, count] = [false, 0, 0];

  drafts.forEach(({ statements, parent }, index) => {
    const task = tasks[index];
    if (!task || (statements.length === 0 && parent === undefined)) return;
    const needs = new Set<Task>(parent === undefined ? [] : tasks.slice(parent, parent + 1));
    for (const { text, kind } of statements) {
      const found = references.resolve(text);
      if (ALL_EARLIER.test(text)) {
        // The last task that said so already covers everything before it.
        found.tasks = tasks.slice(barrier, index).filter(({ hold }) => hold !== 'optional');
        barrier = index;
      }
      if (kind !== 'hint') stated ||= found.tasks.length > 0 || namesNothing(text);
      if (kind === 'blocked' && found.tasks.length === 0 && !namesNothing(text) && !task.done) task.hold ??= 'blocked';
      for (const name of kind === 'depends' ? found.unknown : []) {
        problems.push(`${file}:${task.line}: ${task.id} depends on ${name}, which is not in the plan`);
      }
      // A range or a heading that takes in the task itself means "the ones before it".
      const self = kind === 'hint' || found.tasks.length > 1 ? found.tasks.indexOf(task) : -1;
      for (const other of self < 0 ? found.tasks : found.tasks.filter(({ line }) => line < task.line)) {
        if (nested.get(task)?.has(other)) continue;
        needs.add(other);
        const parts = nested.get(other);
        for (const part of parts?.has(task) ? [] : (parts ?? [])) if (part.hold !== 'optional') needs.add(part);
      }
      count += found.tasks.length + needs.size;
      if (count > MAX_DEPENDENCIES) {
        throw new RalphError(
          `${file}:${task.line}: the plan states too many dependencies; split it into smaller plans`,
        );
      }
    }
    task.dependsOn = [...needs].map(({ id }) => id);
  });
  return stated;
}

/** For each task that has any, the tasks nested in it at any depth. */
function nestedIn(drafts: Draft[], tasks: Task[]): Map<Task, Set<Task>> {
  const nested = new Map<Task, Set<Task>>();
  tasks.forEach((task, index) => {
    for (let at = drafts[index]?.parent; at !== undefined; at = drafts[at]?.parent) {
      const ancestor = tasks[at];
      if (ancestor) nested.set(ancestor, (nested.get(ancestor) ?? new Set<Task>()).add(task));
    }
  });
  return nested;
}

export function noSuchTask(file: string, id: string): RalphError {
  return new RalphError(`${file} has no task ${id}; run "ralph-client tasks" to see the tasks it has`);
}
