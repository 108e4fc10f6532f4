import type { Git } from '../../host/git/git.js';
import type { Repository } from '../../host/git/repository.js';

/** A checkout or a worktree. */
export interface GitFolder {
  root: string;
  git: Git;
  repo: Repository;
}
