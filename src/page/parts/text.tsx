// Text from users and agents. It only ever becomes text nodes and a fixed set of plain elements.
import MarkdownIt, { type Token } from 'markdown-it';
import { h, type ComponentChildren, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';

// eslint-disable-next-line no-control-regex
const TERMINAL_CODES = /\x1b\[[0-?]*[ -/]*[@-~]/g;
const HIDDEN = /[^\P{Cc}\n\r\t]|[\u202a-\u202e\u2066-\u2069]/gu;
const PLAIN_TAGS = new Set('p ul ol li blockquote strong em s table thead tbody tr th td'.split(' '));
/** Past this, parsing could hold the page up. */
const LONGEST_MARKDOWN = 200_000;

/** Control characters, and the marks that would make code read backwards, are shown by their number. */
export const visible = (text: string): string =>
  text.replace(HIDDEN, (char) => `⟨U+${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}⟩`);

export const withoutColours = (output: string): string => visible(output.replace(TERMINAL_CODES, ''));

const isWebAddress = (url: string): boolean => /^https?:\/\//i.test(url);

// A picture would be fetched from whatever host it names, and a link's definition would hide its text from the reader.
const parser = new MarkdownIt({ breaks: false }).disable(['image', 'reference']);
parser.validateLink = isWebAddress;

export function Outside({ href, children }: { href: string; children: ComponentChildren }): VNode {
  if (!isWebAddress(href)) return <span>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function wrap(opening: Token, children: ComponentChildren[]): ComponentChildren {
  const { tag, hidden } = opening;
  if (tag === 'a') return <Outside href={String(opening.attrGet('href'))}>{children}</Outside>;
  if (/^h\d$/.test(tag)) return <p class={`heading ${tag}`}>{children}</p>;
  if (tag === 'ol') return <ol start={Number(opening.attrGet('start') ?? 1)}>{children}</ol>;
  return PLAIN_TAGS.has(tag) && !hidden ? h(tag, null, children) : children;
}

function leafOf({ type, content, children }: Token): ComponentChildren {
  if (type === 'inline') return nodesOf(children ?? []);
  if (type === 'fence' || type === 'code_block') return <pre>{content}</pre>;
  if (type === 'code_inline') return <code>{content}</code>;
  if (type === 'hr') return <hr />;
  return type === 'hardbreak' ? <br /> : type === 'softbreak' ? '\n' : content;
}

function nodesOf(tokens: Token[]): ComponentChildren[] {
  const top: ComponentChildren[] = [];
  const open: { token: Token; children: ComponentChildren[] }[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) open.push({ token, children: [] });
    else {
      const closed = token.nesting === -1 ? open.pop() : undefined;
      (open.at(-1)?.children ?? top).push(closed ? wrap(closed.token, closed.children) : leafOf(token));
    }
  }
  return top;
}

export function Markdown({ text }: { text: string }): VNode {
  const nodes = useMemo(
    () => (text.length > LONGEST_MARKDOWN ? <pre>{visible(text)}</pre> : nodesOf(parser.parse(visible(text), {}))),
    [text],
  );
  return <div class="prose">{nodes}</div>;
}

/** One of our own messages, in which backticks mark a command. Its lines stay lines. */
export function Sentence({ text }: { text: string }): VNode {
  const pieces = withoutColours(text).split(/`([^`\n]+)`/);
  return <span class="lines">{pieces.map((piece, index) => (index % 2 ? <code>{piece}</code> : piece))}</span>;
}

export function Output({ text, label }: { text: string; label: string }): VNode {
  return (
    <pre class="output" tabIndex={0} role="group" aria-label={label}>
      {withoutColours(text)}
    </pre>
  );
}
