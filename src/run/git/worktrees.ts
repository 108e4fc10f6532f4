// Making, resetting and removing the runner's own worktrees. Whoever calls these has saved what they hold.
import { chmodSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing } from '../../host/files.js';
import type { Git } from '../../host/git/git.js';
import { inTurn } from '../store/turns.js';
import { unlock } from './branch-and-index.js';
import type { GitFolder } from './folder.js';

/** A post-checkout hook is meant for a person's own switch of branch. */
const NO_HOOKS = ['-c', 'core.hooksPath=/dev/null'];

/** Git's list of worktrees is not safe to change from two processes at once. */
const oneAtATime = <T>(work: () => Promise<T>): Promise<T> => inTurn('worktrees', work);

/** Go's module cache, for one, is read-only. */
function makeWritable(dir: string): void {
  chmodSync(dir, 0o700);
  for (const entry of readdirSync(dir, { withFileTypes: true }))
    if (entry.isDirectory()) makeWritable(join(dir, entry.name));
}

/** For a file or folder in a worktree that a tool makes again. */
export async function removeWhole(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch {
    unlessMissing(() => makeWritable(path));
    await rm(path, { recursive: true, force: true });
  }
}

export async function removeWorktree(git: Git, root: string): Promise<void> {
  await removeWhole(root);
  // The second --force also removes one that git locked while it was being made.
  await oneAtATime(() => git.attempt(['worktree', 'remove', '--force', '--force', root]));
}

/** The folder that has the branch checked out, if any has. */
export async function findWorktreeOf(git: Git, branch: string): Promise<string | null> {
  const blocks = (await git.run(['worktree', 'list', '--porcelain'])).split('\n\n');
  const block = blocks.find((each) => each.split('\n').includes(`branch refs/heads/${branch}`));
  return /^worktree (.*)/.exec(block ?? '')?.[1] ?? null;
}

/** A worktree whose folder was deleted still holds its branch. */
export async function releaseBranch(git: Git, branch: string): Promise<void> {
  const holder = await findWorktreeOf(git, branch);
  if (holder && !unlessMissing(() => readdirSync(holder)))
    await oneAtATime(() => git.attempt(['worktree', 'remove', holder]));
}

/** Makes a worktree at `root`, in place of whatever an interrupted attempt left there. */
export async function addWorktree(git: Git, root: string, at: { branch: string } | { commit: string }): Promise<void> {
  if ('commit' in at) {
    await removeWhole(root);
    const args = ['worktree', 'add', '--quiet', '--force', '--force', '--detach', root, at.commit];
    return void (await oneAtATime(() => git.run([...NO_HOOKS, ...args])));
  }
  // With a branch, --force would also take one that someone has checked out.
  await removeWorktree(git, root);
  await releaseBranch(git, at.branch);
  await oneAtATime(() => git.run(['worktree', 'add', '--quiet', root, at.branch]));
}

/** Makes the tracked files those of `commit`. HEAD is detached first, so no branch moves with it. */
export async function resetWorktree(folder: GitFolder, commit: string): Promise<void> {
  await unlock(folder);
  await folder.git.run([...NO_HOOKS, 'checkout', '--quiet', '--force', '--no-recurse-submodules', '--detach', commit]);
}
