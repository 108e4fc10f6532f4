// Work branches that hold commits which the user's branch lacks.
import type { Git } from '../../host/git/git.js';
import { commitTree } from '../../host/git/trees.js';
import { isOnWorkBranch, type RunSummary } from '../plan/run-history.js';
import { OUR_IDENTITY } from './identity.js';

/** Git does not see a squashed or rebased branch as merged. */
export async function isSquashedInto(git: Git, tip: string, head: string): Promise<boolean> {
  const fork = (await git.attempt(['merge-base', tip, head])).stdout;
  if (!fork || fork === head) return false;
  const isInHead = async (commit: string): Promise<boolean> => !(await git.run(['cherry', head, commit])).includes('+');
  const squashed = await commitTree(git, `${tip}^{tree}`, [fork], 'Squashed', { env: OUR_IDENTITY });
  return (await isInHead(squashed)) || isInHead(tip);
}

export interface WaitingBranch {
  branch: string;
  tip: string;
  /** The last run that worked on it. */
  run: RunSummary;
}

/** Those that runs have worked on, and that `HEAD` has not taken in. */
export async function listWaitingBranches(git: Git, runs: RunSummary[]): Promise<WaitingBranch[]> {
  const lastRuns = new Map(runs.flatMap((run) => (run.branch && isOnWorkBranch(run) ? [[run.branch, run]] : [])));
  const head = lastRuns.size > 0 && (await git.resolve('HEAD'));
  const waiting: WaitingBranch[] = [];
  for (const [branch, run] of head ? lastRuns : []) {
    const tip = await git.resolve(`refs/heads/${branch}`);
    if (!tip || !head || (await git.isAncestor(tip, head)) || (await git.hasSameTree(tip, head))) continue;
    if (!(await isSquashedInto(git, tip, head))) waiting.push({ branch, tip, run });
  }
  return waiting;
}
