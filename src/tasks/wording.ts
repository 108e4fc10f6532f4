import type { Task } from './types.js';

// A hold needs the punctuation of a label or a tag. "Add a manual override" and "List blocked users" are plain tasks.
const HUMAN = '(?:needs|requires) (?:a )?human|human(?:[ -](?:only|required|task|action))?|hitl';
const MANUAL = `manual(?:[ -](?:step|task|only|action|test|check|qa))?|${HUMAN}`;
const OPTIONAL = 'optional|nice[ -]to[ -]have|stretch(?: goal)?|deferred';

function tagged(words: string): RegExp {
  const label = `^(?:${words})(?: ?:| [-–—] )`;
  const tag = `\\[(?:${words})(?:[:,][^\\]]{0,200})?\\](?!\\()`;
  const aside = `\\((?:${words})(?:(?::| [-–—] )[^)]{0,200})?\\)`;
  return new RegExp(`${label}|${tag}|^${aside}|${aside}[.:]?$| [-–—] (?:${words})\\.?$`, 'i');
}

const HOLDS: [RegExp, Task['hold']][] = [
  [tagged(OPTIONAL), 'optional'],
  [tagged(MANUAL), 'manual'],
  [tagged('blocked|on hold'), 'blocked'],
  [/(?:^|[-–—;(] ?)BLOCKED(?::| [-–—(]|$)|^\[B\] /, 'blocked'],
];

export function holdInTitle(title: string): Task['hold'] {
  if (!/manual|human|hitl|optional|nice|stretch|deferred|blocked|on hold|\[B\]/i.test(title)) return null;
  return HOLDS.find(([pattern]) => pattern.test(title))?.[1] ?? null;
}

const MUST_FAIL = [
  /\b(?:write|add|create)\b(?: [\w-]+){0,2} (?:failing|red) (?:[\w-]+ ){0,2}(?:tests?|specs?)\b/i,
  /\b(?:confirm|ensure|verify|expect|make sure|watch)\b[^.;]{0,40}(?:\btests?|\bthey|`) fails?\b(?! (?:with|when|if|on|for)\b)/i,
  /\b(?:tests?|they) (?:must|should|will|(?:are|is) expected to) (?:initially )?fail\b(?! (?:with|when|if|on|for)\b)/i,
  /\((?:must|should|expected to) fail(?: first| initially)?\)|\bred phase\b|\btests? first\b.{0,40}\bfail/i,
];

/** Whether the text asks for tests that fail for now. */
export function asksForFailingTests(text: string): boolean {
  return /fail|\bred\b/i.test(text) && MUST_FAIL.some((pattern) => pattern.test(text));
}

const PLACEHOLDER =
  /^(?:\[[^\]]*\]|<[^>]*>|\{\{[^}]*\}\}|\.{3}|…|tb[da]\.?|todo|placeholder|(?:add |your ){1,2}(?:first )?tasks? here\.?|)$/i;

export function isPlaceholder(title: string): boolean {
  return PLACEHOLDER.test(title);
}
