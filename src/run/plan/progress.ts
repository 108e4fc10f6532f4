import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { readSlice, sizeOf } from '../../host/files.js';

const TAIL_BYTES = 6000;

/** The end of the progress file, from the start of a line. */
export function progressTail(path: string): string {
  const tail = readSlice(path, -TAIL_BYTES);
  return (sizeOf(path) > TAIL_BYTES ? tail.slice(tail.indexOf('\n') + 1) : tail).trim();
}

const endsWith = (path: string, text: string): boolean => readSlice(path, -Buffer.byteLength(text)) === text;

/** Doing it again adds no second entry. */
export function addEntry(path: string, entry: string): void {
  if (entry === '' || endsWith(path, `${entry}\n`)) return;
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, `${sizeOf(path) > 0 && !endsWith(path, '\n') ? '\n' : ''}${entry}\n`);
}
