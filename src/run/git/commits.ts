// Cached reads of commits, since one landing asks about the same ones many times.
import { commitTree, treeOf } from '../../host/git/trees.js';
import { remember } from '../store/remember.js';
import { CANDIDATE_SUBJECT } from './move-work.js';
import type { Keeper } from './refs.js';

/** For a commit's id, never a name. */
export const treeOfCommit = ({ git, refPrefix }: Keeper, commit: string | null): Promise<string> =>
  remember(`${refPrefix} tree ${commit}`, () => treeOf(git, commit));

/** A commit for checks to run on. The same tree gives the same commit. */
export function commitForChecks({ git, refPrefix }: Keeper, tree: string, parent: string | null): Promise<string> {
  return remember(`${refPrefix} commit ${tree} ${parent}`, async () => {
    const commit = await commitTree(git, tree, [parent], CANDIDATE_SUBJECT);
    await remember(`${refPrefix} tree ${commit}`, () => Promise.resolve(tree));
    return commit;
  });
}
