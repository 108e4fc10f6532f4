import type { Edit } from '../edits.js';
import type { State } from '../status.js';
import type { Document } from './document.js';
import { type Mark, rewrite, stateOf } from './marks.js';
import { type Block, descendants } from './outline.js';

/** Where a task's status is written, by the order in which the places are believed. */
interface Places {
  /** Its own box, else its status field, else the marks around its title, else its row in a table. */
  own: Mark[];
  /** Marks that repeat `own` and are kept in step with it. */
  echoes: Mark[];
  /** Boxes under it that must all be ticked. */
  boxes: Mark[];
}

function placesOf(document: Document, block: Block): Places {
  const { box, marks } = document.headline(block);
  if (box && block.kind !== 'heading') return { own: [box], echoes: [], boxes: [] };
  const [own = [], ...rest] = [box ? [box] : [], document.status(block), marks].filter((place) => place.length > 0);
  // A stated status overrules acceptance criteria, which people often leave unticked, but never an open step.
  const boxes = descendants(block)
    .filter((inner) => document.boxes.has(inner) && (own.length === 0 || !document.isCriterion(inner)))
    .flatMap((inner) => document.headline(inner).box ?? []);
  const isSilent = own.length + boxes.length === 0;
  return { own: isSilent ? document.statusInTable(block) : own, echoes: rest.flat(), boxes };
}

function repeatedTickOf(document: Document, block: Block): Mark[] {
  const item = document.repeatedTicks.get(block);
  return [(item && document.headline(item).box) ?? []].flat();
}

export function stateOfTask(document: Document, block: Block): State {
  return stateOf(repeatedTickOf(document, block)) === 'done' ? 'done' : stateInPlace(document, block);
}

function stateInPlace(document: Document, block: Block): State {
  const { own, boxes } = placesOf(document, block);
  const state = stateOf(own);
  if (state !== undefined && state !== 'done') return state;
  if (boxes.some((box) => box.state !== 'done')) return 'open';
  return state === 'done' || boxes.length > 0 || isFiledAsDone(document, block) ? 'done' : 'open';
}

function isFiledAsDone(document: Document, block: Block): boolean {
  return document.within(block, 'done', 'todo', 'next', 'blocked') === 'done';
}

export function editsToMark(document: Document, block: Block, done: boolean): Edit[] {
  if ((stateOfTask(document, block) === 'done') === done) return [];
  const repeated = repeatedTickOf(document, block).flatMap((mark) => rewrite(mark, done));
  return [...repeated, ...editsInPlace(document, block, done)];
}

function editsInPlace(document: Document, block: Block, done: boolean): Edit[] {
  if ((stateInPlace(document, block) === 'done') === done) return [];
  const { own, echoes, boxes } = placesOf(document, block);
  const marks = [...own, ...echoes, ...(done || own.length === 0 ? boxes : [])];
  if (marks.length > 0) return marks.flatMap((mark) => rewrite(mark, done));
  const { end } = document.headline(block);
  return [{ start: end, end, text: done ? ' ✅' : ' ⬜' }];
}

export function describeMarking(document: Document, block: Block, file: string): string {
  const { own, boxes } = placesOf(document, block);
  const mark = own.find(({ kind }) => kind === 'word') ?? own[0];
  const where = `line ${block.index + 1} of ${file}`;
  const andBoxes = boxes.length > 0 ? ', and tick every box under it' : '';
  if (!mark && boxes.length > 0) return `Tick every box under the task on ${where}: change \`[ ]\` to \`[x]\`.`;
  if (!mark) return `Add \` ✅\` after the task's text on ${where}.`;
  const inTable = mark.start < block.start || mark.start >= (document.outline.lines[block.end]?.start ?? Infinity);
  if (mark.kind === 'box' && !inTable) {
    const nested = block.kind === 'item' && descendants(block).some((inner) => document.boxes.has(inner));
    return `Set the task's box to \`[x]\` (${where})${nested ? ', and tick each box under it that you finished' : andBoxes}.`;
  }
  const wanted = mark.kind === 'symbol' ? '✅' : mark.kind === 'box' ? '[x]' : 'Done';
  const change = mark.text.trim() && mark.state !== 'done' ? `from \`${mark.text.slice(0, 40)}\` to` : 'to';
  return `Set the status of the task on ${where}${inTable ? ', in its row of the status table,' : ''} ${change} \`${wanted}\`${andBoxes}.`;
}
