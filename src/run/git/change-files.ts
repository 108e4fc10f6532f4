// The one function that writes git's content over files where people work, or removes them. It replaces only a file
// whose content git has stored, and merges into any other.
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { hasRoomForFile, isBeyondLink, isRegularFile, removeWithEmptyParents, statEntry } from '../../host/entries.js';
import { encodeName } from '../../host/file-names.js';
import { inScratchDir } from '../../host/files.js';
import type { Git } from '../../host/git/git.js';
import {
  entriesOf,
  idOf,
  inScratchIndex,
  isPlainFile,
  isSubmodule,
  pathsOf,
  setEntries,
  stage,
  type Entry,
  type FileChange,
} from '../../host/git/trees.js';
import { copyEntry, rewriteFile } from '../../host/put-files.js';
import type { GitFolder } from './folder.js';
import { mergeBytes } from './merge.js';

/** Whether git would see a file at this path: it does not look through a link. */
const hasFile = (root: string, path: string): boolean =>
  statEntry(join(root, path))?.isDirectory() === false && !isBeyondLink(root, path);

/** The object id of each file as it is in the folder. */
function idsInFolder({ git, root }: GitFolder, paths: string[]): Promise<Map<string, string>> {
  const present = paths.filter((path) => hasFile(root, path));
  if (present.length === 0) return Promise.resolve(new Map<string, string>());
  return inScratchIndex(async (env) => {
    await stage(git, present, env);
    const listed = await git.list(['ls-files', '-z', '--stage'], { env });
    return new Map(listed.map((record) => [record.slice(record.indexOf('\t') + 1), record.split(' ')[1] ?? '']));
  });
}

/** A stored file as a checkout would write it. */
export const contentOf = (git: Git, path: string, entry: Entry): Promise<Buffer> =>
  git.bytes(['cat-file', '--filters', `--path=${path}`, idOf(entry) ?? '']);

/** Git empties a file before it fills it, and one that stayed half written would pass for a person's edit. */
function writeWhole({ git, root }: GitFolder, changes: FileChange[]): Promise<void> {
  return inScratchDir(async (dir) => {
    await inScratchIndex(async (env) => {
      await setEntries(git, entriesOf(changes), env);
      await git.run(['checkout-index', '--force', '--all', `--prefix=${dir}/`], { env });
    });
    for (const { path } of changes) copyEntry(join(dir, path), join(root, path));
  });
}

/** The file in the folder with the change merged in; null if that cannot be done. */
async function merged({ git, root }: GitFolder, { path, from, to }: FileChange): Promise<Buffer | null> {
  if (!isPlainFile(from) || !isPlainFile(to) || !hasFile(root, path) || !isRegularFile(join(root, path))) return null;
  const [base, theirs] = [await contentOf(git, path, from), await contentOf(git, path, to)];
  return mergeBytes(git, { base, theirs, ours: readFileSync(encodeName(join(root, path))) });
}

/** Python trusts a cached module whose source has the same size and the same whole second. */
function advanceTime(path: string, beforeMs: number | undefined): void {
  const second = Math.floor((beforeMs ?? 0) / 1000) + 1;
  if (isRegularFile(path) && path.endsWith('.py') && Date.now() < second * 1000)
    utimesSync(encodeName(path), second, second);
}

/** The changes that the folder lacks: `clean` where it has the old file, and `edited` where it has a third version. */
export async function compareFiles(
  folder: GitFolder,
  all: FileChange[],
): Promise<Record<'clean' | 'edited', FileChange[]>> {
  const changes = all.filter(({ from, to }) => !isSubmodule(from) && !isSubmodule(to));
  const ids = await idsInFolder(folder, pathsOf(changes));
  const is = ({ path }: FileChange, entry: Entry): boolean => (ids.get(path) ?? null) === idOf(entry);
  return {
    clean: changes.filter((change) => is(change, change.from)),
    edited: changes.filter((change) => !is(change, change.from) && !is(change, change.to)),
  };
}

/** Makes the changes in the folder. Doing it again changes nothing. Returns the paths in which someone's edit was in the way. */
export async function changeFiles(folder: GitFolder, changes: FileChange[]): Promise<string[]> {
  const { root } = folder;
  const { clean, edited } = await compareFiles(folder, changes);
  const times = new Map(clean.map(({ path }) => [path, statEntry(join(root, path))?.mtimeMs]));
  for (const change of clean) if (!change.to) removeWithEmptyParents(root, change.path);
  const written = clean.filter(({ path, to }) => to && hasRoomForFile(join(root, path)) && !isBeyondLink(root, path));
  if (written.length > 0) await writeWhole(folder, written);
  for (const { path } of written) advanceTime(join(root, path), times.get(path));

  const left = pathsOf(clean.filter((change) => change.to && !written.includes(change)));
  for (const change of edited) {
    const content = await merged(folder, change);
    if (content) rewriteFile(join(root, change.path), content);
    else left.push(change.path);
  }
  return left;
}
