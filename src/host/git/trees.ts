// Comparing trees, setting index entries, and building commits beside the user's index.
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Git } from './git.js';

/** A file as git stores it: `mode object-id`. Null where it has none. */
export type Entry = string | null;

export interface FileChange {
  path: string;
  from: Entry;
  to: Entry;
}

export const UNMERGED = 'unmerged';

export const entryOf = (mode?: string, id?: string): Entry => (mode === '000000' ? null : `${mode} ${id}`);
export const idOf = (entry: Entry): string | null => entry?.split(' ')[1] ?? null;
export const isPlainFile = (entry: Entry): boolean => entry?.startsWith('100') ?? false;
export const isSubmodule = (entry: Entry): boolean => entry?.startsWith('160000') ?? false;
export const pathsOf = (files: { path: string }[]): string[] => files.map(({ path }) => path);
export const nulSeparated = (lines: string[]): string => lines.map((line) => `${line}\0`).join('');

/** Null stands for a branch with no commit. */
export async function changesBetween(git: Git, from: string | null, to: string | null): Promise<FileChange[]> {
  if (from === to) return [];
  const trees = [await git.treeish(from), await git.treeish(to)];
  const records = await git.list(['diff-tree', '-r', '-z', '--no-renames', ...trees]);
  return records.flatMap((record, at) => {
    if (at % 2) return [];
    const [fromMode, toMode, fromId, toId] = record.slice(1).split(' ');
    return { path: records[at + 1] ?? '', from: entryOf(fromMode, fromId), to: entryOf(toMode, toId) };
  });
}

/** By its new path, the old path of each file that git takes for moved. */
export async function renamesBetween(git: Git, from: string | null, to: string | null): Promise<Map<string, string>> {
  const trees = [await git.treeish(from), await git.treeish(to)];
  const records = await git.list([
    'diff-tree',
    '-r',
    '-z',
    '--find-renames',
    '--diff-filter=R',
    '--name-status',
    ...trees,
  ]);
  return new Map(records.flatMap((_, at) => (at % 3 ? [] : [[records[at + 2] ?? '', records[at + 1] ?? ''] as const])));
}

/** Stores content as a file with the mode of `like`. */
export const storeFile = async (git: Git, like: Entry, input: string | Buffer): Promise<Entry> =>
  `${like?.split(' ')[0] ?? '100644'} ${await git.run(['hash-object', '-w', '--stdin', '--no-filters'], { input })}`;

export const entriesOf = (changes: FileChange[]): [string, Entry][] => changes.map(({ path, to }) => [path, to]);

/** A conflict cannot be made again, so its path is left as it is. An index that `isKept` is also refreshed. */
export async function setEntries(
  git: Git,
  entries: [string, Entry][],
  env: NodeJS.ProcessEnv,
  isKept = false,
): Promise<void> {
  const lines = entries.flatMap(([path, entry]) => (entry && entry !== UNMERGED ? `${entry}\t${path}` : []));
  const removed = entries.flatMap(([path, entry]) => (entry ? [] : path));
  if (removed.length > 0)
    await git.run(['update-index', '--force-remove', '-z', '--stdin'], { input: nulSeparated(removed), env });
  // An entry that is set this way has no size or time, so git reads its file for every status until it is refreshed.
  const refresh = isKept ? ['-q', '--unmerged', '--refresh'] : [];
  if (lines.length > 0)
    await git.run(['update-index', ...refresh, '-z', '--index-info'], { input: nulSeparated(lines), env });
}

/** Stages paths as they are in the work tree, whether added, changed or deleted. */
export async function stage(git: Git, paths: string[], env?: NodeJS.ProcessEnv): Promise<void> {
  if (paths.length === 0) return;
  await git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
    input: nulSeparated(paths),
    env,
  });
}

/** Those of `paths` that git ignores. With `evenTracked` the rules alone decide. */
export async function ignoredAmong(git: Git, paths: string[], { evenTracked = false } = {}): Promise<string[]> {
  if (paths.length === 0) return [];
  // It takes no literal pathspecs, and a name that starts with a colon would be read as a pattern.
  const args = ['--no-literal-pathspecs', 'check-ignore', '-z', '--stdin', ...(evenTracked ? ['--no-index'] : [])];
  const { stdout } = await git.attempt(args, { input: nulSeparated(paths.map((path) => `./${path}`)) });
  return paths.filter((path) => stdout.split('\0').includes(`./${path}`));
}

export async function inScratchIndex<T>(work: (env: NodeJS.ProcessEnv) => Promise<T>): Promise<T> {
  const env = { GIT_INDEX_FILE: join(tmpdir(), `ralph-index-${randomUUID()}`) };
  try {
    return await work(env);
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

/** The tree that results from editing `base` in a scratch index. */
export function buildTree(
  git: Git,
  base: string | null,
  edit: (env: NodeJS.ProcessEnv) => Promise<unknown>,
): Promise<string> {
  return inScratchIndex(async (env) => {
    if (base) await git.run(['read-tree', base], { env });
    await edit(env);
    return git.run(['write-tree'], { env });
  });
}

export const treeWith = (git: Git, base: string | null, entries: [string, Entry][]): Promise<string> =>
  buildTree(git, base, (env) => setEntries(git, entries, env));

export const treeOf = (git: Git, commit: string | null): Promise<string> =>
  commit ? git.run(['rev-parse', `${commit}^{tree}`]) : git.treeish(null);

/** Makes a commit on no branch. One that is meant for a branch is `signed`, if the repository signs its commits. */
export async function commitTree(
  git: Git,
  tree: string,
  parents: (string | null)[],
  message: string,
  { env = {}, signed = false } = {},
): Promise<string> {
  const signs = signed && (await git.attempt(['config', '--bool', 'commit.gpgsign'])).stdout === 'true';
  const flags = [...parents.flatMap((parent) => (parent ? ['-p', parent] : [])), ...(signs ? ['-S'] : [])];
  return git.run(['commit-tree', tree, ...flags], { input: message, env });
}
