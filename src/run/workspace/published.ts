// An agent's commits that cannot be taken off the branch, because they are pushed or others have built on them.
import { commitTree, pathsOf, treeOf } from '../../host/git/trees.js';
import { moveBranch, tipOf } from '../git/branch-and-index.js';
import { revertPatches } from '../git/merge.js';
import type { FrozenWork, Work } from '../store/work.js';
import { freeze } from './freeze.js';
import { readFolder } from './read-folder.js';
import { codeChanges } from './take-out.js';
import type { GitWorkDir } from './work-dir.js';

export const PUBLISHED_NOTE =
  'The agent had published this work, so a commit reverts it. That commit is not pushed yet.';

const MESSAGE = 'Revert work that was published before it passed the checks\n';

/** Reverts them on the branch. Their work stays in the folder, uncommitted, as part of `work`, which is returned. */
export async function revertPublished(
  workDir: GitWorkDir,
  { base, origin }: Pick<FrozenWork, 'base' | 'origin'>,
  work: Work,
): Promise<FrozenWork> {
  const { git } = workDir;
  const tip = await tipOf(workDir);
  const { tree } = await revertPatches(git, tip, [{ from: origin, to: base }]);
  if (tree !== (await treeOf(git, tip)))
    await moveBranch(workDir, tip, await commitTree(git, tree, [tip], MESSAGE, { signed: true }), 'revert');
  const paths = [...new Set([...work.paths, ...pathsOf(await codeChanges(workDir, origin, base))])];
  return freeze(workDir, { work: { ...work, paths } }, await readFolder(workDir, work.shared));
}
