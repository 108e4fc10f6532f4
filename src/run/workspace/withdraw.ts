// Takes a call's commits off the branch, so that nothing unchecked is ever left on it. Their work stays in the folder.
import { join } from 'node:path';
import { unfinishedOperation } from '../../host/git/repository.js';
import { once } from '../../host/records.js';
import { branchRefOf, moveBranch, unlock } from '../git/branch-and-index.js';
import { changeFiles } from '../git/change-files.js';
import { keepCommit } from '../git/refs.js';
import type { FrozenWork, Snapshot } from '../store/work.js';
import { branchFindingsSchema, readBranch } from './own-commits.js';
import { codeChanges } from './take-out.js';
import type { GitWorkDir } from './work-dir.js';

export const BRANCH_FILE = 'branch.json';

export interface Withdrawal extends Pick<FrozenWork, 'own' | 'published'> {
  notes: string[];
}

async function returnHead(workDir: GitWorkDir, base: string | null): Promise<void> {
  const { git, repo } = workDir;
  await unlock(workDir);
  const operation = unfinishedOperation(repo.gitDir);
  if (operation) await git.attempt([operation, '--quit']);
  if (repo.branch) await git.run(['symbolic-ref', 'HEAD', branchRefOf(workDir)]);
  else await git.run(['update-ref', '--no-deref', 'HEAD', base ?? '']);
}

export async function withdrawCommits(
  workDir: GitWorkDir,
  snapshot: Snapshot,
  now: Pick<Snapshot, 'head' | 'branch'>,
  { dir, name }: { dir: string; name: string },
): Promise<Withdrawal> {
  const { git, kind } = workDir;
  const findings = await once(join(dir, BRANCH_FILE), branchFindingsSchema, () => readBranch(workDir, snapshot, now));
  const { tip, base, ownOnTop, leftBranch, filesFrom, published } = findings;
  const isOurs = kind === 'lane' || leftBranch;
  const hasRewrittenBranch = leftBranch || (!ownOnTop && kind !== 'lane');
  const ref = hasRewrittenBranch && now.head && (await keepCommit(workDir, `commits-${name}`, now.head));

  if (isOurs) await returnHead(workDir, base);
  // If someone has built on the commits in this very instant, they stay.
  if (tip && !(await moveBranch(workDir, tip, base, 'hold back unchecked commits')))
    return {
      own: null,
      published: (await git.run(['rev-list', tip, ...(base ? [`^${base}`] : [])])).split('\n'),
      notes: [],
    };
  if (!isOurs && (ownOnTop || now.branch !== snapshot.branch))
    return { own: tip && tip !== base ? { base, tip } : null, published, notes: [] };

  if (filesFrom !== base) await changeFiles(workDir, await codeChanges(workDir, filesFrom, base));
  if (
    hasRewrittenBranch ||
    filesFrom !== base ||
    unfinishedOperation(workDir.repo.gitDir) ||
    (await git.conflicts()).length > 0
  ) {
    await unlock(workDir);
    await git.run(['read-tree', '--reset', await git.treeish(base)]);
  }
  const note = `The agent left the branch or changed its history. The branch is back; its commits are on ${ref}.`;
  return { own: null, published, notes: ref ? [note] : [] };
}
