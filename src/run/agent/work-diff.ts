import { clip } from '../../loop/format.js';
import type { CandidateRecord } from '../store/candidates.js';
import type { WorkDir } from '../workspace/work-dir.js';
import { bullets, fenced } from './prompt-text.js';

/** The work, for a prompt. */
export async function diffOf(
  { git }: WorkDir,
  { origin, commit, paths }: CandidateRecord,
  mostChars: number,
): Promise<string> {
  if (!git || !commit) return `There is no git here. These files changed:\n${bullets(paths)}`;
  const diff = await git.run([
    'diff',
    '--no-color',
    '--no-ext-diff',
    '--stat',
    '--patch',
    await git.treeish(origin),
    commit,
  ]);
  return fenced(clip(diff, mostChars));
}
