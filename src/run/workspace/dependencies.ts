// Which of a folder's untracked files are its installed packages and env files.
import { join } from 'node:path';
import { isRegularFile, statEntry } from '../../host/entries.js';
import { pathsOf } from '../../host/git/trees.js';
import { once } from '../../host/records.js';
import { usesLanes } from '../store/budget.js';
import { dependenciesSchema, type Dependencies } from '../store/candidates.js';
import type { PhaseContext } from '../store/phase-state.js';
import { isEnvFile } from './junk.js';
import { lockFilesIn } from './lock-files.js';
import { readFolder, type FolderState } from './read-folder.js';
import { usersFolderOf, workDirOf, type WorkDir } from './work-dir.js';

const INSTALLED =
  /(^|\/)(node_modules|bower_components|jspm_packages|\.?venv|vendor|deps|Pods|\.bundle|\.dart_tool|\.yarn|renv\/library|\.pnp\.[\w.]+)(\/|$)/;
const LARGEST_ENV_BYTES = 2 ** 20;

/** The virtual environment that holds a path. One that ignores itself shows in git's list as its contents. */
function virtualEnvOf(root: string, path: string): string | null {
  const folders = [...`${path}/`.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  return folders.find((folder) => isRegularFile(join(root, folder, 'pyvenv.cfg'))) ?? null;
}

/** A password manager may put a pipe there, which has no content to copy. */
function isEnvText(root: string, path: string): boolean {
  const stats = isEnvFile(path) ? statEntry(join(root, path)) : null;
  return stats !== null && (stats.isSymbolicLink() || (stats.isFile() && stats.size <= LARGEST_ENV_BYTES));
}

export function dependenciesIn({ root, dir }: WorkDir, now: FolderState): Dependencies {
  const untracked = now.files.filter(
    ({ path, head }) => !head && (isEnvFile(path) || /(^|\/)node_modules$/.test(path)),
  );
  const entries = [...now.ignored, ...now.dependencyFolders, ...pathsOf(untracked)].map((path) =>
    path.replace(/\/$/, ''),
  );
  const paths = entries.flatMap((path) => {
    return virtualEnvOf(root, path) ?? (INSTALLED.test(path) || isEnvText(root, path) ? path : []);
  });
  return { root, paths: [...new Set(paths)], locks: lockFilesIn(root, dir) };
}

const readDependencies = async (workDir: WorkDir): Promise<Dependencies> =>
  dependenciesIn(workDir, await readFolder(workDir));

/** For a run whose agents work elsewhere. What lands changes the checkout's lock files, and not what is installed there. */
export function usersDependencies(context: PhaseContext): Promise<Dependencies> {
  return once(context.run.path('dependencies.json'), dependenciesSchema, () =>
    readDependencies(usersFolderOf(context)),
  );
}

/** Where no call has just left its own. */
export const branchDependencies = (context: PhaseContext): Promise<Dependencies> =>
  usesLanes(context.run) ? usersDependencies(context) : readDependencies(workDirOf(context));
