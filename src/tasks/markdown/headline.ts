import { boxAt, leadingMarks, type Mark, strikeAt, trailingMarks } from './marks.js';
import { plain } from './outline.js';

/** The parts of a heading, list item or table cell that may name a task. */
export interface Headline {
  id: string | null;
  title: string;
  box: Mark | null;
  /** Status symbols and words before or after the title. */
  marks: Mark[];
  /** It calls itself a task: "Task 3", "Task:" or "T3". */
  named: boolean;
  /** Kiro's `- [ ]*`, an optional task. */
  starred: boolean;
  /** The offset just after its text. */
  end: number;
}

const NUMBER = '\\d+(?:[.-]\\d+){0,5}[a-z]?';
const CODE = '[A-Z][A-Z0-9]{0,9}(?:-[A-Z]{1,8}){0,2}[-_.]?\\d{1,6}(?:[.-]\\d+){0,4}[a-z]?';
const CLOSE = '(?:\\*\\*|[\\]`])';
const DIVIDER = `(?:${CLOSE}{0,2}(?:[:：)]|\\.(?!\\w)|\\s[-–—](?=\\s))(?:\\*\\*)?|${CLOSE}{1,2}(?!\\())\\s*`;
const GAP = `(?:${DIVIDER}|\\s+|$)`;
const idPattern = (id: string, after: string, flags = ''): RegExp =>
  new RegExp(`^(?:\\*\\*)?\\[?(${id})${after}`, flags);

// "S3 upload" and "UTF-8 support" start like ids, so most shapes count only before a divider.
const IDS = [
  idPattern(`T-?${NUMBER}|(?:[A-Z]\\d{1,4}){1,3}T\\d+`, GAP, 'i'),
  idPattern(`(?:task|story|step|phase|milestone|stage|sprint|wave) #?(?:[A-Z]{1,6}-?)?${NUMBER}`, GAP, 'i'),
  idPattern(`#\\d+|\\d+(?:\\.\\d+){1,5}[a-z]?|[A-Z]{1,8}-?0\\d+[a-z]?|\\d{3}-\\d{3}`, GAP),
  idPattern(`${CODE}|\\d{1,4}[a-z]?`, DIVIDER),
  /^\*\*([a-z][a-z0-9]*(?:[-_][a-z0-9]+){0,8})\*\* [-–—] /,
];
const TASK_LABEL = /^\*{0,2}task\*{0,2}:\*{0,2}\s+/i;
// A note after a status mark is dropped with the mark, unless it is this one.
const DEPENDENCY_NOTE = / \((?:dep|blocked by)[^()]*\)/i;

export function readHeadline(text: string, start: number, isHeading = false): Headline {
  const line: Headline = {
    id: null,
    title: '',
    box: null,
    marks: [],
    named: false,
    starred: false,
    end: start + text.length,
  };
  let rest = text;
  const at = (): number => line.end - rest.length;
  const skip = (length: number): void => void (rest = rest.slice(length).trimStart());
  const takeStatus = (): void => {
    const box = line.box ? null : boxAt(rest, at());
    if (box) {
      line.box = box.marks[0] ?? null;
      line.starred = /^\\?\* /.test(rest.slice(box.length, box.length + 3));
      skip(line.starred ? rest.indexOf('*', box.length) + 1 : box.length);
    }
    const leading = leadingMarks(rest, at());
    // After a box, "Fixed: ..." or "TODO list" is part of the title.
    if (leading && (!line.box || leading.marks.some(({ kind, state }) => kind === 'symbol' || state === 'blocked'))) {
      line.marks.push(...leading.marks);
      skip(leading.length);
    }
    const strike = rest.includes('~~') ? strikeAt(rest, at()) : null;
    if (strike) line.marks.push(strike);
    if (strike && rest.startsWith('~~')) skip(2);
  };

  takeStatus();
  const [lead, id] = findId(rest, isHeading) ?? TASK_LABEL.exec(rest) ?? [];
  if (lead !== undefined) {
    line.id = id ?? null;
    line.named = id === undefined || /^(?:task |story |T-?\d)/i.test(id);
    skip(lead.length);
    takeStatus();
  }
  const trailingBox = isHeading && !line.box && /\[.\]$/.test(rest) ? boxAt(rest.slice(-3), line.end - 3) : null;
  // After a box, "Filter by status: done" is all title.
  const endsInProse = line.box !== null && /: [a-z]+(?: \([^()]*\))?$/.test(rest.slice(-100));
  const trailing = trailingBox ?? (endsInProse ? null : trailingMarks(rest, at()));
  if (trailingBox) line.box = trailingBox.marks[0] ?? null;
  else if (trailing) line.marks.push(...trailing.marks);
  if (trailing)
    rest = rest.slice(0, -trailing.length) + (DEPENDENCY_NOTE.exec(rest.slice(-trailing.length))?.[0] ?? '');
  line.title = plain(rest) || (line.id ?? '');
  return line;
}

function findId(text: string, isHeading: boolean): RegExpExecArray | null {
  for (const pattern of IDS) {
    const match = pattern.exec(text);
    // On a list item, P0 to P9 is a priority.
    if (match) return !isHeading && /^P\d$/.test(match[1] ?? '') ? null : match;
  }
  return null;
}
