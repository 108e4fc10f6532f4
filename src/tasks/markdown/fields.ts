// The `Verify:` and `Model:` lines under a task.
import { commandsInVerify } from '../checks/verify.js';
import { modelNamed } from '../read-title.js';
import type { Line } from './lines.js';
import type { Block } from './outline.js';

const field = (name: string): RegExp => new RegExp(`^[*_]{0,2}${name}[*_]{0,2} ?:(?:\\*\\*|__)?\\s*(.*)`, 'i');
const VERIFY = field('verify');
const MODEL = field('model');

/** A line under a task, or a cell of its row as "Column: value". */
type Note = Pick<Block, 'text'> & Partial<Block>;

export function verifyIn(notes: Note[], lines: Line[]): string[] {
  const values = notes.flatMap(({ text, children = [], index }) => {
    const value = VERIFY.exec(text)?.[1];
    if (value === undefined) return [];
    if (value !== '' || index === undefined) return [value];
    return fenceAfter(index, lines) ?? children.map((child) => child.text.replace(/^\[.\] /, ''));
  });
  return [...new Set(values.flatMap(commandsInVerify))];
}

/** The lines of a shell fence as one code span, so that a `cd` holds for what follows it. */
function fenceAfter(index: number, lines: Line[]): string[] | null {
  let at = index + (lines[index + 1]?.text.trim() ? 1 : 2);
  if (lines[at]?.kind !== 'fence') return null;
  if (!/[`~] ?(?:bash|sh|shell|zsh|)$/.test(lines[at]?.text.trimEnd() ?? '')) return [];
  const code: string[] = [];
  while (lines[++at]?.kind === 'code') code.push(lines[at]?.text.trim() ?? '');
  const commands = code
    .join('\n')
    .replaceAll('\\\n', '')
    .split('\n')
    .filter((line) => line !== '' && !line.startsWith('#'));
  // A remark would swallow the commands joined after it, and a loop cannot be joined at all.
  const joins = !commands.some((line) => / #|^(?:for|while|if|case) |<</.test(line));
  return joins ? [`\`${commands.join(' && ')}\``] : [];
}

export function modelIn(notes: Note[]): string | null {
  return notes.map(({ text }) => modelNamed(MODEL.exec(text)?.[1] ?? '')).find(Boolean) ?? null;
}
