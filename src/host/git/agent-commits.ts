// Commits that the agent made itself, between the iteration's base and HEAD.
import type { Git } from './git.js';
import { buildTree, commitTree, setEntries, type Entry } from './index-file.js';

const range = (base: string | null): string => (base ? `${base}..HEAD` : 'HEAD');

/** Points the current branch at `commit`, and the index with it. The work tree stays as it is. */
export async function moveBranch(git: Git, commit: string | null): Promise<void> {
  if (commit) return void (await git.run(['reset', '--quiet', '--mixed', commit]));
  await git.run(['update-ref', '-d', 'HEAD']);
  await git.run(['read-tree', '--empty']);
}

/** The newest of the agent's commits that a remote already has. */
export async function newestPushed(git: Git, base: string | null): Promise<string | null> {
  const unpushed = new Set((await git.run(['rev-list', range(base), '--not', '--remotes'])).split('\n'));
  return (await git.run(['rev-list', range(base)])).split('\n').find((id) => id && !unpushed.has(id)) ?? null;
}

/** Every path that any of the commits touches, even if a later one puts it back. */
export function pathsCommitted(git: Git, base: string | null): Promise<string[]> {
  return git.list(['log', '-z', '--format=', '--name-only', '--no-renames', '--root', range(base)]);
}

/** Makes the commits again, with the same authors and messages, but with `entries` as given. Empty ones are dropped. */
export async function rewriteWith(git: Git, base: string | null, entries: [string, Entry][]): Promise<void> {
  const format = '--format=%H%n%an%n%ae%n%aI%n%B';
  let tip = base;
  let tipTree = base ? await git.run(['rev-parse', `${base}^{tree}`]) : await git.treeish(null);
  for (const record of await git.list(['log', '-z', '--reverse', '--first-parent', format, range(base)])) {
    const [id = '', name, email, date, ...message] = record.split('\n');
    const tree = await buildTree(git, id, (env) => setEntries(git, entries, env));
    if (tree === tipTree) continue;
    const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
    tip = await commitTree(git, tree, tip, message.join('\n'), author);
    tipTree = tree;
  }
  await moveBranch(git, tip);
}

/** Takes the commits off the branch and leaves their work in the tree. Pushed ones are reverted, never rewritten. */
export async function withdraw(git: Git, base: string | null): Promise<{ reverted: boolean }> {
  const head = await git.resolve('HEAD');
  if (head === base) return { reverted: false };
  const pushed = await newestPushed(git, base);
  const good = base ? `${base}^{tree}` : await git.treeish(null);
  const message = 'Revert work that was pushed before it passed the checks\n';
  await moveBranch(git, pushed ? await commitTree(git, good, pushed, message) : base);
  return { reverted: pushed !== null };
}
