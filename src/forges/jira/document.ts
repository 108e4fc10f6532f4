// Jira's rich text, the Atlassian Document Format, to and from plain text.
import { clip } from '../../loop/format.js';
import { markText, type Note } from '../comment.js';

export interface DocumentNode {
  type: string;
  version?: number;
  text?: string;
  attrs?: Record<string, string | number>;
  marks?: { type: string; attrs?: { href?: string } }[];
  content?: DocumentNode[];
}

/** Jira refuses a comment of more than 32,767 characters. */
const PARAGRAPH_CHARS = 5000;

const itemOf = (bullet: string, { content = [] }: DocumentNode): string =>
  bullet +
  content
    .map(textOf)
    .join('\n')
    .replaceAll('\n', `\n${' '.repeat(bullet.length)}`);

/** As Markdown, near enough for an agent. A kind of node that is not known gives the text inside it. */
export function textOf(node: DocumentNode | null | undefined): string {
  if (!node) return '';
  const { type, text = '', attrs = {}, marks = [], content = [] } = node;
  const inside = (separator: string): string => content.map(textOf).join(separator);
  switch (type) {
    case 'text': {
      const href = marks.find((mark) => mark.type === 'link')?.attrs?.href;
      const has = (name: string): boolean => marks.some((mark) => mark.type === name);
      const shown = has('code') ? `\`${text}\`` : has('strike') ? `~~${text}~~` : text;
      return href && href !== text ? `[${shown}](${href})` : shown;
    }
    case 'hardBreak':
      return '\n';
    case 'paragraph':
    case 'caption':
    case 'decisionItem':
      return inside('');
    case 'blockquote':
      return `> ${inside('\n\n').replaceAll('\n', '\n> ')}`;
    case 'expand':
    case 'nestedExpand':
      return [attrs.title, inside('\n\n')].filter(Boolean).join('\n\n');
    case 'date':
      return new Date(Number(attrs.timestamp)).toJSON()?.slice(0, 10) ?? '';
    case 'media':
    case 'mediaInline':
      return attrs.alt ? `[attachment: ${attrs.alt}]` : '[attachment]';
    case 'heading':
      return `${'#'.repeat(Number(attrs.level ?? 1))} ${inside('')}`;
    case 'codeBlock':
      return `\`\`\`${attrs.language ?? ''}\n${inside('')}\n\`\`\``;
    case 'bulletList':
    case 'taskList':
    case 'table':
      return inside('\n');
    case 'orderedList':
      return content.map((item, index) => itemOf(`${Number(attrs.order ?? 1) + index}. `, item)).join('\n');
    case 'listItem':
      return itemOf('- ', node);
    case 'taskItem':
      return `- [${attrs.state === 'DONE' ? 'x' : ' '}] ${inside('')}`;
    case 'tableRow':
      return inside(' | ');
    default:
      // Mentions, emoji, statuses and cards have their text or address as an attribute.
      return content.length > 0 ? inside('\n\n') : String(attrs.text ?? attrs.url ?? attrs.shortName ?? '');
  }
}

/** A mention is a node of its own, so text cannot make one. Jira refuses a text node that is empty. */
export function documentOf({ mark, paragraphs }: Note): DocumentNode {
  const paragraph = (text: string, marks?: DocumentNode['marks']): DocumentNode => ({
    type: 'paragraph',
    content: [{ type: 'text', text, marks }],
  });
  const blocks = paragraphs
    .filter(({ text }) => text !== '')
    .map(({ kind, text }): DocumentNode => {
      const shown = clip(text, PARAGRAPH_CHARS);
      if (kind === 'quote') return { type: 'blockquote', content: [paragraph(shown)] };
      return paragraph(shown, kind === 'link' ? [{ type: 'link', attrs: { href: text } }] : undefined);
    });
  return { type: 'doc', version: 1, content: [paragraph(markText(mark), [{ type: 'code' }]), ...blocks] };
}
