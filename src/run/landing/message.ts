// The messages to try for a commit, best first. A hook that refuses one may take the next, and that costs no call.
import { stripVTControlCharacters } from 'node:util';
import type { EvidenceLevel } from '../../loop/evidence.js';
import { clip, oneLine } from '../../loop/format.js';
import { fill } from '../agent/prompt-text.js';
import { TASK_TRAILER } from '../git/refs.js';

export interface CommitFacts {
  /** The task's own id, if it has one, and its title. */
  id: string | null;
  title: string;
  finished: boolean;
  /** What the runner found. */
  summary: string;
  /** Messages that the agent proposed, or gave its own commits. */
  proposed: string[];
  evidence: EvidenceLevel | null;
  flags: string[];
}

interface Style {
  template?: string;
  /** The repository's last subjects, newest first. */
  subjects: string[];
}

const CONVENTIONAL = /^([a-z]+)(\([^)]+\))?!?: (\S.*)/;
const LINE_CHARS = 72;
const TYPES: [RegExp, string][] = [
  [/^(fix|repair|correct|resolve|make the failing)/i, 'fix'],
  [/^(document|docs?\b)|\breadme\b/i, 'docs'],
  [/^(test|(add|write) (\w+ )?tests?)\b/i, 'test'],
  [/^(refactor|rename|extract|simplify)/i, 'refactor'],
];

function wrap(line: string, indent = ''): string {
  const fitting = new RegExp(`\\s*\\S.{0,${LINE_CHARS - 2}}(?=\\s|$)|\\S{1,${LINE_CHARS}}`, 'gu');
  const pieces = line.match(fitting) ?? [];
  return pieces.map((piece, index) => (index > 0 ? piece.trimStart() : piece)).join(`\n${indent}`);
}

/** An agent's text cannot pass for the runner's trailers, or reach a terminal as anything but text. */
function linesOf(text: string): string[] {
  const lines = stripVTControlCharacters(text).split(/\r?\n/);
  return lines
    .map((line) => line.replace(/\p{Cc}/gu, ' ').trimEnd())
    .filter((line) => !/^\s*Ralph-\w+\s*:/i.test(line));
}

function split(message: string): { subject: string; body: string } {
  const [subject = '', ...rest] = linesOf(message.trim());
  return {
    subject,
    body: rest
      .map((line) => wrap(line))
      .join('\n')
      .trim(),
  };
}

/** Only a plain word is changed. A name such as RequestSize keeps its spelling, and commitlint takes it in backticks. */
function withLowerStart(text: string, quotesName: boolean): string {
  if (/^[^\p{L}`]*\p{Lu}[\p{Ll}'’-]*[,:;.]?(?:\s|$)/u.test(text))
    return text.replace(/\p{Lu}/u, (letter) => letter.toLowerCase());
  return quotesName ? text.replace(/^\p{Lu}\S*/u, '`$&`') : text;
}

function conventional(
  subject: string,
  { id }: CommitFacts,
  { type = '', scope = '', chars = LINE_CHARS, quotesName = false } = {},
): string {
  const [, ownType, ownScope = '', rest = subject] = CONVENTIONAL.exec(subject) ?? [];
  const text = (id && rest.startsWith(id) ? rest.slice(id.length).replace(/^\W+/, '') : '') || rest;
  const prefix = `${type || (ownType ?? TYPES.find(([words]) => words.test(text))?.[1] ?? 'feat')}${scope || ownScope}: `;
  const lower = withLowerStart(text, quotesName);
  const fitted =
    lower.length + prefix.length > chars ? lower.slice(0, chars - prefix.length).replace(/\s+\S*$/, '') : lower;
  return prefix + fitted.replace(/[.\s]+$/, '');
}

export function messagesFor(facts: CommitFacts, { template, subjects }: Style): string[] {
  const { id, finished, summary, evidence, flags } = facts;
  const title = clip(oneLine(stripVTControlCharacters(facts.title)), 120);
  const proposed = facts.proposed.map(split).filter(({ subject }) => subject !== '');
  const plain = `${id ? `${id}: ` : ''}${title}${finished ? '' : ' (in progress)'}`;
  const { subject = plain, body = '' } = proposed[0] ?? {};
  const trailers = [
    ...(evidence ? [`${TASK_TRAILER}: ${id ?? title}`] : []),
    ...(evidence && finished ? [`Ralph-Evidence: ${evidence}`] : []),
    ...flags.map((flag) => `Ralph-Flag: ${oneLine(flag)}`),
  ].map((trailer) => wrap(trailer, ' '));
  const whole = (first: string, ...paragraphs: string[]): string =>
    `${[first, ...paragraphs, trailers.join('\n')].filter(Boolean).join('\n\n')}\n`;

  const told = wrap(summary);
  const filled =
    template &&
    split(
      fill(template.replaceAll('\\n', '\n'), { TASK_ID: id ?? '', TASK_TITLE: title, SUBJECT: subject, BODY: body }),
    );
  const scope = subjects.map((each) => CONVENTIONAL.exec(each)?.[2]).find(Boolean);
  const isConventional =
    subjects.length > 0 && subjects.filter((each) => CONVENTIONAL.test(each)).length * 2 >= subjects.length;
  const messages = [
    ...(filled && filled.subject ? [whole(filled.subject, filled.body, told)] : []),
    ...proposed.map((each) => whole(each.subject, each.body, told)),
    ...(isConventional || CONVENTIONAL.test(subjects[0] ?? '') ? [] : [whole(plain, told)]),
    whole(conventional(subject, facts), body, told),
    whole(conventional(subject, facts, { quotesName: true }), body, told),
    ...(scope ? [whole(conventional(subject, facts, { scope, quotesName: true }), body, told)] : []),
    whole(conventional(subject, facts, { type: 'chore', chars: 50, quotesName: true })),
    whole(plain, told),
  ];
  return [...new Set(messages)];
}
