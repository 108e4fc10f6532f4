// Refs under refs/ralph, which hold work that did not land.
import { join } from 'node:path';
import { statEntry } from '../../host/entries.js';
import { buildTree, commitTree, stage } from '../../host/git/trees.js';
import { RalphError } from '../../loop/errors.js';
import { oneLine } from '../../loop/format.js';
import type { Candidate } from '../store/work.js';
import type { GitWorkDir } from './work-dir.js';

export const TASK_TRAILER = 'Ralph-Task';
const MOST_NAMES = 1000;

/** Puts a commit on a ref that holds nothing else, and returns the ref. Doing it again makes no second one. */
export async function keepCommit({ git, refPrefix }: GitWorkDir, name: string, commit: string): Promise<string> {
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

/** Saves all of a candidate's work. Null when it has none. */
export async function keepCandidate(workDir: GitWorkDir, candidate: Candidate, label: Label): Promise<string | null> {
  const { git } = workDir;
  const { commit, origin, withheld, work, published } = candidate;
  if (!commit || work.paths.length + published.length === 0) return null;
  const files = withheld.filter((path) => !statEntry(join(workDir.root, path))?.isDirectory());
  const tree = files.length > 0 ? await buildTree(git, commit, (env) => stage(git, files, env)) : `${commit}^{tree}`;
  const trailer = label.title ? `\n${TASK_TRAILER}: ${oneLine(label.title)}\n` : '';
  return keepCommit(workDir, label.name, await commitTree(git, tree, [origin], `${label.subject}\n${trailer}`));
}

/** The newest work on our refs, each with its task's title. */
export async function listKeptWork({
  git,
}: GitWorkDir): Promise<{ commit: string; parent: string | null; title: string }[]> {
  const format = '--format=%(objectname)%0a%(parent)%0a%(contents)%00';
  const records = await git.list(['for-each-ref', '--sort=-committerdate', '--count=50', format, 'refs/ralph']);
  return records.flatMap((record) => {
    const [commit = '', parent, ...message] = record.trimStart().split('\n');
    // The first release named the task in the subject alone.
    const title = new RegExp(`^(?:${TASK_TRAILER}|Rejected|Set aside): (.*)`, 'm').exec(message.join('\n'))?.[1];
    return title ? { commit, parent: parent || null, title } : [];
  });
}
