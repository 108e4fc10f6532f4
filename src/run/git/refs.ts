// Refs under refs/ralph, which hold work that did not land.
import type { Git } from '../../host/git/git.js';
import { commitTree } from '../../host/git/trees.js';
import { RalphError } from '../../loop/errors.js';
import { oneLine } from '../../loop/format.js';

export const TASK_TRAILER = 'Ralph-Task';
const MOST_NAMES = 1000;

export interface Keeper {
  git: Git;
  refPrefix: string;
}

/** Puts a commit on a ref that holds nothing else, and returns the ref. Doing it again makes no second one. */
export async function keepCommit({ git, refPrefix }: Keeper, name: string, commit: string): Promise<string> {
  for (let number = 1; number <= MOST_NAMES; number++) {
    const ref = `${refPrefix}${name}${number > 1 ? `-${number}` : ''}`;
    if (await git.moveRef(ref, null, commit, 'keep')) return ref;
    const taken = await git.resolve(ref);
    if (taken && (await git.hasSameTree(taken, commit))) return ref;
    // A ref that is neither there nor to be made is locked by a git that was killed, and the next name will do.
    if (!taken && number > 3) break;
  }
  throw new RalphError(`git could not keep ${commit} on a ref in ${git.root}.`);
}

export interface Label {
  /** The ref's last part. */
  name: string;
  subject: string;
  title?: string;
}

/** Keeps a tree as one commit on `parent`, so that `git show` shows all of the work. */
export async function keepTree(keeper: Keeper, tree: string, parent: string | null, label: Label): Promise<string> {
  const trailer = label.title ? `\n${TASK_TRAILER}: ${oneLine(label.title)}\n` : '';
  return keepCommit(keeper, label.name, await commitTree(keeper.git, tree, [parent], `${label.subject}\n${trailer}`));
}

/** The newest work on our refs, each with its task's title. */
export async function listSavedWork(git: Git): Promise<{ commit: string; parent: string | null; title: string }[]> {
  const format = '--format=%(objectname)%0a%(parent)%0a%(contents)%00';
  const records = await git.list(['for-each-ref', '--sort=-committerdate', '--count=50', format, 'refs/ralph']);
  return records.flatMap((record) => {
    const [commit = '', parent, ...message] = record.trimStart().split('\n');
    // The first release named the task in the subject alone.
    const title = new RegExp(`^(?:${TASK_TRAILER}|Rejected|Set aside): (.*)`, 'm').exec(message.join('\n'))?.[1];
    return title ? { commit, parent: parent || null, title } : [];
  });
}
