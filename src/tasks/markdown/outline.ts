import { type Line, scanLines } from './lines.js';

/** One line of a document, with the lines that belong under it. */
export interface Block {
  /** A `label` is a line such as "**Criteria:**" that introduces a list. A `row` is a body row of a table. */
  kind: 'root' | 'heading' | 'label' | 'item' | 'row' | 'text';
  /** Without the indent and the heading or list marker, and with a space for each tab. */
  text: string;
  /** The offset of `text` in the file. */
  start: number;
  /** The index of its line, and of the line after all that belongs under it. */
  index: number;
  end: number;
  /** A heading's level, else the indent in columns. */
  depth: number;
  parent: Block | null;
  children: Block[];
  /** An item's number in an ordered list. */
  number: string | undefined;
  /** A row's header line. */
  header: string | undefined;
}

export interface Outline {
  root: Block;
  /** Every block but the root, in file order. */
  blocks: Block[];
  lines: Line[];
  unclosed: number[];
}

// Nothing real nests this deep, and the readers recurse.
const MAX_NESTING = 40;
const PREFIX = /^((?:[ \t]{0,3}>[ ]?){0,8})([ \t]*)(?:(#{1,6})\s+|(?:[-*+•–]|(\d{1,9})[.)])(\s+|(?=\[.?\])))?/;
const BARE_BOX = /^(?:\[[ xX✓~/]\]|[☐☑☒⬜✅]\uFE0F?)\s/u;
const RULE = /^[-*_=][-*_= \t]{2,}$/;
export const TABLE_RULE = /^(?=[^|]*\|)(?=[^-]*-)[|:\-\s]+$/;
const LABEL = /^(?:[^\w*]{0,4}\*\*[^*]{1,80}\*\*:?|.{1,80}:)$/;

/** Reads the structure line by line: a CommonMark parser takes seconds on a plan of a few thousand tasks. */
export function outlineOf(text: string): Outline {
  const { lines, unclosed } = scanLines(text);
  const root = { ...blockOf({ text: '', start: 0, kind: 'prose' }, -1), kind: 'root' as const, end: lines.length };
  const blocks: Block[] = [];
  const open: Block[] = [root];
  let header: string | undefined;

  lines.forEach((line, index) => {
    const trimmed = line.kind === 'prose' ? line.text.trim() : '';
    // A row added after a blank line still belongs to its table.
    const goesOn = lines[index - 1]?.text.trim() ? trimmed.includes('|') : trimmed.startsWith('|');
    if (!goesOn && line.text.trim() !== '') header = undefined;
    if (trimmed === '' || RULE.test(trimmed) || TABLE_RULE.test(trimmed)) return;
    const block = blockOf(line, index);
    const next = lines[index + 1]?.text ?? '';
    if (block.kind === 'text') {
      const opensTable = header === undefined || lines[index - 1]?.text.trim() === '';
      if (opensTable && trimmed.includes('|') && TABLE_RULE.test(next)) header = block.text;
      else if (header !== undefined) Object.assign(block, { kind: 'row', header });
      else if (isUnderlined(block, next, lines[index - 1])) {
        Object.assign(block, { kind: 'heading', depth: next.includes('=') ? 1 : 2 });
      } else if (LABEL.test(block.text) && !(block.depth > 0 && open.at(-1)?.kind === 'item')) block.kind = 'label';
    }
    for (let top = open.at(-1); top && (open.length > MAX_NESTING || !holds(top, block)); top = open.at(-1)) {
      top.end = index;
      open.pop();
    }
    block.parent = open.at(-1) ?? root;
    block.parent.children.push(block);
    blocks.push(block);
    if (block.kind !== 'text' && block.kind !== 'row') open.push(block);
  });
  for (const block of open) block.end = lines.length;
  return { root, blocks, lines, unclosed };
}

function blockOf(line: Line, index: number): Block {
  const [prefix = '', quote = '', indent = '', hashes, number, gap] = PREFIX.exec(line.text) ?? [];
  const text = line.text.slice(prefix.length).trimEnd().replaceAll('\t', ' ');
  const isHeading = hashes !== undefined && quote === '';
  return {
    kind: isHeading ? 'heading' : gap !== undefined || BARE_BOX.test(text) ? 'item' : 'text',
    text,
    start: line.start + prefix.length,
    index,
    end: index + 1,
    depth: isHeading ? hashes.length : indent.replaceAll('\t', '    ').length,
    parent: null,
    children: [],
    number,
    header: undefined,
  };
}

function isUnderlined(block: Block, next: string, previous: Line | undefined): boolean {
  return /^(?:={3,}|-{3,})\s*$/.test(next) && !previous?.text.trim() && !/^\*|^status\b|\.$/i.test(block.text);
}

function holds(parent: Block, block: Block): boolean {
  if (parent.kind === 'root') return true;
  if (block.kind === 'heading') return parent.kind === 'heading' && parent.depth < block.depth;
  if (parent.kind === 'heading') return true;
  if (parent.kind === 'label') return block.kind === 'item' || block.kind === 'row';
  // One stray space before a bullet does not nest it.
  return block.depth > parent.depth + (block.kind === 'item' ? 1 : 0);
}

/** Every block under this one, in file order. */
export function descendants(block: Block, into: Block[] = []): Block[] {
  for (const child of block.children) {
    into.push(child);
    descendants(child, into);
  }
  return into;
}

export interface Cell {
  text: string;
  start: number;
}

export function cellsOf(row: string, start = 0): Cell[] {
  const cells: Cell[] = [];
  let offset = start;
  for (const raw of row.split(/(?<!\\)\|/)) {
    const text = raw.trim();
    cells.push({ text, start: offset + (text ? raw.indexOf(text) : Math.min(1, raw.length)) });
    offset += raw.length + 1;
  }
  return cells.slice(row.startsWith('|') ? 1 : 0, row.endsWith('|') ? -1 : undefined);
}

/** Drops bold, strike-through and comments. Code spans stay as written, so a title can still be found in its line. */
export function plain(text: string): string {
  if (!/[*~<_]/.test(text)) return text.trim();
  return text
    .replace(/`[^`]*`|(?<![/*])\*\*(?![/*])|~~|<!--.{0,500}?-->/g, (found) => (found.startsWith('`') ? found : ''))
    .trim()
    .replace(/^([*_])([^*_]+)\1(?!\w)/, '$2');
}
