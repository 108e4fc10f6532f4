// Packs a worktree's state for a host, and gives a worktree the other machine's plan and progress file.
import { rmSync } from 'node:fs';
import { commitTree } from '../../host/git/trees.js';
import { CANDIDATE_SUBJECT } from '../git/move-work.js';
import type { PhaseContext } from '../store/phase-state.js';
import type { GitWorkDir } from '../workspace/work-dir.js';
import { carryFiles, filesAt, managedPlacesIn, putFiles, type CarriedFile } from './files.js';
import type { CallOrder } from './orders.js';

type PackedFolder = Pick<CallOrder, 'root' | 'head' | 'commit' | 'taskFile' | 'progressFile' | 'files'>;

/** A lane has the earlier work that its call goes on from in its index. */
export async function packFolder(context: PhaseContext, folder: GitWorkDir): Promise<PackedFolder> {
  const { git, root } = folder;
  const { taskFile, progressFile } = context.state;
  const [head = '', headTree] = (await git.run(['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
  const tree = await git.run(['write-tree']);
  const commit = tree === headTree ? head : await commitTree(git, tree, [head], CANDIDATE_SUBJECT);
  return { root, head, commit, taskFile, progressFile, files: carryFiles(managedPlacesIn(context, folder)) };
}

/** Gives a worktree the other machine's plan, progress file and STOP file in place of its own. */
export function replaceManaged(context: PhaseContext, folder: GitWorkDir, files: CarriedFile[]): void {
  for (const path of managedPlacesIn(context, folder).flatMap(filesAt)) rmSync(path);
  putFiles(files, folder.root);
}
