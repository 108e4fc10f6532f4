// Work inside a submodule is no part of any commit that the runner makes, so it must be named, or saved.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Git } from '../../host/git/git.js';
import { buildTree, commitTree } from '../../host/git/trees.js';
import { relativePath } from '../../host/paths.js';
import { identityFor } from './identity.js';
import type { GitWorkDir } from './work-dir.js';

/** The checked-out submodules, at any depth, with changes or with commits that no remote has. */
async function changedSubmodules(git: Git): Promise<Git[]> {
  if (!existsSync(join(git.root, '.gitmodules'))) return [];
  const roots = await git.list([
    'submodule',
    '--quiet',
    'foreach',
    '--recursive',
    'printf "%s\\0" "$toplevel/$sm_path"',
  ]);
  const changed: Git[] = [];
  for (const inner of roots.map((root) => new Git(root, git.env))) {
    const isDirty = await inner.run(['status', '--porcelain']);
    if (isDirty || (await inner.run(['rev-list', '-1', 'HEAD', '--not', '--remotes', '--tags']))) changed.push(inner);
  }
  return changed;
}

/** For a tree that stays. */
export async function nameSubmoduleWork({ git, root }: GitWorkDir): Promise<string[]> {
  return (await changedSubmodules(git)).map(
    (inner) =>
      `The submodule ${relativePath(root, inner.root)} has uncommitted or unpushed work. ralph-client neither commits nor rolls back there.`,
  );
}

/** For a worktree that is about to go, and with it its own copy of each submodule. */
export async function saveSubmoduleWork({ git, root, repo, refPrefix }: GitWorkDir, name: string): Promise<string[]> {
  const notes: string[] = [];
  for (const [index, inner] of (await changedSubmodules(git)).entries()) {
    const tree = await buildTree(inner, 'HEAD', (env) => inner.run(['add', '--all'], { env }));
    const ref = `${refPrefix}submodule-${name}-${index + 1}`;
    const commit = await commitTree(inner, tree, ['HEAD'], 'Work in a submodule', { env: await identityFor(inner) });
    await inner.run(['update-ref', ref, commit]);
    await git.run(['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', inner.root, `+${ref}:${ref}`]);
    notes.push(
      `Work in the submodule ${relativePath(root, inner.root)} is not on the branch. In that submodule, run \`git fetch ${repo.commonDir} ${ref}\` and look at FETCH_HEAD.`,
    );
  }
  return notes;
}
