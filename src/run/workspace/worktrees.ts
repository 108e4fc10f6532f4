// Making and removing git worktrees.
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { moveEntry } from '../../host/put-files.js';
import { unlessMissing } from '../../host/files.js';
import type { Git } from '../../host/git/git.js';
import { changesBetween, pathsOf } from '../../host/git/trees.js';
import { listSome } from '../../loop/format.js';
import type { Run } from '../store/run.js';
import { inTurn } from '../store/turns.js';
import type { Candidate } from '../store/work.js';
import { freeze } from './candidate.js';
import { readLeftover } from './leftover.js';
import { readFolder } from './read-folder.js';
import { keepCandidate } from './refs.js';
import { describeSaved, endSwap } from './save.js';
import { tearDownWorktree } from './set-up.js';
import { saveSubmoduleWork } from './submodules.js';
import type { GitWorkDir } from './work-dir.js';

/** Git's list of worktrees is not safe to change from two processes at once. */
const oneAtATime = <T>(work: () => Promise<T>): Promise<T> => inTurn('worktrees', work);

/** Go's module cache, for one, is read-only. */
function makeWritable(dir: string): void {
  chmodSync(dir, 0o700);
  for (const entry of readdirSync(dir, { withFileTypes: true }))
    if (entry.isDirectory()) makeWritable(join(dir, entry.name));
}

function removeFolder(root: string): void {
  try {
    rmSync(root, { recursive: true, force: true });
  } catch {
    unlessMissing(() => makeWritable(root));
    rmSync(root, { recursive: true, force: true });
  }
}

/** For a worktree that holds nobody's work. */
export async function removeWorktree(git: Git, root: string): Promise<void> {
  removeFolder(root);
  // The second --force also removes one that git locked while it was being made.
  await oneAtATime(() => git.attempt(['worktree', 'remove', '--force', '--force', root]));
}

/** A worktree whose folder was deleted still holds its branch. */
async function releaseBranch(git: Git, branch: string): Promise<void> {
  for (const block of (await git.run(['worktree', 'list', '--porcelain'])).split('\n\n')) {
    const root = /^worktree (.*)/.exec(block)?.[1];
    const isStale =
      root && block.split('\n').includes(`branch refs/heads/${branch}`) && !unlessMissing(() => readdirSync(root));
    if (isStale) await git.attempt(['worktree', 'remove', root]);
  }
}

/** Makes a worktree at `root`, in place of whatever an interrupted attempt left there. With no branch it is detached. */
export async function addWorktree(git: Git, root: string, branch: string | null): Promise<void> {
  // With a branch, --force would also take one that someone has checked out.
  if (branch) await removeWorktree(git, root);
  else removeFolder(root);
  const what = branch ? [root, branch] : ['--force', '--force', '--detach', root, 'HEAD'];
  await oneAtATime(async () => {
    if (branch) await releaseBranch(git, branch);
    await git.run(['worktree', 'add', '--quiet', ...what]);
  });
}

async function hasLanded(main: Git, { commit, work }: Candidate): Promise<boolean> {
  const differences = await changesBetween(main, commit, await main.resolve('HEAD'));
  return !differences.some(({ path }) => work.paths.includes(path));
}

/** Saves all that a worktree holds beyond its commit and what git ignores, then removes it. Says where that went. */
export async function closeWorktree(run: Run, workDir: GitWorkDir, main: Git, name: string): Promise<string[]> {
  const { root, keptDir } = workDir;
  await endSwap(workDir);
  const troubles = await tearDownWorktree(run, workDir, name);
  const { outputs, owner, title } = readLeftover(workDir);
  const now = await readFolder(workDir);
  const paths = pathsOf(now.files.filter(({ path, stamp }) => outputs[path] !== stamp));
  const candidate = paths.length > 0 ? await freeze(workDir, { work: { paths, shared: [] } }, now) : null;
  const label = { name: `unfinished-${owner ?? name}`, subject: 'Unfinished work', title };
  const ref = candidate && !(await hasLanded(main, candidate)) && (await keepCandidate(workDir, candidate, label));
  const moved = [...pathsOf(candidate?.leftOut ?? []), ...now.nested];
  for (const path of moved) moveEntry(join(root, path), join(keptDir, name, path));
  const notes = [
    ...(ref ? [`Unfinished work ${describeSaved({ ref, paths: candidate.work.paths })}`] : []),
    ...(moved.length > 0 ? [`What git could not take (${listSome(moved)}) is kept in ${join(keptDir, name)}.`] : []),
    ...(await saveSubmoduleWork(workDir, name)),
    ...troubles,
  ];
  await removeWorktree(main, root);
  rmSync(workDir.leftoverPath, { force: true });
  return notes;
}
