import { createHash } from 'node:crypto';
import { constants, cpSync, existsSync, lstatSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateDir, unlessMissing } from '../files.js';
import type { Change, FileState } from './types.js';

/** Larger files are known by size and time alone, and no copy is saved. */
const LARGEST_SAVED_BYTES = 100 * 2 ** 20;
const UNSAVED = 'large:';

export function byPath<T extends { path: string }>(files: T[]): Map<string, T> {
  return new Map(files.map((file) => [file.path, file]));
}

/** A file's content stamp. `known` spares the reading when the file has not been touched since. */
export function stampOf(path: string, known?: FileState): Pick<FileState, 'stamp' | 'stat'> {
  const stats = unlessMissing(() => lstatSync(path));
  if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return { stamp: null, stat: '' };
  const stat = `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  if (known?.stat === stat) return { stamp: known.stamp, stat };
  if (stats.size > LARGEST_SAVED_BYTES) return { stamp: `${UNSAVED}${stat}`, stat };
  const content = stats.isFile() ? readFileSync(path) : readlinkSync(path);
  return { stamp: createHash('sha1').update(`${stats.mode}\0`).update(content).digest('hex'), stat };
}

export function newestChangeMs(root: string, paths: string[]): number {
  return paths.reduce((ms, path) => Math.max(ms, unlessMissing(() => lstatSync(join(root, path)).mtimeMs) ?? 0), 0);
}

/** Sorts changed paths by whether each existed before and exists now. */
export function classify(
  root: string,
  paths: Iterable<string>,
  existed: (path: string) => boolean,
): Pick<Change, 'created' | 'edited' | 'deleted'> {
  const kinds = { created: [] as string[], edited: [] as string[], deleted: [] as string[] };
  for (const path of paths) {
    const exists = unlessMissing(() => lstatSync(join(root, path))) !== null;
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
    if (!copy || existsSync(copy)) return;
    makePrivateDir(this.dir);
    unlessMissing(() => this.copy(join(this.root, file.path), copy));
  }

  /** Puts the file back as the user had it; false when it was too large to save. */
  restore(file: FileState): boolean {
    const copy = this.pathOf(file);
    if (!copy && file.stamp !== null) return false;
    rmSync(join(this.root, file.path), { force: true });
    if (copy) this.copy(copy, join(this.root, file.path));
    return true;
  }

  private copy(from: string, to: string): void {
    cpSync(from, to, { verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
  }
}
