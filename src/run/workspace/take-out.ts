// Removes an agent's work from a folder without landing it. The work is always saved on a ref first.
import { join } from 'node:path';
import { statEntry } from '../../host/entries.js';
import { readStatus } from '../../host/git/status.js';
import { buildTree, changesBetween, stage, type FileChange } from '../../host/git/trees.js';
import { listSome } from '../../loop/format.js';
import { updateIndex } from '../git/branch-and-index.js';
import { changeFiles } from '../git/change-files.js';
import { keepTree, type Label } from '../git/refs.js';
import { noteTakenOut } from '../store/saved-candidates.js';
import type { FrozenWork, Work } from '../store/work.js';
import { freeze } from './freeze.js';
import { forgetWork, readOwnership, updateOwnership } from './ownership.js';
import { readFolder } from './read-folder.js';
import { takeSnapshot } from './snapshot.js';
import { requireNoSurprise } from './surprise.js';
import { hasGit, type GitWorkDir, type WorkDir } from './work-dir.js';

export interface Saved {
  ref: string;
  paths: string[];
}

export const describeSaved = ({ ref, paths }: Saved): string =>
  `is saved on ${ref}${paths.length > 0 ? ` (${listSome(paths)})` : ''}.`;

/** Takes what the agent staged out of the index, so that a person's next commit does not sweep it up. */
export async function unstage(workDir: GitWorkDir, { paths, shared }: Work): Promise<void> {
  const agents = new Set(paths);
  for (const { path } of shared) agents.delete(path);
  const staged = (await readStatus(workDir.git)).files.filter(({ path, head, index }) => {
    return head !== index && (agents.has(path) || workDir.roles.isManaged(path));
  });
  await updateIndex(
    workDir,
    staged.map(({ path, head }) => [path, head]),
  );
}

/** Saves all of the work on a ref, with the files in which it could not be told from the user's. Null if there is none. */
export async function saveWork(workDir: GitWorkDir, frozen: FrozenWork, label: Label): Promise<string | null> {
  const { git, root } = workDir;
  const { commit, origin, withheld, work, published } = frozen;
  if (!commit || work.paths.length + published.length === 0) return null;
  const files = withheld.filter((path) => !statEntry(join(root, path))?.isDirectory());
  const tree = files.length > 0 ? await buildTree(git, commit, (env) => stage(git, files, env)) : `${commit}^{tree}`;
  return keepTree(workDir, tree, origin, label);
}

/** The changes from one commit to another, apart from the plan and the progress file. */
export async function codeChanges(
  { git, roles }: GitWorkDir,
  from: string | null,
  to: string | null,
): Promise<FileChange[]> {
  return (await changesBetween(git, from, to)).filter(({ path }) => !roles.isManaged(path));
}

/** Saves the work on a ref, and then takes it out of the folder. The user's files get their content back. */
export async function takeOut(workDir: GitWorkDir, frozen: FrozenWork, label: Label): Promise<Saved | null> {
  const { commit, base, work } = frozen;
  const ref = await saveWork(workDir, frozen, label);
  if (!ref) return null;
  await unstage(workDir, work);
  await changeFiles(workDir, await codeChanges(workDir, commit, base));
  for (const file of work.shared) {
    if (!workDir.copies.restore(file) || !file.joinedAt) continue;
    // What remains is the person's edit, where it can be told from the agent's work that it was made on.
    const agents = (await codeChanges(workDir, file.joinedAt, base)).filter(({ path }) => path === file.path);
    await changeFiles(workDir, agents);
  }
  return { ref, paths: work.paths };
}

/** The work that waits in the folder, as it is now. Null when there is none. */
async function freezeWaitingWork(workDir: WorkDir): Promise<FrozenWork | null> {
  const { paths } = readOwnership(workDir).unlanded;
  if (paths.length === 0) return null;
  const snapshot = await takeSnapshot(workDir);
  requireNoSurprise(workDir, snapshot);
  const shared = snapshot.users.filter(({ path }) => paths.includes(path));
  const frozen = await freeze(workDir, { work: { paths, shared } }, await readFolder(workDir, snapshot.files));
  return frozen.work.paths.length > 0 ? frozen : null;
}

/** Moves the work that waits in the folder onto a ref, which its task's saved candidate then names. */
export async function takeOutWaitingWork(workDir: WorkDir, label: Omit<Label, 'title'>): Promise<Saved | null> {
  if (!hasGit(workDir)) return null;
  const { leaving, title, owner } = readOwnership(workDir);
  // It is on record first, because after a crash the folder may be half cleared.
  const frozen = leaving ?? (await freezeWaitingWork(workDir));
  updateOwnership(workDir, { leaving: frozen });
  const saved = frozen && (await takeOut(workDir, frozen, { ...label, title }));
  if (saved && owner) noteTakenOut(workDir.loop, owner, saved.ref);
  forgetWork(workDir);
  return saved;
}
