// Files and symbolic links, under names that need not be UTF-8. A link is never followed.
import { lstatSync, mkdirSync, readdirSync, rmdirSync, rmSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { decodeName, encodeName } from './file-names.js';
import { unlessMissing } from './files.js';

export const statEntry = (path: string): Stats | null => unlessMissing(() => lstatSync(encodeName(path)));

export const isRegularFile = (path: string): boolean => statEntry(path)?.isFile() ?? false;

export const listEntries = (dir: string): string[] =>
  unlessMissing(() => readdirSync(encodeName(dir), { encoding: 'buffer' }).map(decodeName)) ?? [];

export const makeFolderFor = (path: string): void => void mkdirSync(encodeName(dirname(path)), { recursive: true });

/** Whether a file can be put at `path` without removing a folder, or a file where a folder must be. */
export function hasRoomForFile(path: string): boolean {
  const canBeFolder = (dir: string): boolean => {
    const stats = statEntry(dir);
    return stats ? !stats.isFile() : canBeFolder(dirname(dir));
  };
  return !statEntry(path)?.isDirectory() && canBeFolder(dirname(path));
}

/** Whether a folder between `root` and the file is a link, which could lead anywhere. */
export function isBeyondLink(root: string, path: string): boolean {
  const dir = dirname(path);
  return dir !== '.' && (statEntry(join(root, dir))?.isSymbolicLink() === true || isBeyondLink(root, dir));
}

export function removeWithEmptyParents(root: string, path: string): void {
  unlessMissing(() => rmSync(encodeName(join(root, path)), { force: true }));
  for (let dir = dirname(path); dir !== '.' && listEntries(join(root, dir)).length === 0; dir = dirname(dir)) {
    unlessMissing(() => rmdirSync(encodeName(join(root, dir))));
  }
}
