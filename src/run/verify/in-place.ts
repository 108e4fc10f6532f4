// Runs the checks in the checkout itself, for a project that passes nowhere else. Old code is never written there.
import { compareFiles } from '../git/change-files.js';
import type { FileState } from '../store/work.js';
import { isEnvFile } from '../workspace/junk.js';
import { readOwnership } from '../workspace/ownership.js';
import { byPath, readFolder } from '../workspace/read-folder.js';
import { codeChanges } from '../workspace/take-out.js';
import { hasGit, type WorkDir } from '../workspace/work-dir.js';

/** Whether the folder holds the commit's files and no others, apart from what checks have written. */
export async function holdsCommit(workDir: WorkDir, commit: string | null): Promise<boolean> {
  if (!hasGit(workDir) || !commit) return true;
  const now = await readFolder(workDir);
  const changes = await codeChanges(workDir, now.head, commit);
  const { clean, edited } = await compareFiles(workDir, changes);
  const [expected, { outputs }] = [byPath(changes), readOwnership(workDir)];
  const isForeign = ({ path, stamp }: FileState): boolean =>
    !expected.has(path) && outputs[path] !== stamp && !isEnvFile(path);
  return clean.length + edited.length === 0 && !now.files.some(isForeign);
}

/** What a person is told once, at the start. */
export const IN_PLACE_COSTS =
  'No task can be proven there, the original tests are not run on changed ones, and work is only claimed while you have uncommitted files.';
