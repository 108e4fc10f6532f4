// A new worktree's submodules are empty folders. The checkout has their commits, so they need no network.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Git } from '../../host/git/git.js';

/** With `follows`, one that is there already moves to the commit that the worktree records for it. */
export async function cloneSubmodules(git: Git, usersRoot: string, follows: boolean): Promise<void> {
  if (!existsSync(join(git.root, '.gitmodules'))) return;
  for (const record of await git.list(['ls-files', '-z', '--stage'])) {
    const [, commit, path] = /^160000 (\w+) 0\t(.*)$/s.exec(record) ?? [];
    if (!commit || !path || !existsSync(join(usersRoot, path, '.git'))) continue;
    const inner = new Git(join(git.root, path), git.env);
    const isNew = !existsSync(join(inner.root, '.git'));
    const clone = ['clone', '--quiet', '--shared', '--no-checkout', '--', join(usersRoot, path), inner.root];
    if (isNew ? !(await git.attempt(clone)).ok : !follows) continue;
    await inner.attempt(['checkout', '--quiet', '--force', '--detach', commit]);
    // A commit that no remote has would pass for an agent's work.
    await inner.attempt(['update-ref', 'refs/remotes/origin/recorded', commit]);
    await cloneSubmodules(inner, join(usersRoot, path), follows);
  }
}
