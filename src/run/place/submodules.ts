// Work inside a submodule is no part of any commit that the runner makes, so it must be named, or saved.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Git } from '../../host/git/git.js';
import { buildTree, commitTree } from '../../host/git/index-file.js';
import type { Run } from '../run.js';
import { identityFor, type Site } from './site.js';
import { refFor } from './tree.js';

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
export async function nameSubmoduleWork(run: Run, root: string): Promise<string[]> {
  return (await changedSubmodules(new Git(root, run.env))).map(
    (inner) =>
      `The submodule ${relative(root, inner.root)} has uncommitted or unpushed work. The runner neither commits nor rolls back there.`,
  );
}

/** For a worktree that is about to go, and with it its own copy of each submodule. */
export async function saveSubmoduleWork(run: Run, site: Site, root: string, name: string): Promise<string[]> {
  const git = new Git(root, run.env);
  const notes: string[] = [];
  for (const [index, inner] of (await changedSubmodules(git)).entries()) {
    const tree = await buildTree(inner, 'HEAD', async (env) => void (await inner.run(['add', '--all'], { env })));
    const ref = refFor(run, `submodule-${name}-${index + 1}`);
    const commit = await commitTree(inner, tree, 'HEAD', 'Work in a submodule', await identityFor(inner));
    await inner.run(['update-ref', ref, commit]);
    await git.run(['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', inner.root, `+${ref}:${ref}`]);
    notes.push(
      `Work in the submodule ${relative(root, inner.root)} is not on the branch. In that submodule, run \`git fetch ${site.repo?.commonDir} ${ref}\` and look at FETCH_HEAD.`,
    );
  }
  return notes;
}
