import { assemble, type Draft, noSuchTask } from '../assemble.js';
import { assignIds } from '../ids.js';
import { rankOf } from '../priority.js';
import type { Plan, Task, TaskFormat } from '../types.js';
import { isPlaceholder } from '../wording.js';
import { editAroundColours, withoutColours } from './colours.js';
import { Document } from './document.js';
import { isSkeleton } from './doubts.js';
import { draftsOf } from './drafts.js';
import type { Selection } from './find-tasks.js';
import type { Block } from './outline.js';
import { describeMarking, editsToMark } from './progress.js';

/** What sets one kind of Markdown task file apart from the others. */
export interface Dialect extends Pick<TaskFormat, 'name' | 'claims'> {
  findTasks(document: Document): Selection;
  /** A line that forbids calling the plan complete although all its tasks are done. */
  findOpenWork?(document: Document, selection: Selection): Block | undefined;
  /** Used unless every task states its dependencies. */
  schedule?: Plan['schedule'];
}

interface Reading {
  document: Document;
  selection: Selection;
  drafts: Draft[];
}

export function markdownFormat(dialect: Dialect): TaskFormat {
  const read = (text: string): Reading => {
    const document = new Document(withoutColours(text));
    const { blocks, byBoxes } = dialect.findTasks(document);
    const titled = blocks.filter((block) => document.headline(block).title !== '');
    return { document, selection: { blocks: titled, byBoxes }, drafts: draftsOf(document, titled) };
  };
  const locate = (file: string, text: string, id: string): [Document, Block] => {
    const { document, selection, drafts } = read(text);
    const block = selection.blocks[assignIds(drafts).indexOf(id)];
    if (!block) throw noSuchTask(file, id);
    return [document, block];
  };
  return {
    name: dialect.name,
    claims: (file, text) => dialect.claims(file, withoutColours(text)),
    parse: (file, text) => planOf(dialect, file, read(text)),
    mark: (file, text, id, done) => editAroundColours(text, editsToMark(...locate(file, text, id), done)),
    howToMark: (file, text, id) => describeMarking(...locate(file, text, id), file),
  };
}

function planOf(dialect: Dialect, file: string, { document, selection, drafts }: Reading): Plan {
  const format = dialect.name;
  const problems = document.outline.unclosed.map(
    (index) =>
      `${file}:${index + 1}: this code fence is never closed, so the lines after it are read as part of the plan`,
  );
  if (drafts.every((draft) => isPlaceholder(draft.title))) {
    if (drafts.length > 0 || isSkeleton(document)) return { format, reading: 'empty', tasks: [], problems };
    problems.push(`${file}:1: no list of tasks was recognised; write each task as "- [ ] title" to have it tracked`);
    return { format, reading: 'free-form', tasks: [], problems };
  }

  const assembled = assemble(file, drafts);
  const tasks = selection.blocks.every(({ kind }) => kind === 'row') ? byPriority(assembled.tasks) : assembled.tasks;
  const all = [...problems, ...assembled.problems];
  const finished = tasks.every((task) => task.done || task.hold === 'optional');
  const doubt = finished ? dialect.findOpenWork?.(document, selection) : undefined;
  if (doubt) {
    all.push(
      `${file}:${doubt.index + 1}: every task is done, but this line looks like open work; make it a task or remove it`,
    );
    return { format, reading: 'free-form', tasks: [], problems: all, finished: tasks };
  }
  const allState = drafts.every(({ statements }) => statements.some(({ kind }) => kind === 'depends'));
  const stated = assembled.statesDependencies ? 'dependencies' : 'sections';
  const schedule = allState ? stated : (dialect.schedule ?? stated);
  return { format, reading: 'tasks', tasks, problems: all, schedule };
}

/** A list is written in the order of the work. A table with a priority column often is not. */
function byPriority(tasks: Task[]): Task[] {
  const middle = 2;
  return tasks
    .map((task) => ({ task, rank: rankOf(/^priority: (.*)/im.exec(task.details)?.[1] ?? '') ?? middle }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ task }) => task);
}
