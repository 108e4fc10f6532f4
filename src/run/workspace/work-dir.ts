import { resolve } from 'node:path';
import type { Git } from '../../host/git/git.js';
import type { Repository } from '../../host/git/repository.js';
import { relativePath } from '../../host/paths.js';
import { gitIn } from '../exec/command.js';
import type { Place } from '../exec/sandbox.js';
import { checkoutPath } from '../store/paths.js';
import type { PhaseContext } from '../store/phase-state.js';
import { rolesFor, type Roles } from './roles.js';
import { SavedCopies } from './saved-copies.js';

/** A folder in which agents work: the checkout, the run's own worktree, or a lane. */
export interface WorkDir extends Place {
  /** The top of the repository, or without git the folder itself. */
  root: string;
  git: Git | null;
  kind: 'checkout' | 'worktree' | 'lane';
  roles: Roles;
  copies: SavedCopies;
  leftoverPath: string;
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

/** The run's own folder, or with `lane` a lane's. */
export function workDirOf({ run, location, state }: PhaseContext, lane?: Place): WorkDir {
  const { dir, repo, variables } = lane ?? location;
  const root = repo?.root ?? dir;
  const kind = lane ? 'lane' : location.userRoot ? 'worktree' : 'checkout';
  const inRoot = (path: string | null): string | null => path && relativePath(root, resolve(dir, path));
  const keptDir = run.path('kept');
  return {
    dir,
    repo,
    variables,
    root,
    kind,
    keptDir,
    git: repo && gitIn(run, root, { ...variables, ...location.identity }),
    roles: rolesFor(run.settings(), root, dir, inRoot(state.taskFile), inRoot(state.progressFile)),
    copies: new SavedCopies(root, copiesDirOf(run.ref.loop), keptDir),
    leftoverPath: kind === 'checkout' ? checkoutPath(run.ref.loop, 'leftover.json') : `${root}.leftover.json`,
    refPrefix: `refs/ralph/${run.ref.run}/`,
    startedAtMs: run.record.startedAtMs,
  };
}
