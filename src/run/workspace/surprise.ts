// Detects that a person has switched branch, or has a merge or a rebase in progress. The runner then changes nothing.
import { join } from 'node:path';
import { readText } from '../../host/files.js';
import { unfinishedOperation } from '../../host/git/repository.js';
import { NeedsPerson } from '../../loop/errors.js';
import { hasGit, type GitWorkDir, type WorkDir } from './work-dir.js';

/** Why the folder is not the runner's to touch now; null when it is. `branch` is the one checked out. */
export function surpriseIn(workDir: WorkDir, { branch }: { branch: string | null }): string | null {
  if (!hasGit(workDir) || workDir.kind === 'lane' || workDir.kind === 'check') return null;
  const { repo, root } = workDir;
  const operation = unfinishedOperation(repo.gitDir);
  if (operation) return `A git ${operation} is in progress in ${root}. Finish or abort it, and start again.`;
  if (branch === repo.branch) return null;
  const name = (each: string | null): string => each ?? 'a detached HEAD';
  return `The checkout has moved from ${name(repo.branch)} to ${name(branch)}. Switch back and start again.`;
}

export function requireNoSurprise(workDir: WorkDir, now: { branch: string | null }): void {
  const surprise = surpriseIn(workDir, now);
  if (surprise) throw new NeedsPerson(surprise);
}

/** Only a repository that keeps its refs in a table has no true HEAD file. */
async function checkedOutBranch({ git, repo }: GitWorkDir): Promise<string | null> {
  const named = /^ref: (.*)/.exec(readText(join(repo.gitDir, 'HEAD')) ?? '')?.[1];
  const ref = named?.endsWith('/.invalid') ? (await git.attempt(['symbolic-ref', '--quiet', 'HEAD'])).stdout : named;
  return ref?.replace('refs/heads/', '') || null;
}

export async function requireNoSurpriseNow(workDir: WorkDir): Promise<void> {
  const surprise = await currentSurprise(workDir);
  if (surprise) throw new NeedsPerson(surprise);
}

export async function currentSurprise(workDir: WorkDir): Promise<string | null> {
  return hasGit(workDir) ? surpriseIn(workDir, { branch: await checkedOutBranch(workDir) }) : null;
}
