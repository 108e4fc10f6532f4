import { dirname, join, resolve } from 'node:path';
import { isRegularFile } from '../../host/entries.js';
import { readText } from '../../host/files.js';
import type { Git } from '../../host/git/git.js';
import type { Repository } from '../../host/git/repository.js';
import { relativePath } from '../../host/paths.js';
import { RalphError } from '../../loop/errors.js';
import { gitIn } from '../exec/command.js';
import type { Place } from '../exec/sandbox.js';
import type { PlanFiles } from '../plan/committed-files.js';
import { checkoutPath, refPrefixOf } from '../store/paths.js';
import type { PhaseContext, PhaseState } from '../store/phase-state.js';
import { rolesFor, type Roles } from './roles.js';
import { SavedCopies } from './saved-copies.js';

/** A folder that holds the project: the checkout, the run's own worktree, a lane, or a worktree for checks. */
export interface WorkDir extends Place {
  /** The top of the repository, or without git the folder itself. */
  root: string;
  git: Git | null;
  kind: 'checkout' | 'worktree' | 'lane' | 'check';
  loop: string;
  roles: Roles;
  copies: SavedCopies;
  ownershipPath: string;
  /** Work that does not land is kept on refs that start with this, and files that git cannot hold in this folder. */
  refPrefix: string;
  keptDir: string;
  /** Ignored files that are older than this are the user's. */
  startedAtMs: number;
}

export interface GitWorkDir extends WorkDir {
  git: Git;
  repo: Repository;
}

export const hasGit = (workDir: WorkDir): workDir is GitWorkDir => workDir.git !== null;

const copiesDirOf = (loop: string): string => checkoutPath(loop, 'yours');

/** The folder that has the run's branch, or with `other` a lane or a worktree for checks. */
export function workDirOf({ run, location, state }: PhaseContext, other?: Place & Pick<WorkDir, 'kind'>): WorkDir {
  const { dir, repo, variables } = other ?? location;
  const root = repo?.root ?? dir;
  const kind = other?.kind ?? (location.userRoot ? 'worktree' : 'checkout');
  const inRoot = (path: string | null): string | null => path && relativePath(root, resolve(dir, path));
  const keptDir = run.path('kept');
  // Should a worktree lose its .git file, git must not take a repository further up for it.
  const ceiling = kind === 'checkout' ? {} : { GIT_CEILING_DIRECTORIES: dirname(root) };
  return {
    dir,
    repo,
    variables,
    root,
    kind,
    keptDir,
    loop: run.ref.loop,
    git: repo && gitIn(run, root, { ...variables, ...location.identity, ...ceiling }),
    roles: rolesFor(
      run.settings(),
      root,
      dir,
      inRoot(state.taskFile),
      inRoot(state.progressFile),
      state.guideWithoutApp,
    ),
    copies: new SavedCopies(root, copiesDirOf(run.ref.loop), keptDir),
    ownershipPath: kind === 'checkout' ? checkoutPath(run.ref.loop, 'leftover.json') : `${root}.leftover.json`,
    refPrefix: refPrefixOf(run.ref.run),
    startedAtMs: run.record.startedAtMs,
  };
}

export function requireGit(workDir: WorkDir): GitWorkDir {
  if (!hasGit(workDir)) throw new RalphError(`That needs a git repository, and ${workDir.dir} is in none.`);
  return workDir;
}

/** The folder that work lands in. */
export const mainOf = (context: PhaseContext): GitWorkDir => requireGit(workDirOf(context));

/** The user's own checkout, whether or not the run works in it. */
export function usersFolderOf(context: PhaseContext): WorkDir {
  const { userRoot: root, userBranch: branch, repo, dir } = context.location;
  if (!root || !repo) return workDirOf(context);
  const linked = isRegularFile(join(root, '.git')) && readText(join(root, '.git'))?.replace(/^gitdir: |\n$/g, '');
  const own = { ...repo, root, branch, gitDir: resolve(root, linked || '.git') };
  return workDirOf(context, {
    dir: join(root, relativePath(repo.root, dir)),
    repo: own,
    variables: {},
    kind: 'checkout',
  });
}

export const planFilesOf = ({ git, dir }: GitWorkDir, { taskFile, progressFile }: PhaseState): PlanFiles => ({
  git,
  dir,
  taskFile,
  progressFile,
});

/** One of the run's folders, known by its top alone, for reading. Null without git. */
export function workDirAt(context: PhaseContext, root: string): WorkDir | null {
  const { repo, dir } = context.location;
  if (!repo || root === repo.root) return repo && workDirOf(context);
  if (root === usersFolderOf(context).root) return usersFolderOf(context);
  return workDirOf(context, {
    dir: join(root, relativePath(repo.root, dir)),
    repo: { ...repo, root },
    variables: {},
    kind: 'lane',
  });
}
