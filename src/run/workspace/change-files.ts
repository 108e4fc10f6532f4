// The one function that writes git's content over files. It overwrites only what is already in git, and merges the rest.
import { mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasRoomForFile, isBeyondLink, isRegularFile, removeWithEmptyParents, statEntry } from '../../host/entries.js';
import { copyEntry, rewriteFile } from '../../host/put-files.js';
import { encodeName } from '../../host/file-names.js';
import type { Git } from '../../host/git/git.js';
import { changesBetween, idOf, inScratchIndex, isPlainFile, pathsOf, setEntries, stage } from '../../host/git/trees.js';
import type { Entry, FileChange } from '../../host/git/trees.js';
import type { GitWorkDir } from './work-dir.js';

const isSubmodule = (entry: Entry): boolean => entry?.startsWith('160000') ?? false;

/** The object id of each file as it is in the folder. */
function idsInFolder({ git, root }: GitWorkDir, changes: FileChange[]): Promise<Map<string, string>> {
  const present = changes.filter(({ path }) => statEntry(join(root, path))?.isDirectory() === false);
  if (present.length === 0) return Promise.resolve(new Map<string, string>());
  return inScratchIndex(async (env) => {
    await stage(git, pathsOf(present), env);
    const listed = await git.list(['ls-files', '-z', '--stage'], { env });
    return new Map(listed.map((record) => [record.slice(record.indexOf('\t') + 1), record.split(' ')[1] ?? '']));
  });
}

/** A stored file as a checkout would write it. */
export const contentOf = (git: Git, path: string, entry: Entry): Promise<Buffer> =>
  git.bytes(['cat-file', '--filters', `--path=${path}`, idOf(entry) ?? '']);

async function inScratchDir<T>(work: (dir: string) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), 'ralph-files-'));
  try {
    return await work(dir);
  } finally {
    rmSync(dir, { recursive: true });
  }
}

/** `into` with the difference between `from` and `to`; null on a conflict. */
export function mergeBytes(git: Git, versions: Record<'into' | 'from' | 'to', Buffer>): Promise<Buffer | null> {
  return inScratchDir(async (dir) => {
    const names = ['into', 'from', 'to'] as const;
    for (const name of names) writeFileSync(join(dir, name), versions[name]);
    const { ok } = await git.attempt(['merge-file', '--quiet', ...names.map((name) => join(dir, name))]);
    return ok ? readFileSync(join(dir, 'into')) : null;
  });
}

/** Git empties a file before it fills it, and one that stayed half written would pass for a person's edit. */
function writeWhole({ git, root }: GitWorkDir, changes: FileChange[]): Promise<void> {
  const entries = changes.map(({ path, to }): [string, Entry] => [path, to]);
  return inScratchDir(async (dir) => {
    await inScratchIndex(async (env) => {
      await setEntries(git, entries, env);
      await git.run(['checkout-index', '--force', '--all', `--prefix=${dir}/`], { env });
    });
    for (const { path } of changes) copyEntry(join(dir, path), join(root, path));
  });
}

/** The file in the folder with the change merged in; null if that cannot be done. */
async function merged({ git, root }: GitWorkDir, { path, from, to }: FileChange): Promise<Buffer | null> {
  if (!isPlainFile(from) || !isPlainFile(to) || !isRegularFile(join(root, path))) return null;
  const [before, after] = [await contentOf(git, path, from), await contentOf(git, path, to)];
  return mergeBytes(git, { from: before, to: after, into: readFileSync(encodeName(join(root, path))) });
}

/** Python trusts a cached module whose source has the same size and the same whole second. */
function advanceTime(path: string, beforeMs: number | undefined): void {
  const second = Math.floor((beforeMs ?? 0) / 1000) + 1;
  if (isRegularFile(path) && path.endsWith('.py') && Date.now() < second * 1000)
    utimesSync(encodeName(path), second, second);
}

async function sortChanges(
  workDir: GitWorkDir,
  from: string | null,
  to: string | null,
  only?: Set<string>,
): Promise<Record<'clean' | 'edited', FileChange[]>> {
  const changes = (await changesBetween(workDir.git, from, to)).filter((change) => {
    const wanted = only?.has(change.path) ?? !workDir.roles.isManaged(change.path);
    return wanted && !isSubmodule(change.from) && !isSubmodule(change.to);
  });
  const ids = await idsInFolder(workDir, changes);
  const is = ({ path }: FileChange, entry: Entry): boolean => (ids.get(path) ?? null) === idOf(entry);
  return {
    clean: changes.filter((change) => is(change, change.from)),
    edited: changes.filter((change) => !is(change, change.from) && !is(change, change.to)),
  };
}

/** The files in which `changeFiles` would find other edits, or only those in which it could not merge them. */
export async function editedAmong(
  workDir: GitWorkDir,
  from: string | null,
  to: string | null,
  { unmergeable = false } = {},
): Promise<string[]> {
  const paths: string[] = [];
  for (const change of (await sortChanges(workDir, from, to)).edited) {
    if (!unmergeable || !(await merged(workDir, change))) paths.push(change.path);
  }
  return paths;
}

/**
 * Makes in the folder the change from one commit or tree to another, apart from the plan and the progress file, or in
 * `only` these paths. Doing it again changes nothing. Returns the paths that it left alone, because of someone's edit.
 */
export async function changeFiles(
  workDir: GitWorkDir,
  from: string | null,
  to: string | null,
  only?: Set<string>,
): Promise<string[]> {
  const { root } = workDir;
  const { clean, edited } = await sortChanges(workDir, from, to, only);
  const times = new Map(clean.map(({ path }) => [path, statEntry(join(root, path))?.mtimeMs]));
  for (const change of clean) if (!change.to) removeWithEmptyParents(root, change.path);
  const written = clean.filter(({ path, to }) => to && hasRoomForFile(join(root, path)) && !isBeyondLink(root, path));
  if (written.length > 0) await writeWhole(workDir, written);
  for (const { path } of written) advanceTime(join(root, path), times.get(path));
  const left = pathsOf(clean.filter((change) => change.to && !written.includes(change)));
  for (const change of edited) {
    const content = await merged(workDir, change);
    if (content) rewriteFile(join(root, change.path), content);
    else left.push(change.path);
  }
  return left;
}
