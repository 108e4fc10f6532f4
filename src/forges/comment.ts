// Comments, as every service has them, and the marks by which ours are known.
import { escapeMarkdown, oneLine } from '../loop/format.js';

export interface Person {
  name: string;
  /** A writer may change the repository or the issue. A bot is never one, whatever its rights. */
  role: 'writer' | 'bot' | 'other';
  /** The login that we use, which may be a person's own. */
  isUs: boolean;
}

export const NOBODY: Person = { name: 'a deleted account', role: 'other', isUs: false };

export interface Comment {
  id: string;
  body: string;
  author: Person;
  at: string;
}

/** `about` is the labelling that a status claims, or the remarks that a reply answers. */
export interface Mark {
  kind: 'status' | 'reply' | 'no-change';
  about: string;
}

/** A comment of ours. It holds plain text, so that nothing in it can be markup, a mention or a command. */
export interface Note {
  mark: Mark;
  paragraphs: { kind: 'text' | 'quote' | 'link'; text: string }[];
}

const HIDDEN_MARK = /^<!-- ralph-client:([\w-]+) (\S*) -->/;
const SHOWN_MARK = /^`?ralph-client:([\w-]+) ?([^\s`]*)/;

export function markIn({ body }: Pick<Comment, 'body'>): Mark | null {
  const [, kind, about] = HIDDEN_MARK.exec(body) ?? SHOWN_MARK.exec(body) ?? [];
  return kind && about !== undefined ? { kind: kind as Mark['kind'], about } : null;
}

export const markText = ({ kind, about }: Mark): string => `ralph-client:${kind} ${about}`;

/** What a writer said. Our own comments are not, though the login may be a writer's. */
export const isRemark = (comment: Comment): boolean =>
  comment.author.role === 'writer' && comment.body.trim() !== '' && markIn(comment) === null;

/** Mentions are looked for after Markdown is rendered, so a backslash does not stop one. A zero-width space does. */
export const withoutMentions = (text: string): string => text.replace(/(?<![a-z\d])@(?=[\w-])/gi, '@\u200b');

/** One line of Markdown that shows `text` and does nothing. A line that begins with a slash would be run as a command. */
export const inertMarkdown = (text: string): string =>
  escapeMarkdown(withoutMentions(oneLine(text))).replace(/^\//, '\\/');

export function markdownOf({ mark, paragraphs }: Note, firstLine = `<!-- ${markText(mark)} -->`): string {
  const shown = paragraphs.map(({ kind, text }) =>
    kind === 'link' ? encodeURI(text) : `${kind === 'quote' ? '> ' : ''}${inertMarkdown(text)}`,
  );
  return `${firstLine}\n${shown.join('\n\n')}`;
}
