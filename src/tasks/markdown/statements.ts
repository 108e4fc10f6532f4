import type { Statement } from '../assemble.js';
import { applyEdits, type Edit } from '../edits.js';
import { type Block, plain } from './outline.js';

const DEPENDS = 'depends?(?: (?:up)?on)?|dependenc(?:y|ies)|deps?|prerequisites?|prereqs?|依赖';
const BLOCKED = 'blocked[ _-](?:by|on)';
const LOOSE = 'requires?|needs|after';
const KEYWORD = `(?:(?<depends>${DEPENDS})|(?<blocked>${BLOCKED})|${LOOSE})`;
const BRACKETED = new RegExp(
  `[([]${KEYWORD}(?<colon> ?[:：])? ?(?<=[ :：])(?<text>(?:[^()[\\]]|\\([^()]{0,80}\\)){0,2000})[)\\]]`,
  'gi',
);
const FIELD = new RegExp(`^[*_]{0,2}${KEYWORD}[*_]{0,2}(?:(?<colon> ?[:：])|(?<= on| by) )[*_]{0,2}(?<text>.*)`, 'i');
const IN_PROSE = new RegExp(
  `(?:(?<blocked>(?<=[-–—;,.] )${BLOCKED})|\\bdepends on|\\b(?:requires|after)(?= T\\d)):? (?<text>[^;()]{1,200})`,
  'gi',
);
const MAY_STATE = /dep|prereq|blocked|require|needs|after|依赖/i;

/** The text of an item and the lines it wraps onto, as one line. */
export function unwrapped(title: string, item: Block): string {
  const lines = item.kind === 'item' ? item.children.filter(({ kind }) => kind === 'text') : [];
  return lines.length > 0 ? plain([title, ...lines.map(({ text }) => text)].join(' ')) : title;
}

function statementOf(groups: Record<string, string | undefined> = {}): Statement {
  return { text: plain(groups.text ?? ''), kind: groups.blocked ? 'blocked' : groups.depends ? 'depends' : 'hint' };
}

interface InTitle {
  /** Without the dependencies that stand in brackets. */
  title: string;
  statements: Statement[];
  /** Whether they are given in full, as in "(depends on: T1)" or "(depends on: none)". */
  complete: boolean;
}

export function statementsInTitle(title: string): InTitle {
  const statements: Statement[] = [];
  if (!MAY_STATE.test(title)) return { title, statements, complete: false };
  // Code is quoted, not stated. Blanks of the same length keep every offset.
  const masked = title.replace(/`[^`]*`/g, (code) =>
    MAY_STATE.test(code) && /\s/.test(code) ? '`'.repeat(code.length) : code,
  );
  const cuts: Edit[] = [];
  let [prose, complete] = [masked, false];
  for (const match of masked.matchAll(BRACKETED)) {
    const statement = statementOf(match.groups);
    statements.push(statement);
    if (statements.length === 1) prose = masked.slice(0, match.index);
    if (statement.kind === 'hint' && /^(?:T|#|task )\d/i.test(statement.text)) statement.kind = 'depends';
    const isLabelled = statement.kind === 'depends' && match.groups?.colon !== undefined;
    complete ||= isLabelled;
    const end = match.index + match[0].length;
    const isAtEdge = match.index === 0 || (end >= title.length - 1 && statement.kind === 'depends');
    if (isLabelled || (isAtEdge && statement.kind !== 'hint')) {
      cuts.push({ start: match.index - (title[match.index - 1] === ' ' ? 1 : 0), end, text: '' });
    }
  }
  for (const match of prose.matchAll(IN_PROSE)) statements.push(statementOf(match.groups));
  return { title: applyEdits(title, cuts).trim() || title, statements, complete };
}

/** The dependencies in a line such as "**Depends on:** T1", or in the list under such a label. */
export function statementsInField(text: string, list: Block[] = []): Statement[] {
  const groups = FIELD.exec(text)?.groups;
  if (!groups) return [];
  const statement = statementOf(groups);
  if (statement.text || list.length === 0) return [statement];
  return list.map((item) => ({ ...statement, text: plain(item.text).split(/: | [-–—] /)[0] ?? '' }));
}

/** All that a task says about its dependencies. `notes` are the blocks under it. */
export function statementsOf(title: string, task: Block, notes: Block[], inherited: Statement[]): Statement[] {
  const own = statementsInTitle(title);
  const wrapped = unwrapped(title, task);
  const { statements, complete } = !own.complete && /[([]dep/i.test(wrapped) ? statementsInTitle(wrapped) : own;
  const noted = notes.flatMap((note) => statementsInField(note.text, note.children));
  if (!complete) return [...statements, ...noted, ...inherited];
  // Beside a full list, a note such as "Requires: 2 arguments" names no task. "Blocked by" is news, so it counts.
  return [...statements.filter(({ kind }) => kind !== 'hint'), ...noted.filter(({ kind }) => kind === 'blocked')];
}
