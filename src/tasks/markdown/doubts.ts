import { namesNothing } from '../references.js';
import type { Document } from './document.js';
import type { Selection } from './find-tasks.js';
import { stateOf } from './marks.js';
import { type Block, cellsOf, descendants, plain, TABLE_RULE } from './outline.js';
import { isGroupName, nameOf } from './roles.js';

const UNFINISHED =
  /^\W{0,4}(?:todo|remaining|still to do)\W{0,2}: ?\W{0,2}[a-z]|\bstill needs? to\b|\bnot yet (?:implemented|started|done)\b/i;
const ORDER =
  /^\W{0,4}(?:(?:we )?needs? to |(?:add|implement|fix|create|write|build|refactor|remove|replace|migrate|finish|wire) )/i;
const UNKNOWN_BOX = /^\[[^\]\d]{1,20}\] /;
const NAMES_TRACKED_WORK = /\b(?:tasks?|story|phase|wave|milestone|step) #?\d|\bT-?\d/i;
const DEFECTS = /^(?:(?:open )?bugs|open issues|missing)$/;
const ALL_CLEAR = /^\W{0,4}(?:none|nothing|no\b|n\/a|all\b|empty|everything)|: ?\W{0,3}(?:none|nothing)\b/i;
const NOT_PLANNED =
  /^\W{0,4}(?:$|tb[da]\W*$|todo\W*$|empty\W*$|none(?: yet)?\W*$|placeholder\b|no (?:tasks|plan)\b[^.]*\byet\b|not (?:yet planned|planned yet))|^\W{0,4}(?:\w+ ){0,4}(?:will be|to be) (?:generated|populated|filled|written)\b|^[_*]?(?:\[[^\]]*\]|<[^>]*>|\{\{.*\}\})[_*]?$/i;

/** The blocks that have one of these somewhere under them. */
function holdersOf(blocks: Block[]): Set<Block> {
  const holders = new Set<Block>();
  for (const block of blocks) for (let at = block.parent; at && !holders.has(at); at = at.parent) holders.add(at);
  return holders;
}

/** Sections that list work as their neighbours do, but in which no task was read. */
export function findDroppedSections(document: Document, { blocks, byBoxes }: Selection): Block[] {
  const [tasks, holders] = [new Set(blocks), holdersOf(blocks)];
  const isPhase = ({ text }: Block): boolean => isGroupName(text) && /\d/.test(text);
  const hasNoOpenWork = (section: Block): boolean => {
    const state = stateOf(document.status(section)) ?? stateOf(document.headline(section).marks);
    const role = document.role(section);
    return state === 'done' || state === 'optional' || (role !== null && role !== 'tasks' && role !== 'todo');
  };
  const search = (parent: Block): Block[] => {
    const sections = parent.children.filter(({ kind }) => kind === 'heading');
    const read = sections.filter(
      (section) => (tasks.has(section) || holders.has(section)) && document.role(section) !== 'criteria',
    );
    const [first = Infinity, last = -1] = [read[0]?.index, read.at(-1)?.index];
    const hasPhases = read.some(isPhase);
    return sections.flatMap((section) => {
      if (tasks.has(section) || hasNoOpenWork(section)) return [];
      if (holders.has(section)) return search(section);
      const items = descendants(section).filter(
        (block) => block.kind === 'item' && stateOf(document.headline(block).marks) === undefined,
      );
      if (hasPhases && isPhase(section)) return items.length > 0 ? section : [];
      const isAmongTasks = isPhase(parent) || (section.index > first && (section.index < last || !byBoxes));
      return isAmongTasks && items.some(({ text }) => ORDER.test(text)) ? section : [];
    });
  };
  return search(document.outline.root);
}

