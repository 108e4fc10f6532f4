// Formats a diff for a prompt.
import { clip } from '../../loop/format.js';
import type { CandidateRecord } from '../store/candidates.js';
import { managerOf } from '../workspace/lock-files.js';
import type { WorkDir } from '../workspace/work-dir.js';
import { bullets, fenced } from './prompt-text.js';

const PATCH = ['--no-color', '--no-ext-diff', '--find-renames', '--stat', '--patch'];

export async function diffOf(
  { git }: WorkDir,
  { origin, commit, paths }: CandidateRecord,
  mostChars: number,
): Promise<string> {
  if (!git || !commit) return `There is no git here. These files changed:\n${bullets(paths)}`;
  return fenced(clip(await git.run(['diff', ...PATCH, await git.treeish(origin), commit]), mostChars));
}

/** Landed work, without the plan, the progress file and lock files. Empty where there is none, or it is gone. */
async function landedWork(
  { git, roles }: WorkDir,
  [command = '', ...args]: string[],
  mostChars: number,
): Promise<string> {
  const { ok, stdout = '' } = (await git?.attempt([command, ...PATCH, ...args, '--'])) ?? {};
  const [stat = '', ...patches] = stdout.split(/^(?=diff --git )/m);
  const wanted = patches.filter((patch) => {
    const path = /^diff --git .* "?b\/([^"\n]*)/.exec(patch)?.[1] ?? '';
    return !roles.isManaged(path) && !managerOf(path);
  });
  if (!ok || wanted.length === 0) return '';
  const text = wanted.join('').trimEnd();
  // Where the changes do not all fit, the list of files says what is left out.
  return fenced(clip(text.length > mostChars ? stat + text : text, mostChars));
}

export const changesIn = async (workDir: WorkDir, commits: string[], mostChars: number): Promise<string> =>
  commits.length > 0 ? landedWork(workDir, ['show', '--format=', '--no-show-signature', ...commits], mostChars) : '';

export const changesSince = (workDir: WorkDir, commit: string, mostChars: number): Promise<string> =>
  landedWork(workDir, ['diff', commit, 'HEAD'], mostChars);
