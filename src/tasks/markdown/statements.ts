import type { Statement } from '../assemble.js';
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

function statementOf(groups: Record<string, string | undefined> = {}): Statement {
  return { text: plain(groups.text ?? ''), kind: groups.blocked ? 'blocked' : groups.depends ? 'depends' : 'hint' };
}

/** The dependencies stated in a title, and the title without those that stand in brackets at either end. */
export function statementsInTitle(title: string): { title: string; statements: Statement[] } {
  const statements: Statement[] = [];
  if (!MAY_STATE.test(title)) return { title, statements };
  let [from, to, prose] = [0, title.length, title];
  for (const match of title.matchAll(BRACKETED)) {
    const statement = statementOf(match.groups);
    statements.push(statement);
    const end = match.index + match[0].length;
    if (statements.length === 1) prose = title.slice(0, match.index);
    if (statement.kind === 'hint' && !/^(?:T|#|task )\d/i.test(statement.text)) continue;
    if (statement.kind === 'hint') statement.kind = 'depends';
    if (match.index === 0) from = end;
    else if (end >= title.length - 1 && statement.kind === 'depends') to = match.index;
  }
  for (const match of prose.matchAll(IN_PROSE)) statements.push(statementOf(match.groups));
  return { title: title.slice(from, to).trim() || title, statements };
}

/** The dependencies in a line such as "**Depends on:** T1", or in the list under such a label. */
export function statementsInField(text: string, list: Block[] = []): Statement[] {
  const groups = FIELD.exec(text)?.groups;
  if (!groups) return [];
  const statement = statementOf(groups);
  if (statement.text || list.length === 0) return [statement];
  return list.map((item) => ({ ...statement, text: plain(item.text).split(/: | [-–—] /)[0] ?? '' }));
}
