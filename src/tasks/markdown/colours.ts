// A plan that was captured from a terminal has colour codes around its bullets and boxes.
import { applyEdits, type Edit } from '../edits.js';

// eslint-disable-next-line no-control-regex
const CODE = /\x1b(?:\[[\d;:?]*[A-Za-z]|\(B)/g;

export const withoutColours = (text: string): string => text.replace(CODE, '');

/** Applies edits whose offsets are those of `withoutColours(text)`. Every code stays. */
export function editAroundColours(text: string, edits: Edit[]): string {
  let removed = 0;
  const codes = [...text.matchAll(CODE)].map(({ 0: code, index }) => {
    const at = index - removed;
    removed += code.length;
    return { code, at };
  });
  const joined = (some: typeof codes): string => some.map(({ code }) => code).join('');
  const shift = ({ start, end, text: replacement }: Edit): Edit => {
    const before = joined(codes.filter(({ at }) => at <= start)).length;
    const inside = joined(codes.filter(({ at }) => at > start && at < end));
    return { start: start + before, end: end + before + inside.length, text: replacement + inside };
  };
  return applyEdits(text, edits.map(shift));
}
