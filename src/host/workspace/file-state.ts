import { createHash } from 'node:crypto';
import { lstatSync, readFileSync, readlinkSync, rmSync, statSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { copyEntry, isReadable, makePrivateDir, unlessMissing } from '../files.js';
import type { Change, FileState } from './types.js';

/** Larger files, and those we may not read, are known by size and time alone, and no copy is saved. */
const LARGEST_SAVED_BYTES = 100 * 2 ** 20;
const UNSAVED = 'large:';

const lstat = (path: string): Stats | null => unlessMissing(() => lstatSync(path));

export const isRegularFile = (path: string): boolean => lstat(path)?.isFile() ?? false;

export function byPath<T extends { path: string }>(files: T[]): Map<string, T> {
  return new Map(files.map((file) => [file.path, file]));
}

type Stamped = Pick<FileState, 'stamp' | 'stat'>;

/** A file's content stamp. `known` spares the reading when the file has not been touched since. */
export function stampOf(path: string, known?: Stamped): Stamped {
  const stats = lstat(path);
  if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return { stamp: null, stat: '' };
  const stat = `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  if (known?.stat === stat) return { stamp: known.stamp, stat };
  if (stats.size > LARGEST_SAVED_BYTES || (stats.isFile() && !isReadable(path)))
    return { stamp: `${UNSAVED}${stat}`, stat };
  const content = stats.isFile() ? readFileSync(path) : readlinkSync(path);
  return { stamp: createHash('sha1').update(`${stats.mode}\0`).update(content).digest('hex'), stat };
}

export function newestChangeMs(root: string, paths: string[]): number {
  return paths.reduce((ms, path) => Math.max(ms, lstat(join(root, path))?.mtimeMs ?? 0), 0);
}

/** Sorts changed paths by whether each existed before and exists now. */
export function classify(
  root: string,
  paths: Iterable<string>,
  existed: (path: string) => boolean,
): Pick<Change, 'created' | 'edited' | 'deleted'> {
  const kinds = { created: [] as string[], edited: [] as string[], deleted: [] as string[] };
  for (const path of paths) {
    const exists = lstat(join(root, path)) !== null;
    kinds[exists ? (existed(path) ? 'edited' : 'created') : 'deleted'].push(path);
  }
  return kinds;
}

/** Byte-exact copies of the user's uncommitted files, kept outside the checkout and named by stamp. */
export class SavedCopies {
  constructor(
    private readonly root: string,
    private readonly dir: string,
  ) {}

  pathOf({ stamp }: FileState): string | null {
    return stamp === null || stamp.startsWith(UNSAVED) ? null : join(this.dir, stamp);
  }

  save(file: FileState): void {
    const copy = this.pathOf(file);
    // A crash can leave a copy short.
    if (!copy || file.stat.startsWith(`${lstat(copy)?.size} `)) return;
    makePrivateDir(this.dir);
    unlessMissing(() => copyEntry(join(this.root, file.path), copy));
  }

  /** Puts the file back as the user had it; false when it has no copy or something else is in its way. */
  restore(file: FileState): boolean {
    const copy = this.pathOf(file);
    const path = join(this.root, file.path);
    if ((!copy && file.stamp !== null) || lstat(path)?.isDirectory() || !canBeFolder(dirname(path))) return false;
    if (copy) copyEntry(copy, path);
    else rmSync(path, { force: true });
    return true;
  }

  /** A sentence that tells the user where to find the copy. */
  whereIs(file: FileState): string {
    const copy = this.pathOf(file);
    return copy ? `Your version is saved as ${copy}.` : 'No copy of it is saved.';
  }
}

function canBeFolder(path: string): boolean {
  return unlessMissing(() => statSync(path))?.isDirectory() ?? canBeFolder(dirname(path));
}
