import { appendTasks } from '../markdown/append.js';
import type { Document } from '../markdown/document.js';
import type { Selection } from '../markdown/find-tasks.js';
import { markdownFormat } from '../markdown/format.js';
import type { Block } from '../markdown/outline.js';
import { roleOf } from '../markdown/roles.js';
import type { NewTask } from '../types.js';

const BOX = '^\\uFEFF?[ \\t\\u00A0]*(?:[-*+]|\\d+[.)])[ \\t\\u00A0]+\\[.?\\][ \\t\\u00A0]+';
const ANY_BOX = new RegExp(BOX, 'gm');
const NUMBERED_BOX = new RegExp(`${BOX}[*[]{0,3}((?:[A-Z]\\d{1,4}){0,3}T-?\\d+)`, 'gim');
const TAGGED_BOX = new RegExp(`${BOX}\\S{1,30}[ \\t\\u00A0]+\\[(?:P|US\\d+)\\]`, 'im');

function claims(file: string, text: string): boolean {
  const first = text.matchAll(NUMBERED_BOX).next().value;
  if (!first) return false;
  const padded = /\d{3}$/.test(first[1] ?? '');
  const named = /(?:^|[\\/])tasks\.md$/i.test(file) || /^\uFEFF?# (?:\w+ )?tasks\b/im.test(text);
  // Our own planner writes "(depends on: none)", and may pad its ids and name its phases as SpecKit does.
  const alike = padded && (named || /^#+\sphase\s\d/im.test(text)) && !/\(depends on: none\)/i.test(text);
  if (!alike && !TAGGED_BOX.test(text)) return false;
  // Boxes without ids are ignored here, which would hide most of a plan that has only a few ids.
  return (text.match(NUMBERED_BOX)?.length ?? 0) * 4 >= (text.match(ANY_BOX)?.length ?? 0);
}

/** An open box without an id in the very list of the tasks is more likely added work than a checkpoint. */
function findOpenWork(document: Document, { blocks }: Selection): Block | undefined {
  const tasks = new Set(blocks);
  const isAdded = (block: Block, position: number, siblings: Block[]): boolean => {
    const previous = siblings[position - 1];
    if (!previous || !tasks.has(previous) || tasks.has(block) || document.within(block, 'optional')) return false;
    const { box, title } = document.headline(block);
    return box?.state === 'open' && roleOf(title) !== 'criteria';
  };
  const parents = new Set(blocks.map(({ parent }) => parent));
  return [...parents].flatMap((parent) => parent?.children.find(isAdded) ?? [])[0];
}

function add(_file: string, text: string, tasks: NewTask[], heading: string): string {
  const numbers = [...text.matchAll(NUMBERED_BOX)].map(([, id = '']) => Number(/\d+$/.exec(id)?.[0]));
  const last = numbers.reduce((most, number) => Math.max(most, number), 0);
  const idOf = (index: number): string => `T${String(last + index + 1).padStart(3, '0')}`;
  return appendTasks(
    text,
    tasks.map((task, index) => ({ ...task, title: `${idOf(index)} ${task.title}` })),
    heading,
  );
}

/** SpecKit's tasks.md. Boxes without an id are checkpoints and exit criteria. */
export const speckit = markdownFormat({
  name: 'speckit',
  claims,
  add,
  findOpenWork,
  schedule: 'parallel-marks',
  findTasks: (document) => ({
    blocks: [...document.boxes].filter((block) => /\d/.test(document.headline(block).id ?? '')),
    byBoxes: true,
  }),
});
