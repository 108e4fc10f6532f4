import { changesBetween, commitTree, treeWith, type Entry } from '../../host/git/trees.js';
import type { CandidateRecord } from '../store/candidates.js';
import type { GitWorkDir } from '../workspace/work-dir.js';

/**
 * The commit to land on: the agent's own commits, or the branch where it made none or others have come since.
 * Commits that hold more than the candidate does, such as the user's files, are made again without that.
 */
export async function ownCommitsOf(
  { git, roles }: GitWorkDir,
  { own, base, paths, shared }: Pick<CandidateRecord, 'own' | 'base' | 'paths' | 'shared'>,
): Promise<string | null> {
  if (!own || own.base !== base) return base;
  const range = [own.tip, ...(base ? [`^${base}`] : [])];
  const format = '--format=%H%n%an%n%ae%n%aI%n%B';
  const records = await git.list(['log', '-z', '--no-show-signature', '--reverse', '--first-parent', format, ...range]);
  const allowed = new Set(paths.filter((path) => !shared.includes(path)));
  const commits = [];
  for (const record of records) {
    const [id = '', name, email, date, ...message] = record.split('\n');
    const extra = (await changesBetween(git, base, id)).filter(
      ({ path }) => !allowed.has(path) && !roles.isManaged(path),
    );
    const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
    commits.push({
      id,
      author,
      message: message.join('\n'),
      undo: extra.map(({ path, from }): [string, Entry] => [path, from]),
    });
  }
  if (commits.every(({ undo }) => undo.length === 0)) return own.tip;

  let tip = base;
  for (const { id, author, message, undo } of commits) {
    const tree = await treeWith(git, id, undo);
    if (!(await git.hasSameTree(await git.treeish(tip), tree)))
      tip = await commitTree(git, tree, [tip], message, { env: author, signed: true });
  }
  return tip;
}
