import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { statEntry } from './entries.js';
import { encodeName } from './file-names.js';
import { isReadable } from './files.js';

/** Larger files, and those we may not read, are known by size and time alone. */
const LARGEST_READ_BYTES = 20 * 2 ** 20;
const UNREAD = 'large:';

interface Stamped {
  /** Names the content and the mode; null where there is no file. */
  stamp: string | null;
  stat: string;
}

export const isUnread = (stamp: string | null): boolean => stamp?.startsWith(UNREAD) ?? false;

/** `known` spares the reading when the file has not been touched since. */
export function stampOf(path: string, known?: Stamped): Stamped {
  const stats = statEntry(path);
  if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return { stamp: null, stat: '' };
  const stat = `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  if (known?.stat === stat) return { stamp: known.stamp, stat };
  if (stats.size > LARGEST_READ_BYTES || (stats.isFile() && !isReadable(path)))
    return { stamp: `${UNREAD}${stats.size} ${stats.mtimeMs}`, stat };
  const content = stats.isFile() ? readFileSync(encodeName(path)) : readlinkSync(encodeName(path), 'buffer');
  return { stamp: createHash('sha1').update(`${stats.mode}\0`).update(content).digest('hex'), stat };
}
