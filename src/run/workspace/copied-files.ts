// The untracked files that the user wants in every worktree: those of `--copy`, and those that .worktreeinclude lists.
import { cpSync, existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { isRegularFile, statEntry } from '../../host/entries.js';
import type { Git } from '../../host/git/git.js';
import { ignoredAmong } from '../../host/git/trees.js';
import { canonicalPath, isInFolder, isWithin, relativePath } from '../../host/paths.js';
import { once } from '../../host/records.js';
import { listSome } from '../../loop/format.js';
import { texts } from '../store/fact-schemas.js';
import type { PhaseContext } from '../store/phase-state.js';
import { requireGit, usersFolderOf, type GitWorkDir } from './work-dir.js';

const INCLUDE_FILE = '.worktreeinclude';

const copiedSchema = z.object({
  /** Relative to the top of the repository. */
  paths: texts,
  /** Why something that was asked for is not among them. */
  notes: texts,
});
type Copied = z.infer<typeof copiedSchema>;

const untracked = async (git: Git, args: string[]): Promise<string[]> =>
  (await git.list(['ls-files', '-z', '--others', '--directory', ...args])).map((path) => path.replace(/\/$/, ''));

async function copyOf({ git, root, dir }: GitWorkDir, given: string): Promise<Copied> {
  const without = (why: string): Copied => ({ paths: [], notes: [`--copy ${given} copies nothing: ${why}.`] });
  const full = resolve(dir, given);
  if (!statEntry(full)) return without('there is no such file');
  // An absolute path may reach the project through a link.
  const place = isInFolder(full, root) ? full : join(canonicalPath(dirname(full)), basename(full));
  const path = relativePath(root, place);
  if (!isInFolder(place, root)) return without(`it is outside ${root}`);
  if (path === '' || isWithin(path, '.git')) return without('name the files that a worktree lacks');
  if ((await git.list(['ls-files', '-z', '--', path])).length === 0) return { paths: [path], notes: [] };
  const paths = await untracked(git, ['--', path]);
  return paths.length > 0 ? { paths, notes: [] } : without('git tracks it, so a worktree has its committed version');
}

/** The file holds patterns as .gitignore does, and counts only for files that git ignores. */
async function included({ git, root }: GitWorkDir): Promise<Copied> {
  if (!isRegularFile(join(root, INCLUDE_FILE))) return { paths: [], notes: [] };
  const listed = await git.list(['ls-files', '-z', '--others', '--ignored', `--exclude-from=${INCLUDE_FILE}`]);
  const ignored = new Set(await ignoredAmong(git, listed));
  const others = listed.filter((path) => !ignored.has(path));
  const note = `${INCLUDE_FILE} copies only files that git ignores, and so not ${listSome(others)}.`;
  return { paths: [...ignored].map((path) => path.replace(/\/$/, '')), notes: others.length > 0 ? [note] : [] };
}

export function copiedFiles(context: PhaseContext): Promise<Copied> {
  const { run } = context;
  return once(run.path('copied-files.json'), copiedSchema, async () => {
    const users = requireGit(usersFolderOf(context));
    const all = [await included(users)];
    for (const given of run.settings().copy) all.push(await copyOf(users, given));
    return { paths: [...new Set(all.flatMap(({ paths }) => paths))], notes: all.flatMap(({ notes }) => notes) };
  });
}

/** Husky keeps its hooks in a folder that git ignores, and git runs none where that is missing. */
export async function copyHooks(users: GitWorkDir, root: string): Promise<void> {
  const hooks = (await users.git.attempt(['config', '--path', 'core.hooksPath'])).stdout;
  const from = resolve(users.root, hooks);
  const isInside = hooks !== '' && !isAbsolute(hooks) && isInFolder(resolve(root, hooks), root);
  if (isInside && existsSync(from) && !hooks.startsWith('.git/'))
    cpSync(from, join(root, hooks), { recursive: true, verbatimSymlinks: true, force: false });
}
