import { assemble, type Draft, noSuchTask } from '../assemble.js';
import { marksToChange } from '../families.js';
import { assignIds } from '../ids.js';
import { appendTasks } from './append.js';
import { rankOf } from '../priority.js';
import type { Plan, Task, TaskFormat } from '../types.js';
import { isPlaceholder } from '../read-title.js';
import { editAroundColours, withoutColours } from './colours.js';
import { Document } from './document.js';
import { isSkeleton } from './doubts.js';
import { draftsOf } from './drafts.js';
import type { Selection } from './find-tasks.js';
import type { Block } from './outline.js';
import { describeMarking, editsToMark } from './progress.js';

/** What sets one kind of Markdown task file apart from the others. */
interface Dialect extends Pick<TaskFormat, 'name' | 'claims' | 'find' | 'add'> {
  findTasks(document: Document): Selection;
  /** A line that forbids calling the plan complete although all its tasks are done. */
  findOpenWork?(document: Document, selection: Selection): Block | undefined;
  /** Headings over work that is not read as tasks. */
  findDroppedSections?(document: Document, selection: Selection): Block[];
  /** Whether a task with subtasks is only their heading. */
  subtasksFirst?: boolean;
  /** Whether its tool wants every box ticked, also one that is called optional. */
  hasNoOptionalTasks?: boolean;
  /** Used unless every task states its dependencies. */
  schedule?: Plan['schedule'];
}

interface Reading {
  document: Document;
  selection: Selection;
  drafts: Draft[];
}

const asRequired = (draft: Draft): Draft => ({
  ...draft,
  hold: draft.hold === 'optional' ? null : draft.hold,
  isExtra: false,
});

export function markdownFormat(dialect: Dialect): TaskFormat {
  const read = (text: string): Reading => {
    const document = new Document(withoutColours(text));
    const { blocks, byBoxes } = dialect.findTasks(document);
    const titled = blocks.filter((block) => document.headline(block).title !== '');
    const drafts = draftsOf(document, titled);
    return {
      document,
      selection: { blocks: titled, byBoxes },
      drafts: dialect.hasNoOptionalTasks ? drafts.map(asRequired) : drafts,
    };
  };
  const locate = (file: string, text: string, id: string): Reading & { index: number; block: Block } => {
    const reading = read(text);
    const index = assignIds(reading.drafts).indexOf(id);
    const block = reading.selection.blocks[index];
    if (!block) throw noSuchTask(file, id);
    return { ...reading, index, block };
  };
  return {
    name: dialect.name,
    find: dialect.find,
    claims: (file, text) => dialect.claims(file, withoutColours(text)),
    parse: (file, text) => planOf(dialect, file, read(text)),
    mark(file, text, id, done) {
      const { document, selection, drafts, index } = locate(file, text, id);
      const indexes = dialect.subtasksFirst ? marksToChange(drafts, index, done) : [index];
      const edits = indexes
        .flatMap((at) => selection.blocks[at] ?? [])
        .flatMap((block) => editsToMark(document, block, done));
      // A heading's marks take in the boxes under it.
      return editAroundColours(text, [...new Map(edits.map((edit) => [edit.start, edit])).values()]);
    },
    add: dialect.add ?? ((_file, text, tasks, heading) => appendTasks(text, tasks, heading)),
    howToMark(file, text, id) {
      const { document, block } = locate(file, text, id);
      return describeMarking(document, block, file);
    },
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

  const assembled = assemble(file, drafts, dialect.subtasksFirst);
  const tasks = selection.blocks.every(({ kind }) => kind === 'row') ? byPriority(assembled.tasks) : assembled.tasks;
  const dropped = dialect.findDroppedSections?.(document, selection) ?? [];
  const unread = dropped.map(
    ({ index }) => `${file}:${index + 1}: nothing in this section is read as a task; write its work as "- [ ] title"`,
  );
  const all = [...problems, ...assembled.problems, ...unread];
  const finished = tasks.every((task) => task.done || task.hold === 'optional');
  const doubt = finished ? (dialect.findOpenWork?.(document, selection) ?? dropped[0]) : undefined;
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
    .map(({ task, rank }) => (rank === middle ? task : { ...task, priority: rank - middle }));
}
