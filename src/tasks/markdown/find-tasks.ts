import { namesNothing } from '../references.js';
import type { Document } from './document.js';
import { type Block, descendants } from './outline.js';
import { isGroupName, type Role } from './roles.js';

export interface Selection {
  /** In file order. */
  blocks: Block[];
  /** Whether checkboxes are the tasks, rather than the criteria of tasks. */
  byBoxes: boolean;
}

const FIELD = /^\W{0,2}(?:status|state|priority|effort|files?|total|depend\w+(?: on)?|goal|notes?|specs?)\W{0,2}:/i;

/** Decides which lines of a plan are its tasks. */
export function findTasks(document: Document): Selection {
  const ticks = new Set(document.repeatedTicks.values());
  const boxes = [...document.boxes].filter((box) => !ticks.has(box));
  if (boxes.every((box) => document.isCriterion(box))) {
    const blocks = withoutSummaries(document, new Finder(document, false).find());
    if (blocks.length > 0 || boxes.length === 0) return { blocks, byBoxes: false };
  }
  return { blocks: withoutSummaries(document, new Finder(document, true).find()), byBoxes: true };
}

/** For tools to which every box is a task, whatever heading it stands under. */
export function findBoxes(document: Document): Selection {
  return document.boxes.size > 0 ? { blocks: [...document.boxes], byBoxes: true } : findTasks(document);
}

/** Drops table rows and ticks that only sum up tasks which are written out elsewhere. */
function withoutSummaries(document: Document, found: Block[]): Block[] {
  const ticks = new Set(found.map((block) => document.repeatedTicks.get(block)));
  const blocks = found.filter((block) => !ticks.has(block));
  const written = blocks.filter(({ kind }) => kind !== 'row');
  if (written.length === 0 || written.length === blocks.length) return blocks;
  const ids = new Set(written.flatMap((block) => document.headline(block).id ?? []));
  // A bare number may belong to any list.
  const repeats = (id: string | null): boolean => id !== null && /\D/.test(id) && ids.has(id);
  return blocks.filter(
    (block) => block.kind !== 'row' || !(repeats(document.headline(block).id) || document.within(block, 'aside')),
  );
}

class Finder {
  private readonly taskHeadings: Set<Block>;
  private listRoles: Role[];

  constructor(
    private readonly document: Document,
    private readonly byBoxes: boolean,
  ) {
    this.taskHeadings = findTaskHeadings(document);
    this.listRoles = byBoxes ? ['todo'] : ['todo', 'tasks', 'done', 'blocked', 'manual'];
  }

  find(): Block[] {
    const { document } = this;
    const found = this.visit(document.outline.root);
    if (!found.every((block) => document.within(block, 'done')) || found.length === 0) return found;
    // When all else is history, "Next steps" is the plan and not a closing remark.
    this.listRoles = [...this.listRoles, 'next'];
    return this.visit(document.outline.root);
  }

  private visit(section: Block): Block[] {
    const { document } = this;
    if (this.taskHeadings.has(section)) return [section];
    const role = document.role(section);
    const isAside = role === 'aside' || role === 'criteria' || role === 'legend' || role === 'next';
    if (isAside && !this.listRoles.includes(role)) return this.inAside(section);

    const members = this.members(section);
    const found = section.children.flatMap((child) => {
      if (!members.has(child)) return child.children.length > 0 || child.kind === 'heading' ? this.visit(child) : [];
      return child.children.length > 0 ? [child, ...this.boxesIn(child)] : [child];
    });
    if (section.kind === 'heading' && this.standsAlone(section, found)) return [section];
    if (found.length > 0 && this.byBoxes) return found;
    if (!role || !this.listRoles.includes(role) || section.kind === 'item' || this.describesTask(section)) return found;
    const holders = new Set(found.map((block) => block.parent));
    const bullets = section.children.filter((child) => this.isBullet(child) && !holders.has(child));
    return [...new Set([...found, ...bullets])].sort((a, b) => a.index - b.index);
  }

  /** Only what is beyond doubt a task counts in notes and summaries. */
  private inAside(section: Block): Block[] {
    return section.children.flatMap((child) => {
      if (this.taskHeadings.has(child)) return [child];
      return [...(this.byBoxes && this.document.boxes.has(child) ? [child] : []), ...this.inAside(child)];
    });
  }

