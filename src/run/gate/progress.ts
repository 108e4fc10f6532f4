import { appendFileSync, mkdirSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { readSlice, sizeOf } from '../../host/files.js';

const TAIL_BYTES = 6000;

/** The end of the progress file, from the start of a line. */
export function progressTail(path: string): string {
  const tail = readSlice(path, -TAIL_BYTES);
  return (sizeOf(path) > TAIL_BYTES ? tail.slice(tail.indexOf('\n') + 1) : tail).trim();
}

/** Makes `entry` what follows the first `keptBytes`. Doing it again replaces the entry and adds no second one. */
export function putEntry(path: string, keptBytes: number, entry: string): void {
  mkdirSync(dirname(path), { recursive: true });
  if (sizeOf(path) > keptBytes) truncateSync(path, keptBytes);
  const open = sizeOf(path) > 0 && readSlice(path, -1) !== '\n';
  appendFileSync(path, `${open ? '\n' : ''}${entry}\n`);
}
