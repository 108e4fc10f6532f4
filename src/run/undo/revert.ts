// Works out the tree without some commits, beside the folder and the index.
import { changesBetween, idOf, isPlainFile, treeWith, type Entry, type FileChange } from '../../host/git/trees.js';
import type { Git } from '../../host/git/git.js';
import { mergeBytes } from '../workspace/change-files.js';
import type { GitWorkDir } from '../workspace/work-dir.js';
import type { TaskCommit } from './commits.js';

const CONFLICT = Symbol('conflict');

/** The file as it is `now`, with the change made. */
async function apply(git: Git, now: Entry, { from, to }: FileChange): Promise<Entry | typeof CONFLICT> {
  if (now === from || now === to) return to;
  if (![now, from, to].every(isPlainFile)) return CONFLICT;
  const read = (entry: Entry): Promise<Buffer> => git.bytes(['cat-file', 'blob', idOf(entry) ?? '']);
  const merged = await mergeBytes(git, { into: await read(now), from: await read(from), to: await read(to) });
  if (!merged) return CONFLICT;
  const modeOf = (entry: Entry): string | undefined => entry?.split(' ')[0];
  const id = await git.run(['hash-object', '-w', '--no-filters', '--stdin'], { input: merged });
  return `${modeOf(modeOf(now) === modeOf(from) ? to : now)} ${id}`;
}

/** The plan, the progress file and the specs stay as they are: a task's commit only carries them along. */
export async function revertedTree(
  { git, roles }: GitWorkDir,
  head: string,
  commits: TaskCommit[],
): Promise<{ tree: string; conflicts: string[] }> {
  let tree = await git.run(['rev-parse', `${head}^{tree}`]);
  const conflicts: string[] = [];
  for (const { commit, parent } of commits) {
    const since = new Map((await changesBetween(git, commit, tree)).map(({ path, to }) => [path, to]));
    const entries: [string, Entry][] = [];
    for (const change of await changesBetween(git, commit, parent)) {
      const { path, from, to } = change;
      if (roles.isManaged(path) || roles.isIgnored(path) || roles.isInput({ path, head: to })) continue;
      const entry = await apply(git, since.has(path) ? (since.get(path) ?? null) : from, change);
      if (entry === CONFLICT) conflicts.push(path);
      else entries.push([path, entry]);
    }
    const before = tree;
    tree = await treeWith(git, before, entries);
    // A file that comes back where a folder now stands would take that folder's files away.
    const meant = new Set(entries.map(([path]) => path));
    for (const { path } of await changesBetween(git, before, tree)) if (!meant.has(path)) conflicts.push(path);
  }
  return { tree, conflicts: [...new Set(conflicts)] };
}
