// Takes the checkout for a run, and readies the branch or the worktree that it works in.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { listEntries, statEntry } from '../../host/entries.js';
import type { Git } from '../../host/git/git.js';
import { findRepository, pushRemote } from '../../host/git/repository.js';
import { readStatus } from '../../host/git/status.js';
import { pathsOf } from '../../host/git/trees.js';
import { relativePath } from '../../host/paths.js';
import { copyEntry, moveEntry } from '../../host/put-files.js';
import { once } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import { gitIn } from '../exec/command.js';
import { checkTarget, targetSchema, type Target } from '../forge/target.js';
import { addWorktree } from '../git/worktrees.js';
import { readTaskText, taskFileOf } from '../plan/task-source.js';
import { texts } from '../store/fact-schemas.js';
import { locationPath, locationSchema, repositorySchema, type RunLocation } from '../store/location.js';
import { checkoutPath } from '../store/paths.js';
import { BLANK_STATE } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { noteUsersPlan } from '../store/users-plan.js';
import { readyBranch, workBranch } from './branch.js';
import { claimCheckout, claimPath } from './claim.js';
import { copyHooks } from './copied-files.js';
import { copyJobFilesIn } from './job-files.js';
import { identityFor } from './identity.js';
import { importPathsFor } from './import-paths.js';
import { noteOutputs } from './ownership.js';
import { readFolder } from './read-folder.js';
import { isInput } from './roles.js';
import { forgetSetUp, tearDown } from './set-up.js';
import { mainOf, requireGit, usersFolderOf } from './work-dir.js';
import { setUpForAgent } from './workplace.js';

/** Where a run works if it needs no branch or worktree of its own. */
export function plainLocation(dir: string, repo: RunLocation['repo']): RunLocation {
  const userBranch = repo?.branch ?? null;
  return {
    dir,
    repo,
    userBranch,
    userRoot: null,
    remote: null,
    claim: claimPath(dir, repo),
    identity: {},
    variables: {},
    notes: [],
  };
}

/** An earlier run could not save what its worktree held. */
function moveOldWorktree(run: Run, root: string): Promise<string[]> {
  return once(run.path('old-worktree.json'), texts, () => {
    rmSync(`${root}.leftover.json`, { force: true });
    if (!existsSync(root)) return [];
    moveEntry(root, run.path('kept', 'old-worktree'));
    return [`The worktree of an earlier run was still there. Its files are in ${run.path('kept', 'old-worktree')}.`];
  });
}

/** Where the pull request of a run that works on `branch` goes. */
export function targetOf(run: Run, { remote, userBranch }: RunLocation, branch: string | null): Promise<Target> {
  return once(run.path('target.json'), targetSchema, () =>
    checkTarget(run, remote ?? 'origin', branch && branch !== userBranch ? userBranch : null),
  );
}

export function openLocation(run: Run): Promise<RunLocation> {
  return once(locationPath(run.ref), locationSchema, async () => {
    const { dir } = run.record;
    // On record, because the branch is about to change.
    const repo = await once(run.path('found.json'), z.nullable(repositorySchema), () => findRepository(dir, run.env));
    const plain = plainLocation(dir, repo);
    // A job run leaves the checkout alone, so any number can run beside it.
    if (run.isStartedByJob) plain.claim = checkoutPath(run.ref.loop, 'ralph.lock');
    claimCheckout(run, plain.claim);
    if (!repo) return plain;

    const settings = run.settings();
    const identity = await identityFor(gitIn(run, repo.root));
    const git = gitIn(run, repo.root, identity);
    const onGit = { ...plain, remote: settings.push || settings.pr ? await pushRemote(dir) : null, identity };
    const branch = await workBranch(gitIn(run, repo.root, run.forgeEnv), settings, repo.branch);
    if (settings.pr) await targetOf(run, onGit, branch);
    if (!branch) return onGit;
    const moved = await moveOldWorktree(run, checkoutPath(run.ref.loop, 'worktree'));
    const readied =
      branch === repo.branch || run.isStartedByJob
        ? { fresh: false, notes: [] }
        : await readyBranch(run, git, branch, onGit);
    const notes = [...moved, ...readied.notes];
    if (settings.worktree) return openWorktree(run, { ...onGit, notes }, git, branch, readied.fresh);
    await git.run(['switch', '--quiet', ...((await git.resolve(branch)) ? [branch] : ['-C', branch])]);
    return { ...onGit, notes, repo: { ...repo, branch } };
  });
}

/** A plan may be a folder of files. */
const filesAt = (root: string, path: string): string[] =>
  statEntry(join(root, path))?.isDirectory()
    ? listEntries(join(root, path)).flatMap((name) => filesAt(root, join(path, name)))
    : [path];

async function openWorktree(
  run: Run,
  users: RunLocation,
  git: Git,
  branch: string,
  fresh: boolean,
): Promise<RunLocation> {
  const root = checkoutPath(run.ref.loop, 'worktree');
  await addWorktree(git, root, { branch });
  forgetSetUp(root);
  const prefix = relativePath(git.root, users.dir);
  const settings = run.settings();
  if (run.isStartedByJob) copyJobFilesIn(run, join(root, prefix));
  const taskFile = run.isStartedByJob ? null : taskFileOf(run, users.userBranch);
  noteUsersPlan(run, readTaskText(users.dir, taskFile));
  const dirty = run.isStartedByJob
    ? []
    : (await readStatus(git)).files.filter((file) => isInput(settings, prefix, file));
  for (const path of [...pathsOf(dirty), ...(taskFile ? filesAt(git.root, join(prefix, taskFile)) : [])]) {
    // A branch that has work of its own also has the newer plan.
    const wanted = existsSync(join(git.root, path)) && (fresh || !existsSync(join(root, path)));
    if (wanted && !path.startsWith('..')) copyEntry(join(git.root, path), join(root, path));
  }
  const location = {
    ...users,
    dir: join(root, prefix),
    repo: await findRepository(root, run.env),
    userRoot: git.root,
    variables: await importPathsFor(root, git.root, users.dir, run.env),
  };
  const context = { run, location, state: BLANK_STATE };
  const workDir = mainOf(context);
  await copyHooks(requireGit(usersFolderOf(context)), root);
  // The checkout still has these, so they are no loss when the worktree goes.
  noteOutputs(workDir, (await readFolder(workDir)).files);
  await setUpForAgent(context, workDir).catch(async (error: unknown) => {
    // The run ends with no location on record, so nothing else would remove it.
    if (error instanceof RalphError) await tearDown(run, workDir, git, 'worktree');
    throw error;
  });
  return location;
}