/** A line outside the tasks that looks like open work. With one, ticked tasks do not prove that the plan is done. */
export function findOpenWork(document: Document, { blocks, byBoxes }: Selection): Block | undefined {
  const tasks = new Set(blocks);
  const holders = holdersOf(blocks);
  const namesOf = (block: Block): string[] => {
    const { id, title } = document.headline(block);
    return [nameOf(id ?? ''), nameOf(title)].filter(Boolean);
  };
  const known = new Set([...tasks, ...holders].filter(({ kind }) => kind !== 'root').flatMap(namesOf));
  // A summary of tasks that are listed elsewhere is often out of date.
  const isKnown = (block: Block): boolean => namesOf(block).some((name) => known.has(name));
  // Where every task is labelled as one, by a box, a name or a status line, a plain bullet is a remark unless it gives an order.
  const labelled =
    byBoxes ||
    blocks.every(
      (block) =>
        document.headline(block).named ||
        (block.kind === 'heading' && !isGroupName(block.text) && document.status(block).length > 0),
    );
  const lists = new Set(blocks.filter(({ kind }) => kind === 'item').map(({ parent }) => parent));

  const tables = new Set(blocks.flatMap(({ header }) => header ?? []));

  const isUntrackedWork = (block: Block): boolean => {
    const { parent, kind, text } = block;
    if (kind === 'item' && lists.has(parent) && UNKNOWN_BOX.test(text)) return true;
    if (kind === 'row' && tables.has(block.header ?? '')) return cellsOf(text).filter((cell) => cell.text).length > 1;
    if (!parent || parent.kind === 'item' || NAMES_TRACKED_WORK.test(text)) return false;
    if (document.role(parent) !== 'next') return kind === 'item' && lists.has(parent) && ORDER.test(text);
    return ORDER.test(text) || (kind === 'item' && DEFECTS.test(nameOf(parent.text)));
  };

  const looksOpen = (block: Block): boolean => {
    if (document.boxes.has(block)) {
      return document.headline(block).box?.state !== 'done' && !(block.kind === 'row' && isKnown(block));
    }
    if (document.legend.has(block) || document.within(block, 'legend')) return false;
    const inAside = document.within(block, 'aside', 'criteria') !== undefined;
    if (block.kind === 'label' || (inAside && byBoxes) || ALL_CLEAR.test(block.text)) return false;
    const listed = document.within(block, 'todo', 'blocked', 'done');
    const isUnreadItem =
      listed !== undefined && listed !== 'done' && block.parent !== null && !holders.has(block.parent);
    if (block.kind === 'text') {
      if (block.text.startsWith('|') && TABLE_RULE.test(document.outline.lines[block.index + 1]?.text ?? ''))
        return false;
      return isUnreadItem || (listed !== 'done' && (UNFINISHED.test(block.text) || isUntrackedWork(block)));
    }
    if (isKnown(block)) return false;
    const state = stateOf(document.status(block)) ?? stateOf(document.headline(block).marks);
    if (state !== undefined) return state !== 'done' && state !== 'optional' && document.role(block) === null;
    if (isUnreadItem) return true;
    if (inAside || listed === 'done') return false;
    if (block.kind === 'heading') return isGroupName(block.text) && /\d/.test(block.text) && !document.role(block);
    if (isUntrackedWork(block)) return true;
    return !labelled && block.kind === 'item' && !namesNothing(block.text) && !holders.has(block.parent ?? block);
  };

  const search = (parent: Block): Block | undefined => {
    for (const block of parent.children) {
      if (tasks.has(block) || document.role(block) === 'optional') continue;
      if (!holders.has(block) && looksOpen(block)) return block;
      const found = search(block);
      if (found) return found;
    }
    return undefined;
  };
  return search(document.outline.root);
}

/** Whether the file has nothing but a skeleton: stock headings, comments and placeholders. */
export function isSkeleton(document: Document): boolean {
  const { blocks, lines } = document.outline;
  if (lines.some(({ kind, text }) => kind === 'code' && text.trim())) return false;
  return blocks.every((block, index) => {
    if (block.kind === 'heading' && (index === 0 || document.role(block) !== null)) return true;
    return (
      document.legend.has(block) ||
      document.role(block) === 'legend' ||
      NOT_PLANNED.test(plain(block.text).slice(0, 300))
    );
  });
}
