import type { Edit } from '../edits.js';
import { ALL_WORDS, COMMON_WORDS, type State, stateOfSymbol, stateOfWord, SYMBOLS, wordFor } from '../status.js';

/** A piece of the file that gives a task's status. */
export interface Mark {
  /** `box` is the inside of the brackets. `unknown` is a status we cannot read, and `strike` a whole `~~text~~`. */
  kind: 'box' | 'symbol' | 'word' | 'unknown' | 'strike';
  state: State;
  text: string;
  start: number;
}

/** Marks found at one end of a text, and how many characters they take up. */
interface Found {
  marks: Mark[];
  length: number;
}

const BOX = /^((?:\*\*|`|\\)?\[)( {0,2}(?:[xXoO\p{S}/\-!?*.•]\uFE0F?)? {0,2})\\?\](?!\(|\[\w+\]$)/u;
const SYMBOL = `(?<symbol>${SYMBOLS})`;
const WORD = `(?<word>${COMMON_WORDS})`;
const NOTE = '(?: ?\\([^()]{0,60}\\)|,? (?:on |in )?v?\\d[\\w./-]{0,20})?';
const pattern = (source: string, flags = 'i'): RegExp => new RegExp(source, `du${flags}`);

const LEADING = [
  pattern(`^\\*{0,2}(?:${SYMBOL} ?)?\\*{0,2}[[(](?:status: )?${WORD}[\\])]\\*{0,2}:?\\s+(?=\\S)`),
  pattern(`^(?:${SYMBOL} ?)?\\*{0,2}${WORD}\\*{0,2}(?::\\*{0,2}| [-–—])\\s+(?=\\S)`),
  pattern(`^(?:${SYMBOL} ?)?\\*{0,2}(?<word>DONE|COMPLETED|TODO|WIP|PENDING)\\*{0,2}\\s+(?=\\S)`, ''),
  pattern(`^(?:\\*\\*)?${SYMBOL}\\s*(?=\\S)`),
];
const TRAILING = [
  pattern(
    `(?:[-–—] )?(?:${SYMBOL} ?)?\\*{0,2}[[(](?:status: )?${WORD}(?:[ ,]+(?:on |in )?v?\\d[^\\])]{0,30})?[\\])][*.]{0,3}$`,
  ),
  pattern(`(?:[-–—:] )?\\*{0,2}${SYMBOL} ?\\*{0,2}${WORD}\\*{0,2}${NOTE}[*.]{0,3}$`),
  pattern(`(?: [-–—→|] |[:.] )\\*{0,2}(?:status:\\*{0,2} )?${WORD}\\*{0,2}${NOTE}(?: ?${SYMBOL})?[*.]{0,3}$`),
  pattern(`(?<! as| to| is| when| AS| TO) \\*{0,2}(?<word>DONE|COMPLETED?)\\*{0,2}${NOTE}(?: ?${SYMBOL})?$`, ''),
  pattern(`(?:[-–—] )?[[(]?${SYMBOL}[\\])]?${NOTE}\\*{0,2}$`),
];
const MAY_HAVE_MARK = new RegExp(`${SYMBOLS}|${COMMON_WORDS}`, 'iu');
const VALUE = pattern(
  `^[*_\`[(\\s]{0,6}(?:${SYMBOL}|\\p{So}\\uFE0F?)?[*_\`[\\s]{0,6}(?:(?<word>${ALL_WORDS})(?![a-z]))?`,
);
const STATUS_FIELD = /^(?:[^|]{0,120}[|·] ?)?[*_]{0,2}(?:status|state)[*_]{0,2} ?[:：][*_]{0,2}\s*/i;
const RESERVATION =
  /\b(?:partial(?:ly)?|partly|except|mostly|not yet|still (?:fail|need|miss|open|to)\w*)\b|[,;(–—-] ?needs\b|^\W*\d\d?%/i;
// Looking only at the end of a line keeps the patterns that end in `$` linear.
const TAIL_LENGTH = 120;

export function boxAt(text: string, start: number): Found | null {
  const [whole, lead = '', inside = ''] = BOX.exec(text) ?? [];
  if (whole === undefined) return null;
  const marks: Mark[] = [{ kind: 'box', state: stateOfSymbol(inside), text: inside, start: start + lead.length }];
  return { marks, length: whole.length + (lead.startsWith('`') ? 1 : 0) };
}

export function leadingMarks(text: string, start: number): Found | null {
  return firstOf(LEADING, text.slice(0, 60), start);
}

export function trailingMarks(text: string, start: number): Found | null {
  const tail = text.slice(-TAIL_LENGTH);
  const found = firstOf(TRAILING, tail, start + text.length - tail.length);
  return found && found.length < text.length ? found : null;
}

export function strikeAt(text: string, start: number): Mark | null {
  const [, lead = '', struck] = /^(\*{0,2})(~~[^~]+~~)/.exec(text) ?? [];
  return struck ? { kind: 'strike', state: 'done', text: struck, start: start + lead.length } : null;
}

/** The marks of a line such as "**Status:** Not started"; none when it is another kind of line. */
export function statusField(text: string, start: number): Mark[] {
  const label = STATUS_FIELD.exec(text)?.[0];
  return label === undefined ? [] : statusValue(text.slice(label.length), start + label.length);
}

/** The marks of a value that is known to be a status. There is always at least one. */
export function statusValue(text: string, start: number): Mark[] {
  const box = boxAt(text, start);
  if (box) return box.marks;
  const marks = marksOf(VALUE.exec(text), start);
  const qualified = stateOf(marks) === 'done' && RESERVATION.test(text);
  if (qualified) return [{ kind: 'word', state: 'open', text, start }];
  return marks.length > 0 ? marks : [{ kind: 'unknown', state: 'open', text, start }];
}

/** A word says more than the symbol beside it, as in "✅ Partial". */
export function stateOf(marks: Mark[]): State | undefined {
  return (marks.find((mark) => mark.kind === 'word') ?? marks[0])?.state;
}

export function rewrite({ kind, state, text, start }: Mark, done: boolean): Edit[] {
  if ((state === 'done') === done) return [];
  const end = start + text.length;
  switch (kind) {
    case 'box':
      return [{ start, end, text: done ? 'x' : ' ' }];
    case 'symbol':
      return [{ start, end, text: /[☐☑☒]/.test(text) ? (done ? '☑' : '☐') : done ? '✅' : '⬜' }];
    case 'word':
      return [{ start, end, text: wordFor(done, text) }];
    case 'unknown':
      return [{ start, end: start, text: text ? 'Done - ' : 'Done' }];
    case 'strike':
      return [start, end - 2].map((at) => ({ start: at, end: at + 2, text: '' }));
  }
}

function firstOf(patterns: RegExp[], text: string, start: number): Found | null {
  if (!MAY_HAVE_MARK.test(text)) return null;
  for (const candidate of patterns) {
    const match = candidate.exec(text);
    if (match) return { marks: marksOf(match, start), length: match[0].length };
  }
  return null;
}

function marksOf(match: RegExpExecArray | null, start: number): Mark[] {
  return (['symbol', 'word'] as const).flatMap((kind) => {
    const text = match?.groups?.[kind];
    const offset = match?.indices?.groups?.[kind]?.[0];
    if (text === undefined || offset === undefined) return [];
    return [{ kind, state: kind === 'word' ? stateOfWord(text) : stateOfSymbol(text), text, start: start + offset }];
  });
}
