import { slugOf } from './ids.js';
import type { Task } from './types.js';

interface Resolved {
  tasks: Task[];
  /** Names that look like ids but belong to no task. */
  unknown: string[];
}

const NOTHING = /^(?:none|nothing|no\b|n\/a|[-–—]$|$)/i;
const GROUP = /\b(phase|wave|milestone|stage|sprint) (\d+(?:\.\d+)*|[a-z]\b)/gi;
const WORD = /[\p{L}\p{N}]+(?:[._-][\p{L}\p{N}]+)*|\.{2,3}|[–…]| - /gu;
const RANGE_WORD = /^(?:through|thru|to|\.{2,3}|[–…]| - )$/i;
/** A task of another repository or plan: "lib#T7", "acme/lib#12", "../lib T1", "docs/other.md T1" or an address. */
const FOREIGN =
  /https?:\/\/\S+|(?<!\S)(?!(?:task|step|story)#)(?=[./]{0,9}[a-z])[\w./-]{1,200}#[\w.-]+|(?<!\S)(?:(?:\.\.|~)\/\S{1,200}|\S{1,200}\.(?:md|json))[ :]{1,3}(?:task )?[a-z]{0,8}-?\d[\w.-]*/gi;
const ID_SHAPE = /^(?:[a-z]{1,8}-?)?\d[\w.-]*$/i;

export function namesNothing(statement: string): boolean {
  return NOTHING.test(statement.trim());
}

/** "Task 3", "#3" and "3" are one name, and so are "T003" and "t3". */
function keyOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/^(?:(?:task|step|story) ?)?#?(?=\d)|^(?:task|step|story) /, '')
    .replace(/(?<![\d.])0+(?=\d)/g, '');
}

function takeForeign(part: string, found: Resolved): string {
  return part.replace(FOREIGN, (name) => {
    found.unknown.push(name);
    return '';
  });
}

/** Finds the tasks that a statement such as "T1, T4-T6 (types)" or "Phase 2" names. */
export class References {
  private readonly byId = new Map<string, number>();
  private byLooseName?: Map<string, number>;
  private byGroup?: Map<string, Task[]>;

  /** `tasks` are in file order. `numbers` are their numbers in an ordered list, where they have one. */
  constructor(
    private readonly tasks: Task[],
    private readonly numbers: (string | undefined)[],
  ) {
    tasks.forEach((task, index) => this.byId.set(task.id, index));
  }

  exactly(id: string): Resolved {
    const task = this.tasks[this.byId.get(id) ?? -1];
    return task ? { tasks: [task], unknown: [] } : { tasks: [], unknown: [id] };
  }

  resolve(statement: string): Resolved {
    const found: Resolved = { tasks: [], unknown: [] };
    const whole = this.tasks[this.byId.get(statement) ?? -1];
    if (whole) return { tasks: [whole], unknown: [] };
    if (namesNothing(statement)) return found;
    const names = statement.replace(/\([^()]*\)/g, '').split(/\. |\||\b(?:but not|parallel with|blocks)\b/i)[0] ?? '';
    for (const part of names.split(/[,;]/)) {
      const task = this.tasks[this.find(part.trim()) ?? -1];
      if (task) found.tasks.push(task);
      else this.resolveWords(this.takeGroups(takeForeign(part, found), found), found);
    }
    return found;
  }

  private takeGroups(part: string, found: Resolved): string {
    return part.replace(GROUP, (name) => {
      const task = this.tasks[this.find(name) ?? -1];
      for (const member of task ? [task] : this.group(name)) found.tasks.push(member);
      return '';
    });
  }

  private resolveWords(part: string, found: Resolved): void {
    const words = (part.match(WORD) ?? []).filter((word) => !/^(?:tasks?|steps?|story|stories)$/i.test(word));
    const isSeries = words.includes('and');
    let previous: number | undefined;
    words.forEach((word, position) => {
      if (RANGE_WORD.test(word)) return;
      const inRange = RANGE_WORD.test(words[position - 1] ?? '');
      const joined = position === 0 || inRange || /^(?:and|or)$/i.test(words[position - 1] ?? '');
      // A plain word or number in running prose ("Node 20", "the readme") is not a reference.
      const isName = /^\d+$/.test(word) ? joined : /[\d_-]/.test(word) || isSeries;
      const span = isName ? this.span(word) : undefined;
      if (span) {
        const first = inRange && previous !== undefined && previous < span[0] ? previous : span[0];
        for (const task of this.tasks.slice(first, span[1] + 1)) found.tasks.push(task);
      } else if (joined && (ID_SHAPE.test(word) || (words.length === 1 && word.includes('-')))) {
        found.unknown.push(word);
      }
      previous = span?.[1];
    });
  }

  /** The first and last task of "T4" or "T4-T6". An id may have hyphens of its own, so each is tried as the divide. */
  private span(word: string): [number, number] | undefined {
    const index = this.find(word);
    if (index !== undefined) return [index, index];
    for (let at = word.indexOf('-'); at > 0 && word.length < 80; at = word.indexOf('-', at + 1)) {
      const [first, last] = [this.find(word.slice(0, at)), this.find(word.slice(at + 1))];
      if (first !== undefined && last !== undefined && first <= last) return [first, last];
    }
    return undefined;
  }

  private find(name: string): number | undefined {
    const exact = this.byId.get(name);
    if (exact !== undefined || name === '') return exact;
    this.byLooseName ??= this.looseNames();
    const index = this.byLooseName.get(keyOf(name)) ?? this.byLooseName.get(slugOf(name));
    return index === -1 ? undefined : index;
  }

  /** Ids win over the weaker kinds of name. A name that two tasks share maps to -1. */
  private looseNames(): Map<string, number> {
    const kinds: ((task: Task, index: number) => string | undefined)[] = [
      (task) => slugOf(task.title),
      (_, index) => this.numbers[index],
      (task) => /^[a-z]+-?0*(\d+)$/i.exec(task.hasOwnId ? task.id : '')?.[1],
      (task) => (task.hasOwnId ? keyOf(task.id) : undefined),
    ];
    const names = new Map<string, number>();
    for (const nameOf of kinds) {
      const seen = new Set<string>();
      this.tasks.forEach((task, index) => {
        const name = nameOf(task, index);
        if (!name) return;
        names.set(name, seen.has(name) ? -1 : index);
        seen.add(name);
      });
    }
    return names;
  }

  private group(name: string): Task[] {
    if (!this.byGroup) {
      this.byGroup = new Map();
      for (const task of this.tasks.filter(({ hold }) => hold !== 'optional')) {
        for (const heading of task.section.toLowerCase().split(' > ')) {
          const key = heading.match(GROUP)?.[0];
          if (!key || heading.indexOf(key) > 4) continue;
          if (!this.byGroup.has(key)) this.byGroup.set(key, []);
          this.byGroup.get(key)?.push(task);
        }
      }
    }
    return this.byGroup.get(name.toLowerCase()) ?? [];
  }
}
