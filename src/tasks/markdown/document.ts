import { ALL_WORDS, stateOfWord } from '../status.js';
import { type Headline, readHeadline } from './headline.js';
import { type Mark, statusField } from './marks.js';
import { type Block, type Outline, outlineOf } from './outline.js';
import { type Role, roleOf } from './roles.js';
import { readRow } from './tables.js';

const MEANING = `(${ALL_WORDS}|unchecked|checked)`;
const ONLY_A_STATUS = new RegExp(
  `^(?:=|(?:[-–—:] |means )?(?:tasks? (?:is )?)?${MEANING}(?: tasks?| items?)?(?:$|\\.$| ?[(/,|]| [-–—] ))`,
  'i',
);
const MENTIONS_STATUS = new RegExp(`\\b${MEANING}\\b`, 'i');

/** A Markdown file with what its lines mean, each worked out once and only when asked for. */
export class Document {
  readonly outline: Outline;
  /** The heading that names the whole file. */
  readonly title: Block | undefined;
  /** The items and headings that have a checkbox, apart from those in a legend. */
  readonly boxes: Set<Block>;
  /** Items that explain the marks. */
  readonly legend = new Set<Block>();
  private readonly headlines: (Headline | undefined)[];
  private readonly statuses: (Mark[] | undefined)[];
  private rowsById?: Map<string | null, Block>;
  private ticksByTask?: Map<Block, Block>;
  private readonly roles = new Map<Block, Role | null>();

  constructor(text: string) {
    this.outline = outlineOf(text);
    const { root, blocks, lines } = this.outline;
    this.headlines = new Array<Headline | undefined>(lines.length);
    this.statuses = new Array<Mark[] | undefined>(lines.length);
    const tops = root.children.filter((block) => block.kind === 'heading');
    this.title = tops.length === 1 && tops[0]?.depth === 1 ? tops[0] : undefined;
    for (const block of [root, ...blocks]) if (block.children.length > 0) this.findLegend(block);
    this.boxes = new Set(blocks.filter((block) => this.hasBox(block) && !this.legend.has(block)));
  }

  headline(block: Block): Headline {
    return (this.headlines[block.index] ??=
      block.kind === 'row' ? readRow(block).headline : readHeadline(block.text, block.start, block.kind === 'heading'));
  }

  role(block: Block): Role | null {
    if (block.kind === 'root' || block.children.length === 0 || this.hasBox(block)) {
      return block.kind === 'heading' && block.children.length === 0 ? roleOf(block.text) : null;
    }
    let role = this.roles.get(block);
    if (role === undefined) {
      role = this.headline(block).named ? null : roleOf(block.text);
      // A file called "Notes" or "Manual" is still a plan.
      if (block === this.title) role = role === 'todo' || role === 'tasks' ? 'tasks' : null;
      this.roles.set(block, role);
    }
    return role;
  }

  /** The role of the nearest block above this one that has one of `roles`. */
  within(block: Block, ...roles: Role[]): Role | undefined {
    for (let parent = block.parent; parent; parent = parent.parent) {
      const role = this.role(parent);
      if (role && roles.includes(role)) return role;
    }
    return undefined;
  }

  /** Whether it is an acceptance criterion. One that calls itself a task is a task under any heading. */
  isCriterion(block: Block): boolean {
    return this.within(block, 'criteria') !== undefined && !this.headline(block).named;
  }

  /** The marks in its status column, or in a "Status:" line directly under it. */
  status(block: Block): Mark[] {
    return (this.statuses[block.index] ??= block.kind === 'row' ? readRow(block).status : statusUnder(block));
  }

  /** The marks of the table row that has this heading's id, for plans that keep status apart from the details. */
  statusInTable(heading: Block): Mark[] {
    const { id } = this.headline(heading);
    if (id === null || heading.kind !== 'heading') return [];
    this.rowsById ??= new Map(
      this.outline.blocks
        .filter((row) => row.kind === 'row' && this.status(row).length > 0)
        .map((row) => [this.headline(row).id, row]),
    );
    const row = this.rowsById.get(id);
    return row ? this.status(row) : [];
  }

