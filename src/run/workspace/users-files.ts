// Undoes a stash, reset, clean or add that reached the user's files.
import { join } from 'node:path';
import { readText } from '../../host/files.js';
import { changesBetween, type Entry } from '../../host/git/trees.js';
import { stampOf } from '../../host/stamps.js';
import type { FileState, Snapshot } from '../store/work.js';
import { dependencyFolderOf } from './junk.js';
import { byPath, type FolderState } from './read-folder.js';
import { reapplyJoinedEdits, reapplyUsersEdits } from './shared-file.js';
import { updateIndex } from '../git/branch-and-index.js';
import type { GitWorkDir } from './work-dir.js';

/** The user's files as they relate to HEAD now. One that someone has committed meanwhile is no longer among them. */
export async function usersSince(
  { git }: GitWorkDir,
  { head, users }: Snapshot,
  now: FolderState,
): Promise<FileState[]> {
  const arrived = byPath(users.length > 0 ? await changesBetween(git, head, now.head) : []);
  return users.flatMap((file) => {
    const [change, dirty] = [arrived.get(file.path), now.status.get(file.path)];
    if (!change) return file;
    return dirty ? { ...file, head: change.to, index: change.to } : [];
  });
}

async function restoreFile(workDir: GitWorkDir, file: FileState, wiped: boolean): Promise<boolean> {
  if (!wiped) return !file.role && reapplyUsersEdits(workDir, file);
  // To put all of it back would keep the agent from ever removing work of its own that a formatter has touched.
  return file.role === 'joined' ? reapplyJoinedEdits(workDir, file) : workDir.copies.restore(file);
}

export async function restoreUsersFiles(workDir: GitWorkDir, users: FileState[], now: FolderState): Promise<string[]> {
  const notes: string[] = [];
  for (const file of users) {
    const { stamp } = stampOf(join(workDir.root, file.path), file);
    if (stamp === file.stamp) continue;
    const wiped = stamp === null || !(file.flag ?? now.status.has(file.path));
    const restored = await restoreFile(workDir, file, wiped);
    if (file.role === 'output' || !(wiped || restored)) continue;
    const fate = restored ? '; it is restored.' : `. ${workDir.copies.keepForUser(file)}`;
    const what = file.role === 'joined' ? 'an edit that you or a formatter made to' : 'your uncommitted';
    notes.push(`The agent discarded ${what} ${file.path}${fate}`);
  }
  return notes;
}

/** Gives the user's files their place in the index back, and takes out what is nobody's work. Says whether it did any. */
export async function restoreIndex(workDir: GitWorkDir, users: FileState[], now: FolderState): Promise<boolean> {
  const { root, roles } = workDir;
  const theirs = byPath(users);
  const entries = users.flatMap(({ path, head, index }): [string, Entry][] => {
    return (now.status.has(path) ? now.status.get(path)?.index : head) === index ? [] : [[path, index]];
  });
  const isSubmodule = (path: string): boolean => readText(join(root, '.gitmodules'))?.includes(`= ${path}\n`) ?? false;
  for (const { path, head, index } of now.status.values()) {
    if (head || !index || theirs.has(path)) continue;
    const isRepository = index.startsWith('160000') && !isSubmodule(path);
    if (isRepository || roles.isIgnored(path) || dependencyFolderOf(path)) entries.push([path, null]);
  }
  await updateIndex(workDir, entries);
  return entries.length > 0;
}
