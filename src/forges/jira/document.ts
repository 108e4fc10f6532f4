// Jira's rich text, the Atlassian Document Format, to and from plain text.
import { markText, type Note } from '../comment.js';

export interface DocumentNode {
  type: string;
  version?: number;
  text?: string;
  attrs?: Record<string, string | number>;
  marks?: { type: string; attrs?: { href?: string } }[];
  content?: DocumentNode[];
}

const indented = (text: string): string => text.replaceAll('\n', '\n  ');

/** As Markdown, near enough for an agent. A kind of node that is not known gives the text inside it. */
export function textOf(node: DocumentNode | null | undefined): string {
  if (!node) return '';
  const { type, text = '', attrs = {}, marks = [], content = [] } = node;
  const inside = (separator: string): string => content.map(textOf).join(separator);
  switch (type) {
    case 'text': {
      const href = marks.find((mark) => mark.type === 'link')?.attrs?.href;
      const shown = marks.some((mark) => mark.type === 'code') ? `\`${text}\`` : text;
      return href && href !== text ? `[${shown}](${href})` : shown;
    }
    case 'hardBreak':
      return '\n';
    case 'paragraph':
      return inside('');
    case 'heading':
      return `${'#'.repeat(Number(attrs.level ?? 1))} ${inside('')}`;
    case 'codeBlock':
      return `\`\`\`${attrs.language ?? ''}\n${inside('')}\n\`\`\``;
    case 'bulletList':
    case 'orderedList':
    case 'taskList':
    case 'table':
      return inside('\n');
    case 'listItem':
      return `- ${indented(inside('\n'))}`;
    case 'taskItem':
      return `- [${attrs.state === 'DONE' ? 'x' : ' '}] ${inside('')}`;
    case 'tableRow':
      return inside(' | ');
    default:
      // Mentions, emoji, statuses and cards have their text or address as an attribute.
      return content.length > 0 ? inside('\n\n') : String(attrs.text ?? attrs.url ?? '');
  }
}

/** Text nodes cannot mention anyone: a mention is a node of its own. */
export function documentOf({ mark, paragraphs }: Note): DocumentNode {
  const paragraph = (text: string, marks?: DocumentNode['marks']): DocumentNode => ({
    type: 'paragraph',
    content: [{ type: 'text', text, marks }],
  });
  const blocks = paragraphs.map(({ kind, text }): DocumentNode => {
    if (kind === 'quote') return { type: 'blockquote', content: [paragraph(text)] };
    return paragraph(text, kind === 'link' ? [{ type: 'link', attrs: { href: text } }] : undefined);
  });
  return { type: 'doc', version: 1, content: [paragraph(markText(mark), [{ type: 'code' }]), ...blocks] };
}
