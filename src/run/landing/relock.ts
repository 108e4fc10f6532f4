// Where only lock files conflict, their package manager writes them again from the merged manifests.
import { dirname, join } from 'node:path';
import { buildTree, commitTree, stage } from '../../host/git/trees.js';
import { once } from '../../host/records.js';
import { runShell } from '../exec/command.js';
import { withVersionsOf, type Merged } from '../git/merge.js';
import { CANDIDATE_SUBJECT } from '../git/move-work.js';
import { maybeText } from '../store/fact-schemas.js';
import type { PhaseContext } from '../store/phase-state.js';
import { supplyFor, type Subject } from '../verify/check-commit.js';
import { inCheckWorktree } from '../verify/check-worktrees.js';
import { isEnvFile } from '../workspace/junk.js';
import { managerOf } from '../workspace/lock-files.js';
import { mainOf } from '../workspace/work-dir.js';

/** `merged` as it is if that cannot be done. `onto` is the commit or tree that the work was put on. */
export async function withNewLockFiles(
  context: PhaseContext,
  merged: Merged,
  onto: string | null,
  subject: Pick<Subject, 'dependencies' | 'dir'>,
): Promise<Merged> {
  const { conflicts } = merged;
  if (conflicts.length === 0 || !conflicts.every((path) => managerOf(path))) return merged;
  const { git } = mainOf(context);
  const tree = await withVersionsOf(git, merged.tree, onto, conflicts);
  const logDir = join(subject.dir, `relock-${tree.slice(0, 10)}`);
  const relocked = await once(`${logDir}.json`, maybeText, async () => {
    const commit = await commitTree(git, tree, [], CANDIDATE_SUBJECT);
    // A package manager may write into the installed packages, so this worktree is given none.
    const { dependencies } = await supplyFor(context, subject);
    const supply = {
      dependencies: { ...dependencies, paths: dependencies.paths.filter(isEnvFile) },
      mayInstall: false,
    };
    const job = { logDir, commit, purpose: 'old-code' as const, supply, startsClean: true };
    const { result } = await inCheckWorktree(context, job, async ({ folder }) => {
      for (const [index, path] of conflicts.entries()) {
        const place = { ...folder, dir: join(folder.root, dirname(path)) };
        if (!(await runShell(context.run, place, join(logDir, String(index)), managerOf(path)?.relock ?? '')).passed)
          return null;
      }
      return buildTree(folder.git, tree, (env) => stage(folder.git, conflicts, env));
    });
    return result;
  });
  return relocked ? { tree: relocked, conflicts: [] } : merged;
}