  private boxesIn(block: Block): Block[] {
    return this.byBoxes ? descendants(block).filter((inner) => this.document.boxes.has(inner)) : [];
  }

  /** The items and rows directly under a block that are tasks by their own marks, or by their neighbours'. */
  private members(section: Block): Set<Block> {
    const { document } = this;
    const boxed = section.children.filter((child) => document.boxes.has(child));
    if (this.byBoxes && (boxed.length === 0 || boxed.length === section.children.length)) return new Set(boxed);

    const items = section.children.filter((child) => this.isBullet(child));
    const marked = items.filter((item) => document.headline(item).marks.length + document.status(item).length > 0);
    if (this.byBoxes) return new Set([...boxed, ...marked]);
    const rows = section.children.filter(
      (row) =>
        row.kind === 'row' &&
        !document.legend.has(row) &&
        document.status(row).length + document.headline(row).marks.length > 0,
    );
    const named = items.filter((item) => document.headline(item).named);
    if (named.length > 0) return new Set([...rows, ...named, ...marked]);
    // In a list where some items say "done", the silent ones are the open work.
    return new Set([...rows, ...(marked.length > 0 ? items : [])]);
  }

  private isBullet(block: Block): boolean {
    if (block.kind !== 'item' || this.document.legend.has(block) || FIELD.test(block.text)) return false;
    const { title } = this.document.headline(block);
    return !(namesNothing(title.replace(/^\(/, '')) && title.length < 40) && this.document.role(block) === null;
  }

  /** A "Steps:" label under a heading that is itself a task. */
  private describesTask({ kind, parent }: Block): boolean {
    return kind === 'label' && parent?.kind === 'heading' && this.standsAlone(parent, []);
  }

  /** Whether a heading with no tasks under it is a task itself. */
  private standsAlone(heading: Block, found: Block[]): boolean {
    const { document } = this;
    if (found.length > 0 || heading === document.title || document.role(heading) !== null) return false;
    const listed = heading.parent ? document.role(heading.parent) : null;
    if (this.byBoxes) return heading.children.length > 0 && listed !== null && this.listRoles.includes(listed);
    if (listed !== null && this.listRoles.includes(listed)) return true;
    const { id, marks } = document.headline(heading);
    return id !== null || marks.length > 0 || document.status(heading).length > 0;
  }
}

/** Headings that are tasks whatever stands under them. The boxes they hold are their criteria. */
function findTaskHeadings(document: Document): Set<Block> {
  const sure: Block[] = [];
  const byStatus: Block[] = [];
  const holders = new Set<Block | null>();
  const headings = document.outline.blocks.filter((block) => block.kind === 'heading' && block !== document.title);
  for (const heading of headings.toReversed()) {
    if (holders.has(heading) || isGroupName(heading.text) || document.role(heading) !== null) {
      if (holders.has(heading)) holders.add(heading.parent);
      continue;
    }
    const { id, named, box } = document.headline(heading);
    const boxes = descendants(heading).filter((block) => document.boxes.has(block));
    const steps = boxes.filter((block) => !document.isCriterion(block));
    const hasStatus = document.status(heading).length > 0;
    const ownsSteps = !steps.some((step) => /^(?!step)./i.test(document.headline(step).id ?? ''));
    const isNamed = named || box !== null || (hasStatus && /^[A-Z]+-\d/.test(id ?? ''));
    const hasSubtasks = heading.children.some((child) => child.kind === 'heading' && document.headline(child).id);
    if (isNamed ? ownsSteps : boxes.length > 0 && steps.length === 0 && !hasSubtasks) sure.push(heading);
    else if (hasStatus && boxes.length === 0 && !hasSubtasks) byStatus.push(heading);
    else continue;
    holders.add(heading.parent);
  }
  // Among many checkboxes, a heading with only a status line is more likely a report than a task.
  const counted = sure.length > 0 || byStatus.length >= document.boxes.size ? byStatus : [];
  const tasks = new Set([...sure, ...counted.filter((heading) => !document.within(heading, 'aside'))]);
  const parents = new Set([...tasks].map((heading) => heading.parent));
  for (const heading of headings) {
    const isPeer = parents.has(heading.parent) && !holders.has(heading) && !isGroupName(heading.text);
    if (!isPeer || document.headline(heading).id === null || document.role(heading) !== null) continue;
    if (!descendants(heading).some((block) => document.boxes.has(block))) tasks.add(heading);
  }
  return tasks;
}
