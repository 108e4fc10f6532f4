// Readies the branch that a run works on, when that is not the one checked out.
import type { Git } from '../../host/git/git.js';
import { pushRemote } from '../../host/git/repository.js';
import { commitTree, treeOf } from '../../host/git/trees.js';
import { RalphError, UsageError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import type { Settings } from '../../settings/table.js';
import { runCommand } from '../exec/command.js';
import { defaultBranchOf } from '../forge/remote.js';
import { releaseBranch } from '../git/worktrees.js';
import { readCommitted, type PlanFiles } from '../plan/committed-files.js';
import { mergeBranches, notePlanTaken, planTakenBy } from '../plan/merge-branches.js';
import { findProgressFile } from '../plan/project-files.js';
import { readTaskText, taskFileOf } from '../plan/task-source.js';
import type { Run } from '../store/run.js';
import { isSquashedInto } from './waiting-branches.js';

interface Readied {
  /** Whether the branch starts at HEAD, with no work of its own. */
  fresh: boolean;
  notes: string[];
}

const messageFor = (branch: string): string => `Bring ${branch} up to date`;

export const CATCH_UP_SUBJECT = /^Bring \S+ up to date$/;

const SHARED_BRANCH = /^(main|master|trunk|develop)$/;

/** Whether work may reach the branch only through a pull request. */
async function isShared(git: Git, branch: string): Promise<boolean> {
  if (SHARED_BRANCH.test(branch)) return true;
  const remote = await pushRemote(git.root);
  return remote !== null && branch === (await defaultBranchOf(git, remote));
}

/** The branch to work on, when it is not simply the current one. */
export async function workBranch(git: Git, settings: Settings, current: string | null): Promise<string | null> {
  if (settings.branch && settings.pr && (await isShared(git, settings.branch)))
    throw new UsageError(`--pr would push straight to ${settings.branch}. Name another with --branch, or use --push.`);
  if (settings.branch) return settings.branch;
  if (!settings.worktree && !(settings.pr && (await isShared(git, current ?? 'main')))) return null;
  return ownBranch(git, current ?? 'work');
}

/** A branch called ralph is a file where ralph/NAME needs a folder. */
export async function ownBranch(git: Git, name: string): Promise<string> {
  return `ralph${(await git.resolve('refs/heads/ralph')) ? '-' : '/'}${name}`;
}

/** Starts the branch at HEAD. One that holds work of its own takes in what is new here, unless the user named it. */
export async function readyBranch(
  run: Run,
  git: Git,
  branch: string,
  { userBranch: current, remote }: { userBranch: string | null; remote: string | null },
): Promise<Readied> {
  const head = await git.resolve('HEAD');
  if (!head) return { fresh: false, notes: [] };
  await releaseBranch(git, branch);
  if (!run.settings().branch && (await git.resolve(`refs/heads/${branch}`))) {
    await joinIfSquashed(git, branch, head);
    if (remote) await takeInRemote(run, git, branch, remote);
  }
  const tip = await git.resolve(`refs/heads/${branch}`);
  const fresh = !tip || (await git.isAncestor(tip, head));
  const behind = !fresh && !(await git.isAncestor(head, tip));
  if (fresh && tip !== head) await git.run(['branch', '--force', branch, head]);
  if (run.settings().branch) {
    const note = `${branch} lacks commits of ${current ?? 'HEAD'}, so it follows its own plan. Merge them into it to change that.`;
    return { fresh, notes: behind ? [note] : [] };
  }

  const taskFile = taskFileOf(run, current);
  const files = {
    git,
    dir: run.record.dir,
    taskFile,
    progressFile: findProgressFile(run.record.dir, run.settings(), taskFile),
  };
  // Without a worktree, uncommitted edits go along with the switch of branch, so only the committed plan counts.
  const theirs = run.settings().worktree ? readTaskText(files.dir, taskFile) : (await readCommitted(files, head)).plan;
  const plans = { base: planTakenBy(run.ref.loop, branch), theirs };
  const notes = !fresh && (behind || theirs !== plans.base) ? await takeIn(files, branch, head, plans) : [];
  notePlanTaken(run.ref.loop, branch, theirs);
  return { fresh, notes };
}

/** A merge commit tells git that a squashed branch is merged, and leaves the next push a fast-forward. */
async function joinIfSquashed(git: Git, branch: string, head: string): Promise<void> {
  const tip = `refs/heads/${branch}`;
  if ((await git.isAncestor(tip, head)) || !(await isSquashedInto(git, tip, head))) return;
  const joined = await commitTree(git, `${head}^{tree}`, [tip, head], `${messageFor(branch)}\n`, { signed: true });
  await git.run(['branch', '--force', branch, joined]);
}

/** A reviewer's commits on the pull request would make every later push fail. */
async function takeInRemote(run: Run, git: Git, branch: string, remote: string): Promise<void> {
  const tracking = `refs/remotes/${remote}/${branch}`;
  const argv = ['git', 'fetch', '--quiet', '--no-tags', remote, `+refs/heads/${branch}:${tracking}`];
  const { passed } = await runCommand(run, run.path('fetch'), {
    argv,
    cwd: git.root,
    env: { ...run.forgeEnv, GIT_TERMINAL_PROMPT: '0' },
  });
  if (!passed || (await git.isAncestor(tracking, `refs/heads/${branch}`))) return;
  if (await git.isAncestor(`refs/heads/${branch}`, tracking)) await git.run(['branch', '--force', branch, tracking]);
  else {
    const { dir } = run.record;
    const files = { git, dir, taskFile: null, progressFile: findProgressFile(dir, run.settings(), null) };
    await takeIn(files, branch, (await git.resolve(tracking)) ?? tracking);
  }
}

/** Merges `head` and the user's plan into the branch. The baseline then checks the result. */
async function takeIn(
  files: PlanFiles,
  branch: string,
  head: string,
  plans?: { base: string | null; theirs: string | null },
): Promise<string[]> {
  const { git } = files;
  const tip = await git.run(['rev-parse', `refs/heads/${branch}`]);
  const { tree, conflicts, notes } = await mergeBranches(files, { work: tip, users: head, plans });
  if (conflicts.length > 0) {
    throw new RalphError(
      `The earlier work on ${branch} conflicts with newer commits, in ${listSome(conflicts)}. Merge ${branch}, or drop that work with \`git branch -D ${branch}\`.`,
    );
  }
  const parents = (await git.isAncestor(head, tip)) ? [tip] : [tip, head];
  if (parents.length === 1 && tree === (await treeOf(git, tip))) return notes;
  const merge = await commitTree(git, tree, parents, `${messageFor(branch)}\n`, { signed: true });
  await git.run(['branch', '--force', branch, merge]);
  return notes;
}
