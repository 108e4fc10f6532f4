// A file that holds the user's uncommitted edits and that the agent has edited too.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRegularFile } from '../../host/entries.js';
import { encodeName } from '../../host/file-names.js';
import { changesBetween, isPlainFile, type Entry } from '../../host/git/trees.js';
import { rewriteFile } from '../../host/put-files.js';
import { contentOf } from '../git/change-files.js';
import { mergeBytes } from '../git/merge.js';
import type { FileState } from '../store/work.js';
import type { GitWorkDir } from './work-dir.js';

/** `agents` is HEAD's version with the agent's edits but not the user's. */
type Versions = Record<'head' | 'users' | 'agents' | 'current', Buffer>;

/** Null where the two people's edits cannot be told apart. */
async function separate({ git, root, copies }: GitWorkDir, file: FileState): Promise<Versions | null> {
  const [copy, path] = [copies.pathOf(file), join(root, file.path)];
  if (!copy || !isPlainFile(file.head) || !isRegularFile(copy) || !isRegularFile(path)) return null;
  const head = await contentOf(git, file.path, file.head);
  const [users, current] = [readFileSync(copy), readFileSync(encodeName(path))];
  const agents = head.equals(users) ? current : await mergeBytes(git, { ours: head, base: users, theirs: current });
  return agents && { head, users, agents, current };
}

/** The entry for HEAD's version with the agent's edits alone; null where that cannot be made. */
export async function agentsPartOf(workDir: GitWorkDir, file: FileState): Promise<Entry> {
  const versions = await separate(workDir, file);
  if (!versions) return null;
  const id = await workDir.git.run(['hash-object', '-w', '--stdin', `--path=${file.path}`], { input: versions.agents });
  return `${file.head?.split(' ')[0]} ${id}`;
}

/** Puts the user's edits back into a file that the agent reset and then edited. Returns whether they were missing. */
export async function reapplyUsersEdits(workDir: GitWorkDir, file: FileState): Promise<boolean> {
  const versions = await separate(workDir, file);
  if (!versions || !versions.agents.equals(versions.current) || versions.head.equals(versions.users)) return false;
  const merged = await mergeBytes(workDir.git, { ours: versions.current, base: versions.head, theirs: versions.users });
  if (merged) rewriteFile(join(workDir.root, file.path), merged);
  return merged !== null;
}

/**
 * For a file of the agent's that someone else edited too, and that the agent has reset: puts back the other's edits
 * alone. Returns whether they could be told from the agent's.
 */
export async function reapplyJoinedEdits({ git, root, copies }: GitWorkDir, file: FileState): Promise<boolean> {
  const [copy, path] = [copies.pathOf(file), join(root, file.path)];
  if (!copy || !file.joinedAt || !isRegularFile(copy) || !isRegularFile(path)) return false;
  const agents = (await changesBetween(git, null, file.joinedAt)).find((change) => change.path === file.path)?.to;
  if (!agents || !isPlainFile(agents)) return false;
  const [ours, base] = [readFileSync(encodeName(path)), await contentOf(git, file.path, agents)];
  const merged = await mergeBytes(git, { ours, base, theirs: readFileSync(copy) });
  if (merged) rewriteFile(path, merged);
  return merged !== null;
}
