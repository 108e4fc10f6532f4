import { constants, cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../../host/git/git.js';
import { RalphError } from '../../loop/errors.js';
import { makeSerial } from '../../loop/serial.js';
import { runShell, type Place } from '../gate/commands.js';
import type { Run } from '../run.js';

/** Git's list of worktrees is not safe to change from two processes at once. */
const oneAtATime = makeSerial();

/** Makes a worktree at `root`, in place of whatever an interrupted attempt left there. */
export async function addWorktree(git: Git, root: string, at: string[]): Promise<void> {
  await removeWorktree(git, root);
  await oneAtATime(() => git.run(['worktree', 'add', '--quiet', root, ...at]));
}

export function removeWorktree(git: Git, root: string): Promise<void> {
  return oneAtATime(async () => {
    rmSync(root, { recursive: true, force: true });
    // The second --force also removes one that git locked while it was being made.
    await git.attempt(['worktree', 'remove', '--force', '--force', root]);
  });
}

/** Gives a new worktree what git does not carry: the `copy` files, then whatever `setup` makes. */
export async function furnish(run: Run, place: Place, logDir: string): Promise<void> {
  const { copy, setup } = run.settings();
  for (const path of copy) {
    const from = join(run.record.dir, path);
    const options = { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE };
    if (existsSync(from)) cpSync(from, join(place.dir, path), options);
  }
  if (!setup) return;
  // The worktree is new, so the result of an earlier attempt says nothing about it.
  const result = await runShell(run, place, `${logDir}-${Date.now()}`, setup);
  if (!result.passed && !result.halted) throw new RalphError(`The setup command failed: ${result.excerpt.slice(-600)}`);
}
