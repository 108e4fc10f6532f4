// The end of a worktree in which agents have worked.
import { join } from 'node:path';
import type { Git } from '../../host/git/git.js';
import { pathsOf } from '../../host/git/trees.js';
import { moveEntry } from '../../host/put-files.js';
import { listSome } from '../../loop/format.js';
import type { Run } from '../store/run.js';
import { noteTakenOut } from '../store/saved-candidates.js';
import { freeze } from './freeze.js';
import { readOwnership } from './ownership.js';
import { readFolder } from './read-folder.js';
import { tearDown } from './set-up.js';
import { saveSubmoduleWork } from './submodules.js';
import { describeSaved, saveWork } from './take-out.js';
import type { GitWorkDir } from './work-dir.js';

/** Saves all that it holds beyond its commit and what git ignores, then removes it. Says where that went. */
export async function closeWorktree(run: Run, workDir: GitWorkDir, main: Git, name: string): Promise<string[]> {
  const { root, keptDir } = workDir;
  const { outputs, owner, title } = readOwnership(workDir);
  const now = await readFolder(workDir);
  const paths = pathsOf(now.files.filter(({ path, stamp }) => outputs[path] !== stamp));
  const frozen = paths.length > 0 ? await freeze(workDir, { work: { paths, shared: [] } }, now) : null;
  const label = { name: `unfinished-${owner ?? name}`, subject: 'Unfinished work', title };
  const ref = frozen && (await saveWork(workDir, frozen, label));
  if (ref && owner) noteTakenOut(run.ref.loop, owner, ref);
  const moved = [...pathsOf(frozen?.leftOut ?? []), ...now.nested];
  for (const path of moved) moveEntry(join(root, path), join(keptDir, name, path));
  return [
    ...(ref ? [`Unfinished work ${describeSaved({ ref, paths: frozen.work.paths })}`] : []),
    ...(moved.length > 0 ? [`What git could not take (${listSome(moved)}) is kept in ${join(keptDir, name)}.`] : []),
    ...(await saveSubmoduleWork(workDir, name)),
    ...(await tearDown(run, workDir, main, name)),
  ];
}
