import { readText } from '../files.js';

/** Null until the whole line is written. */
export function readNumber(path: string): number | null {
  const text = readText(path);
  return text && /^\d+\n$/.test(text) ? Number(text) : null;
}
