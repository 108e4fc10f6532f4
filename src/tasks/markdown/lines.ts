export interface Line {
  /** Without the line break, and without the file's BOM. */
  text: string;
  /** The offset of `text` in the file. */
  start: number;
  /** `fence` is the line that opens or closes code. `hidden` is a comment or front matter. */
  kind: 'prose' | 'fence' | 'code' | 'hidden';
}

interface Scan {
  lines: Line[];
  /** Indexes of fences that are never closed. What follows them is read as prose. */
  unclosed: number[];
}

const FENCE = /^([ \t]*(?:(?:[-*+]|\d{1,9}[.)]) +|(?:> ?){1,8})?)(`{3,}(?!`)|~{3,}(?!~))(.*)$/;
const BOX_LINE = /^([ \t]*)(?:[-*+]|\d{1,9}[.)])[ \t]+\[.?\]/;

interface Fence {
  indent: number;
  marker: string;
  info: string;
}

export function scanLines(file: string): Scan {
  // Text pasted from a web page has no-break spaces. A plain space in place of each keeps every offset.
  const text = file.replace(/[\u00A0\u2007\u202F]/g, ' ');
  const lines: Line[] = [];
  const breaks = /\r\n?|\n/g;
  let start = (breaks.lastIndex = text.startsWith('\uFEFF') ? 1 : 0);
  for (let found = breaks.exec(text); found; found = breaks.exec(text)) {
    lines.push({ text: text.slice(start, found.index), start, kind: 'prose' });
    start = breaks.lastIndex;
  }
  lines.push({ text: text.slice(start), start, kind: 'prose' });

  const scan = classify(lines, -1);
  const suspect = likelierUnclosed(lines, scan);
  return { lines, unclosed: (suspect < 0 ? scan : classify(lines, suspect)).unclosed };
}

interface Classified {
  blocks: [open: number, close: number][];
  unclosed: number[];
}

function classify(lines: Line[], knownUnclosed: number): Classified {
  const result: Classified = { blocks: [], unclosed: [] };
  const set = (from: number, to: number, kind: Line['kind']): void => {
    for (const line of lines.slice(from, to + 1)) line.kind = kind;
  };
  const lastCommentEnd = lines.findLastIndex((line) => line.text.includes('-->'));
  const frontMatterEnd = endOfFrontMatter(lines);
  set(0, lines.length, 'prose');
  set(0, frontMatterEnd, 'hidden');

  for (let index = frontMatterEnd + 1; index < lines.length; index++) {
    const text = lines[index]?.text ?? '';
    const fence = fenceOf(text);
    if (fence) {
      const close =
        index === knownUnclosed ? -1 : (closeOfQuotedMarkdown(lines, index, fence) ?? findClose(lines, index, fence));
      set(index, Math.max(index, close), 'fence');
      if (close < 0) {
        result.unclosed.push(index);
        continue;
      }
      set(index + 1, close - 1, 'code');
      result.blocks.push([index, close]);
      index = close;
    } else if (index <= lastCommentEnd && /^\s*<!--/.test(text)) {
      const open = index;
      while (!lines[index]?.text.includes('-->')) index++;
      set(open, index, 'hidden');
    }
  }
  return result;
}

function fenceOf(text: string): Fence | null {
  const [, lead = '', marker, info = ''] = FENCE.exec(text) ?? [];
  return marker && !info.includes(marker.charAt(0)) ? { indent: lead.length, marker, info: info.trim() } : null;
}

const quotesMarkdown = ({ info }: Fence): boolean => /^(?:md|markdown)$/i.test(info);

/**
 * Inside quoted Markdown, a bare fence that stands apart from the line above and touches the one below opens code.
 * That is a guess, and a box after it withdraws it, since the box may be a task.
 */
function closeOfQuotedMarkdown(lines: Line[], open: number, opener: Fence): number | undefined {
  if (!quotesMarkdown(opener)) return undefined;
  const textAt = (index: number): string => lines[index]?.text.trim() ?? '';
  const inner: Fence[] = [];
  for (let index = open + 1; index < lines.length; index++) {
    if (inner.at(-1)?.info === '' && BOX_LINE.test(textAt(index))) return undefined;
    const fence = fenceOf(lines[index]?.text ?? '');
    if (fence && quotesMarkdown(fence)) return undefined;
    if (!fence?.marker.startsWith(opener.marker)) continue;
    const opens = fence.info !== '' || (/^$|:\**$/.test(textAt(index - 1).slice(-3)) && textAt(index + 1) !== '');
    if (opens) inner.push(fence);
    else if (!inner.pop()) return index;
  }
  return undefined;
}

/** CommonMark lets an unclosed fence swallow the rest of the file. Here that would hide tasks, so it answers -1. */
function findClose(lines: Line[], open: number, opener: Fence): number {
  let nested = false;
  for (let index = open + 1; index < lines.length; index++) {
    const text = lines[index]?.text ?? '';
    if (opener.indent > 1 && (BOX_LINE.exec(text)?.[1]?.length ?? Infinity) < opener.indent - 1) return -1;
    const fence = fenceOf(text);
    if (!fence?.marker.startsWith(opener.marker)) continue;
    if (fence.info === '' && !nested) return index;
    // Models nest fences of one length when they quote Markdown. Elsewhere a second opener means a missing close.
    if (fence.info !== '' && (nested || !quotesMarkdown(opener))) return -1;
    nested = fence.info !== '';
  }
  return -1;
}

/** One missing close pairs all later bare fences wrongly, so that the last one gets the blame. */
function likelierUnclosed(lines: Line[], { blocks, unclosed }: Classified): number {
  const last = unclosed.at(-1);
  if (last === undefined || fenceOf(lines[last]?.text ?? '')?.info) return -1;
  const suspect = blocks.find(
    ([open, close]) =>
      close < last &&
      /^\s*[^\s#-]/.test(lines[close + 1]?.text ?? '') &&
      lines.slice(open, close).some((line) => BOX_LINE.test(line.text)),
  );
  return suspect?.[0] ?? -1;
}

function endOfFrontMatter(lines: Line[]): number {
  if (lines[0]?.text.trim() !== '---' || !/^[\w-]+:/.test(lines[1]?.text ?? '')) return -1;
  const end = lines.findIndex((line, index) => index > 0 && (line.text.trim() === '---' || BOX_LINE.test(line.text)));
  return lines[end]?.text.trim() === '---' ? end : -1;
}
