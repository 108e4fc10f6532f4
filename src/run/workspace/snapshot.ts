import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasRoomForFile, makeFolderFor, statEntry } from '../../host/entries.js';
import { sizeOf } from '../../host/files.js';
import { listFlagged } from '../../host/git/status.js';
import { pathsOf } from '../../host/git/trees.js';
import { isUnread } from '../../host/stamps.js';
import type { FileState, Ownership, Snapshot } from '../store/work.js';
import { readOwnership } from './ownership.js';
import { linkFiles } from './links.js';
import { byPath, readFolder } from './read-folder.js';
import { hasGit, type GitWorkDir, type WorkDir } from './work-dir.js';

interface SnapshotOptions {
  /** Says which of the uncommitted files are an agent's. */
  ownership?: Ownership;
  /** Given when a call follows. */
  label?: string;
  /** Files changed from then on are an agent's too. It stands in for a snapshot that was lost. */
  agentsSinceMs?: number;
}

/** Those that are on the disk: a sparse checkout flags all the rest. */
async function flaggedFiles({ git, root }: GitWorkDir): Promise<FileState[]> {
  const present = (await listFlagged(git)).filter(({ path }) => statEntry(join(root, path)));
  return present.map(({ path, entry, flag }) => ({ path, head: entry, index: entry, flag, stamp: null, stat: '' }));
}

/** Git appends to a reflog that exists, even where it is told to keep none. */
function ensureReflogs({ repo }: GitWorkDir, branch: string | null): void {
  const logs = [join(repo.gitDir, 'logs/HEAD'), ...(branch ? [join(repo.commonDir, 'logs/refs/heads', branch)] : [])];
  for (const log of logs.filter((path) => !statEntry(path))) {
    makeFolderFor(log);
    appendFileSync(log, '');
  }
}

export const reflogBytesOf = ({ repo }: GitWorkDir): number => sizeOf(join(repo.gitDir, 'logs/HEAD'));

/** Tells the user's uncommitted files from the agent's, and saves the user's. */
export async function takeSnapshot(workDir: WorkDir, options: SnapshotOptions = {}): Promise<Snapshot> {
  const { label = null, agentsSinceMs = Infinity } = options;
  const { head, branch, files, ...folder } = await readFolder(workDir, hasGit(workDir) ? flaggedFiles(workDir) : []);
  if (!hasGit(workDir)) return { head, branch, files, users: [], hidden: [], linked: [], label };

  const { unlanded, stamps, commit, outputs } = options.ownership ?? readOwnership(workDir);
  const [agents, shared, listed] = [new Set(unlanded.paths), byPath(unlanded.shared), byPath(files)];
  const isLate = ({ path }: FileState): boolean => (statEntry(join(workDir.root, path))?.mtimeMs ?? 0) >= agentsSinceMs;
  const users = files.flatMap((file): FileState | [] => {
    if (!agents.has(file.path)) {
      if (isLate(file)) return [];
      return outputs[file.path] === file.stamp ? { ...file, role: 'output' } : file;
    }
    const before = shared.get(file.path);
    if (stamps[file.path] === file.stamp || (before && !before.role)) return before ?? [];
    return { ...file, role: 'joined', joinedAt: commit };
  });
  // An untracked file with the agent's work in its way is on no list of git's.
  users.push(
    ...unlanded.shared.filter(
      ({ path, head }) => !head && !hasRoomForFile(join(workDir.root, path)) && !listed.has(path),
    ),
  );
  for (const file of users) if (shared.get(file.path) !== file) workDir.copies.save(file);

  const hidden = [...folder.ignored, ...folder.nested, ...folder.dependencyFolders];
  if (label) ensureReflogs(workDir, branch);
  const large = pathsOf(users.filter(({ stamp }) => isUnread(stamp)));
  const linked = label ? linkFiles(workDir, large, hidden) : [];
  return {
    head,
    branch,
    files: files.filter((file) => agents.has(file.path) || !isLate(file)),
    users,
    hidden,
    linked,
    label,
    reflogBytes: reflogBytesOf(workDir),
  };
}