  /** For a task that a list such as "Completed" ticks by its id, the item that does so. That item is no task. */
  get repeatedTicks(): Map<Block, Block> {
    return (this.ticksByTask ??= this.findRepeatedTicks());
  }

  private findRepeatedTicks(): Map<Block, Block> {
    // A bare number may belong to any list.
    const idOf = (block: Block): string => /^.*\D.*$/.exec(this.headline(block).id ?? '')?.[0].toLowerCase() ?? '';
    const filed = [...this.boxes].filter((box) => box.kind === 'item' && idOf(box) && this.within(box, 'done'));
    if (filed.length === 0) return new Map();
    const ticks = new Map(filed.map((box) => [idOf(box), box]));
    const written = this.outline.blocks.filter((block) => block.kind === 'heading' || this.boxes.has(block));
    return new Map(
      written.flatMap((block) => {
        const tick = this.within(block, 'done') ? undefined : ticks.get(idOf(block));
        return tick && namesSameWork(this.headline(block), this.headline(tick)) ? [[block, tick] as const] : [];
      }),
    );
  }

  private hasBox(block: Block): boolean {
    return block.kind !== 'text' && block.text.includes('[') && this.headline(block).box !== null;
  }

  /** A legend is a run of items that each show a different mark and say what it means. Tasks may follow it directly. */
  private findLegend(parent: Block): void {
    const announced =
      parent.kind !== 'item' || /legend|key/i.test(parent.text) ? this.role(parent) === 'legend' : false;
    let run = new Map<string, Block>();
    const close = (): void => {
      for (const block of run.values()) {
        if (run.size > 1 || (announced && this.namesOwnMark(block))) this.legend.add(block);
      }
      run = new Map();
    };
    for (const block of parent.children) {
      if (block.kind !== 'item' && block.kind !== 'row') continue;
      const { box, marks, named } = this.headline(block);
      const mark = (box ?? marks[0])?.text ?? block.text;
      const explains =
        !named &&
        (this.namesOwnMark(block) || (announced && (MENTIONS_STATUS.test(block.text) || this.opensList(block))));
      if (explains && !run.has(mark)) run.set(mark, block);
      else if (run.size > 0 || announced) {
        close();
        if (announced) return;
      }
    }
    close();
  }

  /** "[x] Done" explains its mark. "[x] New" is a finished task called New. */
  private namesOwnMark(block: Block): boolean {
    const { box, title } = this.headline(block);
    const [found, word] = ONLY_A_STATUS.exec(title) ?? [];
    if (found === undefined || word === undefined || !box) return found !== undefined;
    return (box.state === 'done') === (stateOfWord(word) === 'done' || /^checked$/i.test(word));
  }

  /** Whether it stands in a short list, the first under its parent, in which no mark is used twice. */
  private opensList(block: Block): boolean {
    const items = block.parent?.children.slice(0, 12).filter(({ kind }) => kind === 'item') ?? [];
    const list = items.filter((item, position) => item.index === (items[0]?.index ?? 0) + position);
    const marks = list.map((item) => this.headline(item).box?.text ?? item.text);
    return list.length > 1 && list.includes(block) && new Set(marks).size === list.length;
  }
}

/** An earlier plan in the same file may have used the id for other work. */
function namesSameWork(task: Headline, tick: Headline): boolean {
  const wordsOf = ({ title }: Headline): string[] => title.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  const [asked, ticked] = [wordsOf(task), new Set(wordsOf(tick))];
  return (
    tick.title === tick.id || asked.filter((word) => ticked.has(word)).length * 2 > Math.min(asked.length, ticked.size)
  );
}

function statusUnder(block: Block): Mark[] {
  for (const child of block.children) {
    const marks = child.kind === 'heading' && child.children.length > 0 ? [] : statusField(child.text, child.start);
    if (marks.length > 0) return marks;
  }
  return [];
}
