import type { Draft, Statement } from '../assemble.js';
import { namesNothing } from '../references.js';
import { holdOf } from '../status.js';
import type { Task } from '../types.js';
import { asksForFailingTests, holdInTitle, isTestsFirst } from '../read-title.js';
import type { Document } from './document.js';
import { modelIn, verifyIn } from './fields.js';
import { stateOf } from './marks.js';
import { type Block, plain } from './outline.js';
import { stateOfTask } from './progress.js';
import { isGroupName } from './roles.js';
import { statementsInField, statementsInTitle, statementsOf, unwrapped } from './statements.js';
import { readRow } from './tables.js';

/** What a task takes from the headings and items above it. */
interface Setting {
  section: string;
  hold: Task['hold'];
  statements: Statement[];
  testsFirst: boolean;
  parent: number | undefined;
}

const TAGS = /^(?:\[(?:P|US ?\d+[a-z]?)\]\s*)+/i;
const HOLD_NOTE = /^[^\w`]{0,6}(?:(blocked)|manual(?: step)?|needs human|hitl)[*_]{0,2}(?:$|(?::| [-–—] )(.*))/i;

/** Reads the chosen blocks, which are in file order, as tasks. */
export function draftsOf(document: Document, blocks: Block[]): Draft[] {
  const positions = new Map(blocks.map((block, index) => [block, index]));
  const drafts: Draft[] = [];
  const settings = new Map<Block, Setting>();

  const settingUnder = (block: Block | null): Setting => {
    if (!block) return { section: '', hold: null, statements: [], testsFirst: false, parent: undefined };
    let setting = settings.get(block);
    if (!setting) {
      const outer = settingUnder(block.parent);
      const parent = positions.get(block);
      const isOptional = parent !== undefined && drafts[parent]?.hold === 'optional';
      setting =
        parent === undefined
          ? enter(document, block, outer)
          : { ...outer, parent, hold: isOptional ? 'optional' : outer.hold };
      settings.set(block, setting);
    }
    return setting;
  };
  for (const block of blocks) drafts.push(draftOf(document, block, settingUnder(block.parent), positions));
  return drafts;
}

function enter(document: Document, block: Block, outer: Setting): Setting {
  if (block.kind === 'root' || block === document.title) return outer;
  const role = document.role(block);
  const name = plain(block.text);
  const isSection = block.kind === 'heading' || isGroupName(name);
  const stated = isSection ? statementsInTitle(name).statements : [];
  const notes = [name, ...block.children.filter(({ kind }) => kind === 'text').map(({ text }) => plain(text))];
  const blocked = stateOf(document.status(block)) === 'blocked' ? 'blocked' : null;
  return {
    section: isSection ? (outer.section ? `${outer.section} > ${name}` : name) : outer.section,
    hold: role === 'blocked' || role === 'manual' || role === 'optional' ? role : (outer.hold ?? blocked),
    statements: [...outer.statements, ...stated.map(({ text }): Statement => ({ text, kind: 'hint' }))],
    testsFirst: /\btests?\b/i.test(name) && notes.some(asksForFailingTests),
    parent: outer.parent,
  };
}

function draftOf(document: Document, block: Block, setting: Setting, tasks: Map<Block, number>): Draft {
  const headline = document.headline(block);
  const tags = TAGS.exec(headline.title)?.[0] ?? '';
  const written = headline.title.slice(tags.length) || headline.title;
  const { title } = statementsInTitle(written);
  const fields = block.kind === 'row' ? readRow(block).fields.map(([name, value]) => `${name}: ${value}`) : [];
  const notes = notesUnder(block, tasks);
  const statements = [
    ...statementsOf(written, block, notes, setting.statements),
    ...fields.flatMap((field) => statementsInField(field)),
  ];
  const labelled = [...notes, ...fields.map((text) => ({ text }))];
  const state = stateOfTask(document, block);
  const details = block.kind === 'row' ? fields.join('\n') : detailsOf(document, block);
  const hold = state === 'done' ? null : (holdOf(state) ?? ownHold(document, block, title, notes) ?? setting.hold);
  return {
    ownId: headline.id,
    title,
    details,
    line: block.index + 1,
    done: state === 'done',
    // "Blocked" on a task that names what it waits for would outlast the wait.
    hold: hold === 'blocked' && statements.some(waitsForTask) ? null : hold,
    section: setting.section,
    parallel: /(?:^|[ \]])\[P\](?:$|[ [])/i.test(headline.title),
    testsFirst: isTestsFirst(unwrapped(title, block), details.split('\n'), setting.testsFirst),
    verify: verifyIn(labelled, document.outline.lines),
    model: modelIn(labelled),
    statements,
    number: block.number,
    parent: setting.parent,
    isExtra: headline.starred,
    summary: notes.map(({ text }) => text).join('\n'),
  };
}

function waitsForTask({ kind, text }: Statement): boolean {
  return kind === 'blocked' && !namesNothing(text);
}

/** The blocks under a task that are not tasks themselves, nor under one. */
function notesUnder(block: Block, tasks: Map<Block, number>, into: Block[] = []): Block[] {
  for (const child of block.children) {
    if (tasks.has(child)) continue;
    into.push(child);
    notesUnder(child, tasks, into);
  }
  return into;
}

function ownHold(document: Document, block: Block, title: string, notes: Block[]): Task['hold'] {
  const { box, marks, starred } = document.headline(block);
  if (starred || (box && marks.some(({ kind }) => kind === 'strike'))) return 'optional';
  const hold = holdOf(stateOf(marks)) ?? holdOf(stateOf(document.status(block))) ?? holdInTitle(title);
  if (hold) return hold;
  for (const note of notes) {
    const [found, blocked, reason] = HOLD_NOTE.exec(note.text) ?? [];
    if (found === undefined || note.parent !== block) continue;
    const answer = plain(reason ?? 'yes');
    if ((namesNothing(answer) || /^false\b/i.test(answer)) && answer.length < 8) continue;
    // A "Manual: open the page" bullet tells how to test the task, unless it only says "yes".
    if (blocked) return 'blocked';
    if (!/manual/i.test(found) || /^(?:yes|true)\b/i.test(plain(reason ?? ''))) return 'manual';
  }
  return null;
}

function detailsOf(document: Document, block: Block): string {
  if (block.end === block.index + 1) return '';
  const lines = document.outline.lines.slice(block.index + 1, block.end).map(({ text }) => text.trimEnd());
  while (lines.length > 0 && /^[-*_]*$/.test(lines.at(-1) ?? '')) lines.pop();
  const indent = lines.reduce((least, line) => (line ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return lines
    .map((line) => line.slice(indent))
    .join('\n')
    .trim();
}
