// Changes to the branch and the index, which a person's git may be using too.
import { clearLocks } from '../../host/git/locks.js';
import { setEntries, type Entry } from '../../host/git/trees.js';
import { NeedsPerson, RalphError } from '../../loop/errors.js';
import type { GitWorkDir } from './work-dir.js';

/** Waits for someone's git to let go of the index and the branch, and removes the locks of a dead one. */
export async function unlock({ root, repo }: GitWorkDir): Promise<void> {
  await clearLocks(root, repo.gitDir).catch((cause: unknown) => {
    throw cause instanceof RalphError ? new NeedsPerson(cause.message, { cause }) : cause;
  });
}

export const branchRefOf = ({ repo }: GitWorkDir): string => (repo.branch ? `refs/heads/${repo.branch}` : 'HEAD');

/** Moves the run's own branch, and only if it still stands at `from`. The index and the files stay as they are. */
export async function moveBranch(
  workDir: GitWorkDir,
  from: string | null,
  to: string | null,
  why: string,
): Promise<boolean> {
  const [{ git }, ref] = [workDir, branchRefOf(workDir)];
  if (await git.moveRef(ref, from, to, why)) return true;
  const now = await git.resolve(ref);
  if (now !== from) return now === to;
  await unlock(workDir);
  return git.moveRef(ref, from, to, why);
}

const MOST_TRIES = 5;

/** Sets entries in the user's index, which an editor's `git status` may be holding at any moment. */
export async function updateIndex(workDir: GitWorkDir, entries: [string, Entry][]): Promise<void> {
  for (let tries = 1; entries.length > 0; tries++) {
    await unlock(workDir);
    try {
      return await setEntries(workDir.git, entries);
    } catch (error) {
      if (tries === MOST_TRIES) throw error;
    }
  }
}
