// Save, then touch: the ways in which work leaves a folder, for good or for a moment.
import { readStatus } from '../../host/git/status.js';
import { changesBetween, commitTree, pathsOf } from '../../host/git/trees.js';
import { listSome } from '../../loop/format.js';
import type { Candidate } from '../store/work.js';
import { freeze } from './candidate.js';
import { changeFiles } from './change-files.js';
import { moveBranch, updateIndex } from './git-writes.js';
import { forgetWork, readLeftover, updateLeftover } from './leftover.js';
import { readFolder } from './read-folder.js';
import { keepCandidate, type Label } from './refs.js';
import { takeSnapshot } from './snapshot.js';
import { requireNoSurprise } from './surprise.js';
import { hasGit, type GitWorkDir, type WorkDir } from './work-dir.js';

export interface Saved {
  ref: string;
  paths: string[];
}

export const describeSaved = ({ ref, paths }: Saved): string =>
  `is kept on ${ref}${paths.length > 0 ? ` (${listSome(paths)})` : ''}.`;

/** Takes what the agent staged out of the index, so that a person's next commit does not sweep it up. */
export async function unstage(workDir: GitWorkDir, { work }: Candidate): Promise<void> {
  const paths = new Set(work.paths);
  for (const { path } of work.shared) paths.delete(path);
  const staged = (await readStatus(workDir.git)).files.filter(({ path, head, index }) => {
    return head !== index && (paths.has(path) || workDir.roles.isManaged(path));
  });
  await updateIndex(
    workDir,
    staged.map(({ path, head }) => [path, head]),
  );
}

/** Reverts the agent's commits that could not be taken off the branch. Their work stays in the folder. */
export async function revertPublished(workDir: GitWorkDir, candidate: Candidate): Promise<Candidate> {
  const { git, roles } = workDir;
  const { base, origin, work, published } = candidate;
  if (published.length === 0) return candidate;
  const message = 'Revert work that was published before it passed the checks\n';
  const tip = await git.resolve('HEAD');
  const isReverted = tip !== base && tip !== null && origin !== null && (await git.hasSameTree(tip, origin));
  const revert = isReverted ? tip : await commitTree(git, `${origin}^{tree}`, [base], message, { signed: true });
  if (!(await moveBranch(workDir, base, revert, 'revert'))) return candidate;
  const reverted = pathsOf(await changesBetween(git, revert, base)).filter((path) => !roles.isManaged(path));
  const paths = [...new Set([...work.paths, ...reverted])];
  return freeze(workDir, { work: { ...work, paths } }, await readFolder(workDir, candidate.files));
}

/** Saves a candidate on a ref, and then takes its work out of the folder. The user's files get their content back. */
export async function takeOut(workDir: GitWorkDir, candidate: Candidate, label: Label): Promise<Saved | null> {
  const { commit, base, work } = candidate;
  const ref = await keepCandidate(workDir, candidate, label);
  if (!ref) return null;
  await unstage(workDir, candidate);
  await changeFiles(workDir, commit, base);
  for (const file of work.shared) {
    const restored = workDir.copies.restore(file);
    // What remains is the person's edit, where it can be told from the agent's work that it was made on.
    if (restored && file.joinedAt) await changeFiles(workDir, file.joinedAt, base, new Set([file.path]));
  }
  return { ref, paths: work.paths };
}

/** The work that waits in the folder, as it is now. Null when there is none. */
export async function freezeLeftover(workDir: WorkDir): Promise<Candidate | null> {
  const { paths } = readLeftover(workDir).unlanded;
  if (paths.length === 0) return null;
  const snapshot = await takeSnapshot(workDir);
  requireNoSurprise(workDir, snapshot);
  const shared = snapshot.users.filter(({ path }) => paths.includes(path));
  const candidate = await freeze(workDir, { work: { paths, shared } }, await readFolder(workDir, snapshot.files));
  return candidate.work.paths.length > 0 ? candidate : null;
}

/** Moves the work that waits in the folder onto a ref. */
export async function parkLeftover(workDir: WorkDir, label: Omit<Label, 'title'>): Promise<Saved | null> {
  if (!hasGit(workDir)) return null;
  const { leaving, title } = readLeftover(workDir);
  // It is on record first, because after a crash the folder may be half cleared.
  const candidate = leaving ?? (await freezeLeftover(workDir));
  updateLeftover(workDir, { leaving: candidate });
  const saved = candidate && (await takeOut(workDir, candidate, { ...label, title }));
  forgetWork(workDir);
  return saved;
}

/** Puts back the work that a run which died had swapped out. */
export async function endSwap(workDir: GitWorkDir): Promise<void> {
  const { swapped } = readLeftover(workDir);
  if (!swapped) return;
  await changeFiles(workDir, swapped.standIn, swapped.own);
  updateLeftover(workDir, { swapped: null });
}

/** Runs `work` with the files of `standIn` in place of those of the commit `own`, which is what the folder holds. */
export async function withFilesOf<T>(
  workDir: GitWorkDir,
  own: string,
  standIn: string | null,
  work: () => Promise<T>,
): Promise<T> {
  const swapped = { own, standIn: await workDir.git.treeish(standIn) };
  if (readLeftover(workDir).swapped?.standIn !== swapped.standIn) await endSwap(workDir);
  updateLeftover(workDir, { swapped });
  try {
    await changeFiles(workDir, own, swapped.standIn);
    return await work();
  } finally {
    await endSwap(workDir);
  }
}
