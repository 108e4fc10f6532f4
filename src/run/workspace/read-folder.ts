// Reads the current state of a working folder's files.
import { join, posix } from 'node:path';
import { listEntries, statEntry } from '../../host/entries.js';
import { isReadable } from '../../host/files.js';
import { readStatus, type StatusFile } from '../../host/git/status.js';
import { pathsOf } from '../../host/git/trees.js';
import { stampOf } from '../../host/stamps.js';
import { RalphError } from '../../loop/errors.js';
import type { FileState } from '../store/work.js';
import { dependencyFolderOf, isRebuilt } from './junk.js';
import { hasGit, type WorkDir } from './work-dir.js';

export interface FolderState {
  head: string | null;
  branch: string | null;
  /** Every file of anyone's work that differs from HEAD; without git, every file. */
  files: FileState[];
  /** Git's own list, which also has the plan, the logs and the dependency folders. */
  status: Map<string, StatusFile>;
  ignored: string[];
  nested: string[];
  /** Those that git does not ignore. */
  dependencyFolders: string[];
}

const MOST_FILES_WITHOUT_GIT = 100_000;

export const byPath = <T extends { path: string }>(files: T[]): Map<string, T> =>
  new Map(files.map((file) => [file.path, file]));

function walk(workDir: WorkDir, dir = '', found: string[] = []): string[] {
  for (const path of listEntries(join(workDir.root, dir)).map((name) => posix.join(dir, name))) {
    const full = join(workDir.root, path);
    if (workDir.roles.isIgnored(path)) continue;
    if (statEntry(full)?.isDirectory()) {
      if (!/(^|\/)\.git$/.test(path) && !isRebuilt(`${path}/`) && isReadable(full)) walk(workDir, path, found);
    } else if (found.push(path) > MOST_FILES_WITHOUT_GIT) {
      throw new RalphError(
        `${workDir.root} has more than ${MOST_FILES_WITHOUT_GIT} files and no git. Run \`git init\` there.`,
      );
    }
  }
  return found;
}

async function list(workDir: WorkDir): ReturnType<typeof readStatus> {
  if (hasGit(workDir)) return readStatus(workDir.git);
  const files = walk(workDir).map((path) => ({ path, head: null, index: null, unstaged: true }));
  return { head: null, branch: null, files, ignored: [], nested: [] };
}

/** `knowing` spares reading files that are untouched, and names those that git was told not to look at. */
export async function readFolder(
  workDir: WorkDir,
  knowing: FileState[] | Promise<FileState[]> = [],
): Promise<FolderState> {
  const { root, roles } = workDir;
  const [{ files: listed, ...rest }, known] = await Promise.all([list(workDir), knowing]);
  const [status, earlier] = [byPath(listed), byPath(known)];
  const dependencyFolders = new Set<string>();
  const work = [...listed, ...known.filter(({ path, flag }) => flag && !status.has(path))].filter(({ path, head }) => {
    const folder = head ? null : dependencyFolderOf(path);
    if (folder) dependencyFolders.add(folder);
    return !folder && !roles.isManaged(path) && !roles.isIgnored(path);
  });
  const files = work.map(({ path, head, index }) => {
    const before = earlier.get(path);
    return { path, head, index, flag: before?.flag, ...stampOf(join(root, path), before) };
  });
  return { ...rest, files, status, dependencyFolders: [...dependencyFolders] };
}

/** When a file last changed, in epoch milliseconds. */
export async function lastChangeMs(workDir: WorkDir): Promise<number> {
  const paths = pathsOf((await list(workDir)).files).filter((path) => !workDir.roles.isIgnored(path));
  const reflog = workDir.repo ? [join(workDir.repo.gitDir, 'logs/HEAD')] : [];
  const all = [...paths.map((path) => join(workDir.root, path)), ...reflog];
  return all.reduce((ms, path) => Math.max(ms, statEntry(path)?.mtimeMs ?? 0), 0);
}
