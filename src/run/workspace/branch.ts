// Readies the branch that a run works on, when that is not the one checked out.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { writeUserText } from '../../host/put-files.js';
import type { Git } from '../../host/git/git.js';
import { commitTree, inScratchIndex, nulSeparated } from '../../host/git/trees.js';
import { pushRemote } from '../../host/git/repository.js';
import { mergeText } from '../../host/git/merge-text.js';
import { relativePath } from '../../host/paths.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { RalphError, UsageError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import type { Settings } from '../../settings/table.js';
import { gitIn, runCommand } from '../exec/command.js';
import { defaultBranchOf } from '../forge/target.js';
import { taskFileOf, readTaskText, writeTaskText } from '../plan/task-source.js';
import { findProgressFile } from '../plan/project-files.js';
import type { Run } from '../store/run.js';
import { checkoutPath } from '../store/paths.js';
import { joinPlans } from '../plan/join-plans.js';
import { isWithin } from './roles.js';
import { addWorktree, removeWorktree } from './worktrees.js';

interface Readied {
  /** Whether the branch starts at HEAD, with no work of its own. */
  fresh: boolean;
  notes: string[];
}

/** By branch, the checkout's plan as it was when that branch last took it. */
const plansTakenSchema = z.record(z.string(), z.nullable(z.string()));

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

  const takenPath = checkoutPath(run.ref.loop, 'plans-taken.json');
  const taken = readRecord(takenPath, plansTakenSchema) ?? {};
  const file = taskFileOf(run, current);
  const plan = { file, base: taken[branch] ?? null, text: await usersText(run, git, file) };
  const notes = !fresh && (behind || plan.text !== plan.base) ? await takeIn(run, git, branch, head, plan) : [];
  writeRecord(takenPath, { ...taken, [branch]: plan.text });
  return { fresh, notes };
}

/** Git does not see a squashed or rebased branch as merged. A merge commit says so, and leaves the next push a fast-forward. */
async function joinIfSquashed(git: Git, branch: string, head: string): Promise<void> {
  const tip = `refs/heads/${branch}`;
  const fork = (await git.attempt(['merge-base', tip, head])).stdout;
  if (!fork || fork === head || (await git.isAncestor(tip, head))) return;
  const isInHead = async (commit: string): Promise<boolean> => !(await git.run(['cherry', head, commit])).includes('+');
  if (!(await isInHead(await commitTree(git, `${tip}^{tree}`, [fork], 'Squashed'))) && !(await isInHead(tip))) return;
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
  else await takeIn(run, git, branch, tracking, { file: null, base: null, text: null });
}

/** Without a worktree, uncommitted edits go along with the switch of branch, so only the committed plan counts. */
async function usersText(run: Run, git: Git, file: string | null): Promise<string | null> {
  if (run.settings().worktree || file === null) return readTaskText(run.record.dir, file);
  const path = relativePath(git.root, join(run.record.dir, file));
  const scratchDir = run.path('committed-plan');
  await inScratchIndex(async (env) => {
    await git.run(['read-tree', 'HEAD'], { env });
    const input = nulSeparated((await git.list(['ls-files', '-z'], { env })).filter((each) => isWithin(each, path)));
    await git.run(['checkout-index', '--force', `--prefix=${scratchDir}/`, '-z', '--stdin'], { env, input });
  });
  return readTaskText(join(scratchDir, relativePath(git.root, run.record.dir)), file, run.record.dir);
}

interface UsersPlan {
  file: string | null;
  base: string | null;
  text: string | null;
}

/** Merges `head` and the user's plan into the branch, in a worktree, so that a failure leaves nothing half done. */
async function takeIn(run: Run, main: Git, branch: string, head: string, plan: UsersPlan): Promise<string[]> {
  const git = gitIn(run, checkoutPath(run.ref.loop, 'worktree'), main.env);
  const inRepo = (file: string): string => relativePath(main.root, join(run.record.dir, file));
  const dir = join(git.root, relativePath(main.root, run.record.dir));
  const put = async (path: string, text: string): Promise<void> => {
    writeUserText(join(git.root, path), text);
    await git.attempt(['add', '--', path]);
  };
  const scratchDir = run.path('branch');
  await addWorktree(main, git.root, branch);
  try {
    const planPath = plan.file && !inRepo(plan.file).startsWith('..') ? inRepo(plan.file) : null;
    const ours = planPath && readTaskText(dir, plan.file);
    const merge = await git.attempt(['merge', '--quiet', '--no-ff', '--no-commit', head]);
    if (!merge.ok && (await git.conflicts()).length === 0)
      throw new RalphError(`git could not bring ${branch} up to date: ${merge.stderr}`);

    // Both sides edit neighbouring lines of these two files, which git calls a conflict.
    const progress = inRepo(findProgressFile(run.record.dir, run.settings(), plan.file));
    if ((await git.conflicts()).includes(progress)) {
      const stage = async (number: number): Promise<string> =>
        (await git.attempt(['show', `:${number}:${progress}`])).stdout.replace(/.$/s, '$&\n');
      const versions = { base: await stage(1), ours: await stage(2), theirs: await stage(3) };
      await put(progress, (await mergeText(git, scratchDir, versions, true)) ?? versions.ours);
    }
    const joined =
      planPath && ours && plan.text
        ? await joinPlans(git, scratchDir, planPath, { ours, base: plan.base, theirs: plan.text })
        : null;
    if (planPath && joined) {
      writeTaskText(dir, plan.file, joined.text);
      await git.attempt(['add', '--all', '--', planPath]);
    }

    const left = await git.conflicts();
    if (left.length > 0) {
      throw new RalphError(
        `The earlier work on ${branch} conflicts with newer commits, in ${listSome(left)}. Merge ${branch}, or drop that work with \`git branch -D ${branch}\`.`,
      );
    }
    if ((await git.resolve('MERGE_HEAD')) || (await git.hasStaged()))
      await git.run(['commit', '--quiet', '--no-verify', '--message', messageFor(branch)]);
    return joined?.notes ?? [];
  } finally {
    await removeWorktree(main, git.root);
  }
}
