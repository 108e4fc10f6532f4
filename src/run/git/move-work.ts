// Puts a candidate's work on top of another commit.
import type { Git } from '../../host/git/git.js';
import { commitTree } from '../../host/git/trees.js';
import type { Candidate } from '../../loop/facts.js';
import { joinAdditions } from './join-additions.js';
import { mergeTrees, type Merged } from './merge.js';

export const CANDIDATE_SUBJECT = 'work of this task';
const LABELS = { ours: 'HEAD', theirs: `(${CANDIDATE_SUBJECT})` };
/** The end of a conflict that `moveWork` marked. */
export const OUR_MARKER = new RegExp(`^>{7} .*\\(${CANDIDATE_SUBJECT}\\)`, 'm');

/** The tree of `onto` with the work. `onto` may be a tree. */
export async function moveWork(git: Git, onto: string | null, { base, commit }: Candidate): Promise<Merged> {
  const sides = { ours: onto, theirs: commit };
  return joinAdditions(git, await mergeTrees(git, { ...sides, bases: [base], labels: LABELS }), { ...sides, base });
}

/** The work that `ref` holds, as a commit on `tip`. Null if the ref is gone. */
export async function savedWorkOn(
  git: Git,
  tip: string | null,
  ref: string,
): Promise<{ base: string | null; commit: string; conflicts: string[] } | null> {
  const [commit, base] = [await git.resolve(ref), await git.resolve(`${ref}^`)];
  if (!commit) return null;
  if (base === tip) return { base, commit, conflicts: [] };
  const { tree, conflicts } = await moveWork(git, tip, { base, commit });
  return { base: tip, commit: await commitTree(git, tree, [tip], CANDIDATE_SUBJECT), conflicts };
}
