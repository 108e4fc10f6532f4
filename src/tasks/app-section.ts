// The section of AGENTS.md that says how to start the app.
import { APP_PATH } from '../loop/app-path.js';
import { outlineOf } from './markdown/outline.js';
import { nameOf } from './markdown/roles.js';

export const GUIDE_FILE = 'AGENTS.md';

export interface AppSection {
  command: string;
  paths: string[];
  /** The section as it is written, and the rest of the document. */
  text: string;
  rest: string;
}

const HEADING = /^(?:(?:run|running|start|starting) )?(?:the )?app$/;
const START = /^[\s>*+-]*(?:start|run|command)\W*?:[*_\s]*(?:`([^`]+)`|([^`\s*_][^`]*)$)/i;
const PATHS = /^[\s>*+-]*(?:paths?|pages?)\W*?:/i;
const FENCE = /^\s*(?:```|~~~)/;
const LINE_CHARS = 2000;

/** With no label, only a section that speaks of PORT is meant for a runner. */
function commandIn(lines: string[]): string | undefined {
  const labelled = lines.map((line) => START.exec(line)?.slice(1).find(Boolean)).find(Boolean);
  if (labelled || !lines.some((line) => /\bPORT\b/.test(line))) return labelled;
  const fence = lines.findIndex((line) => FENCE.test(line));
  if (fence >= 0 && FENCE.test(lines[fence + 2] ?? '')) return lines[fence + 1]?.replace(/^\s*\$ /, '');
  const spans = lines.flatMap((line) => [...line.matchAll(/`([^`]+)`/g)].map(([, span = '']) => span));
  return spans.find((span) => /^[\w.]\S* \S|^\.\//.test(span));
}

export function appSectionIn(markdown: string): AppSection | null {
  const { blocks, lines } = outlineOf(markdown);
  for (const { index, end } of blocks.filter(({ kind, text }) => kind === 'heading' && HEADING.test(nameOf(text)))) {
    const body = lines.slice(index + 1, end).map(({ text }) => text.slice(0, LINE_CHARS).trimEnd());
    const command = commandIn(body)?.trim();
    if (!command || /^(?:none|n\/a)\b/i.test(command)) continue;
    const listed = body.filter((line) => PATHS.test(line)).flatMap((line) => line.split(/[\s,`]+/));
    const [from, to] = [lines[index]?.start ?? 0, lines[end]?.start ?? markdown.length];
    return {
      command,
      paths: listed.filter((word) => APP_PATH.test(word)),
      text: markdown.slice(from, to).trim(),
      rest: markdown.slice(0, from) + markdown.slice(to),
    };
  }
  return null;
}
