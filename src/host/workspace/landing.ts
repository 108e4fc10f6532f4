// The three fates of an agent's work in a git work tree: staged for a commit, left in the tree, or put on a ref.
import { rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listNames, unlessMissing } from '../files.js';
import { withdraw } from '../git/agent-commits.js';
import { buildTree, commitTree, readStatus, setEntries, stage, type Entry } from '../git/index-file.js';
import { byPath } from './file-state.js';
import type { GitWorkspace } from './git.js';
import { inScratchDir, separate } from './shared-file.js';
import type { Base, FileState, Unlanded } from './types.js';

export interface Staged {
  /** The user's files, to stage again as they were once the commit is made. */
  restage: FileState[];
  /** Files with edits of the agent's that could not be told from the user's, and so are not staged. */
  withheld: string[];
  notes: string[];
}

/** Leaves in the index the agent's work, the loop's inputs and `managed`, and nothing of the user's. */
export async function stageWork(
  workspace: GitWorkspace,
  base: Base,
  unlanded: Unlanded,
  managed: string[],
  scratchDir: string,
): Promise<Staged> {
  const { git, roles } = workspace;
  const users = byPath(base.users.filter((file) => !roles.isInput(file)));
  const inputs = base.users.filter((file) => !users.has(file.path)).map(({ path }) => path);
  const entries = new Map<string, Entry>();
  for (const { path, head, index } of users.values()) if (head !== index) entries.set(path, head);

  const notes: string[] = [];
  const withheld: string[] = [];
  for (const file of unlanded.shared.filter(({ path }) => users.has(path))) {
    const merged = await agentsPartOf(workspace, file, scratchDir);
    if (merged) {
      entries.set(file.path, merged);
      users.delete(file.path);
    } else {
      withheld.push(file.path);
      const saved = workspace.copies.whereIs(file);
      notes.push(
        `${file.path} holds uncommitted work of yours, so the agent's edit to it is left uncommitted, and the commit may fail without it. ${saved}`,
      );
    }
  }
  await setEntries(git, [...entries]);
  // As with `git add -A`, a file that the agent took out of the index and into .gitignore stays out.
  const unstaged = new Set(await git.list(['ls-files', '-z', '--modified', '--others', '--exclude-standard']));
  const whole = unlanded.paths.filter((path) => unstaged.has(path) && !users.has(path) && !entries.has(path));
  await stage(git, [...whole, ...inputs, ...managed.filter((path) => unstaged.has(path))]);
  return { restage: [...users.values()], withheld, notes };
}

/** HEAD's version of a file with the agent's edits but not the user's; null where the two cannot be told apart. */
async function agentsPartOf(workspace: GitWorkspace, file: FileState, scratchDir: string): Promise<Entry> {
  const versions = await separate(workspace, file, scratchDir);
  if (!versions) return null;
  const id = await workspace.git.run(['hash-object', '-w', `--path=${file.path}`, versions.agents]);
  return `${file.head?.split(' ')[0]} ${id}`;
}

/** Puts the branch back at the base commit. The agent's work stays in the tree. Returns whether that took a revert. */
export async function holdBack(workspace: GitWorkspace, base: Base): Promise<boolean> {
  const { reverted } = await withdraw(workspace.git, base.head);
  await workspace.restage(base.users);
  return reverted;
}

/** Saves the agent's uncommitted work as a commit on `ref`. Returns false when there is none. */
export async function keepOnRef(
  workspace: GitWorkspace,
  unlanded: Unlanded,
  ref: string,
  message: string,
): Promise<boolean> {
  const { git } = workspace;
  if (unlanded.paths.length === 0) return false;
  const head = await git.resolve('HEAD');
  const tree = await buildTree(git, head, async (env) => {
    await stage(git, unlanded.paths, env);
    for (const file of unlanded.shared) {
      const own = await inScratchDir((dir) => agentsPartOf(workspace, file, dir));
      if (own) await setEntries(git, [[file.path, own]], env);
    }
  });
  await workspace.unlock(ref);
  await git.run(['update-ref', ref, await commitTree(git, tree, head, message)]);
  return true;
}

/** Removes the agent's uncommitted work from the tree, and gives the user's files their content back. */
export async function discard(workspace: GitWorkspace, unlanded: Unlanded): Promise<void> {
  const { git } = workspace;
  const paths = new Set(unlanded.paths);
  const shared = byPath(unlanded.shared);
  const dirty = (await readStatus(git)).files.filter(({ path }) => paths.has(path) && !shared.has(path));
  await setEntries(
    git,
    dirty.map(({ path, head }) => [path, head]),
  );
  for (const { path, head } of dirty) if (!head) removeWithEmptyParents(git.root, path);
  await git.onPaths(
    ['checkout', '--quiet'],
    dirty.flatMap(({ path, head }) => (head ? path : [])),
  );
  for (const file of unlanded.shared) workspace.copies.restore(file);
}

function removeWithEmptyParents(root: string, path: string): void {
  unlessMissing(() => rmSync(join(root, path), { force: true }));
  for (let dir = dirname(path); dir !== '.' && listNames(join(root, dir)).length === 0; dir = dirname(dir)) {
    unlessMissing(() => rmdirSync(join(root, dir)));
  }
}
