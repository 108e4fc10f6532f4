// Changes to the branch and the index, which a person's git may be using too.
import { copyFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { retryWhileBusy } from '../../host/busy-files.js';
import { unlessMissing } from '../../host/files.js';
import { clearLocks } from '../../host/git/locks.js';
import { setEntries, type Entry } from '../../host/git/trees.js';
import { NeedsPerson, RalphError } from '../../loop/errors.js';
import { inTurn } from '../store/turns.js';
import type { GitFolder } from './folder.js';

/** Waits for someone's git to let go of the index and the branch, and removes the locks of a dead one. */
export async function unlock({ root, repo }: GitFolder): Promise<void> {
  await clearLocks(root, repo.gitDir).catch((cause: unknown) => {
    throw cause instanceof RalphError ? new NeedsPerson(cause.message, { cause }) : cause;
  });
}

export const branchRefOf = ({ repo }: GitFolder): string => (repo.branch ? `refs/heads/${repo.branch}` : 'HEAD');

/** Where the folder's own branch stands, whichever is checked out. Null before its first commit. */
export const tipOf = (folder: GitFolder): Promise<string | null> => folder.git.resolve(branchRefOf(folder));

/** Moves the folder's own branch, and only if it still stands at `from`. The index and the files stay as they are. */
export async function moveBranch(
  folder: GitFolder,
  from: string | null,
  to: string | null,
  why: string,
): Promise<boolean> {
  const [{ git }, ref] = [folder, branchRefOf(folder)];
  if (await git.moveRef(ref, from, to, why)) return true;
  const now = await git.resolve(ref);
  if (now !== from) return now === to;
  await unlock(folder);
  return git.moveRef(ref, from, to, why);
}

async function takeLock(folder: GitFolder, lock: string): Promise<void> {
  for (;;) {
    await unlock(folder);
    try {
      return writeFileSync(lock, '', { flag: 'wx' });
    } catch (error) {
      // An editor's `git status` may take it at any moment.
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

/** A copy keeps the index's time, by which git knows the entries that it must not trust. */
export function copyIndex({ repo }: GitFolder, name: string): string {
  const [index, copy] = [join(repo.gitDir, 'index'), join(repo.gitDir, name)];
  for (const path of [copy, `${copy}.lock`]) rmSync(path, { force: true });
  unlessMissing(() => {
    const { atime, mtime } = statSync(index);
    copyFileSync(index, copy);
    utimesSync(copy, atime, mtime);
  });
  return copy;
}

/**
 * Runs `work` under git's own lock on the index, which keeps a person's commit or switch of branch from coming in
 * between. What `work` changes through `env` then becomes the index.
 */
export function withIndexLocked<T>(folder: GitFolder, work: (env: NodeJS.ProcessEnv) => Promise<T>): Promise<T> {
  const index = join(folder.repo.gitDir, 'index');
  return inTurn(folder.root, async () => {
    await takeLock(folder, `${index}.lock`);
    const draft = `ralph-next-index-${process.pid}`;
    try {
      const next = copyIndex(folder, draft);
      const result = await work({ GIT_INDEX_FILE: next });
      unlessMissing(() => retryWhileBusy(() => renameSync(next, index)));
      return result;
    } finally {
      for (const path of [join(folder.repo.gitDir, draft), `${index}.lock`]) rmSync(path, { force: true });
    }
  });
}

export async function updateIndex(folder: GitFolder, entries: [string, Entry][]): Promise<void> {
  if (entries.length > 0) await withIndexLocked(folder, (env) => setEntries(folder.git, entries, env, true));
}
