import { existsSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { execa } from 'execa';
import { simpleGit, type SimpleGit } from 'simple-git';
import { messageOf, RalphError } from '../../loop/errors.js';
import { findProgram } from '../install.js';
import { isOlder } from '../package.js';

export interface Repository {
  root: string;
  /** This work tree's own git folder, and the one that all its work trees share. */
  gitDir: string;
  commonDir: string;
  /** Null when HEAD is detached. */
  branch: string | null;
}

const UNFINISHED = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
};

/** The first with `rev-parse --path-format`. */
const LEAST_GIT = '2.31';
const newEnough = new Map<string, string>();

/** The version of a git program. One that is too old is refused. */
export async function requireGitVersion(program: string, env: NodeJS.ProcessEnv): Promise<string> {
  const printed = newEnough.get(program) ?? (await execa(program, ['--version'], { env, extendEnv: false })).stdout;
  const version = /\d[\d.]*\d/.exec(printed)?.[0] ?? LEAST_GIT;
  if (isOlder(version, LEAST_GIT))
    throw new RalphError(`git ${version} (${program}) is too old. Install git ${LEAST_GIT} or later.`);
  newEnough.set(program, version);
  return version;
}

function open(dir: string): SimpleGit {
  // Left alone, simple-git takes a failure with nothing on stderr for a success.
  return simpleGit(dir, {
    errors: (error, { exitCode }) => error ?? (exitCode ? Buffer.from(`exit ${exitCode}`) : undefined),
  });
}

/** The repository that holds `dir`; null without one, or without git. */
export async function findRepository(dir: string, env: NodeJS.ProcessEnv): Promise<Repository | null> {
  const program = findProgram('git', env);
  if (!program) return null;
  if (hasGitFolder(dir)) await requireGitVersion(program, env);
  const git = open(dir);
  let paths: string;
  try {
    paths = await git.revparse(['--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir']);
  } catch (cause) {
    // Git's message is translated, so the folder tells a missing repository from a broken one.
    if (!hasGitFolder(dir)) return null;
    throw new RalphError(`git cannot read this repository: ${messageOf(cause).trim()}`, { cause });
  }
  const [root = '', gitDir = '', commonDir = ''] = paths.split('\n').map((path) => normalize(path));
  return { root, gitDir, commonDir, branch: (await git.raw(['branch', '--show-current'])).trim() || null };
}

function hasGitFolder(dir: string): boolean {
  const parent = join(dir, '..');
  return existsSync(join(dir, '.git')) || (parent !== dir && hasGitFolder(parent));
}

/** The git command that was begun here and not finished, if any. */
export function unfinishedOperation(gitDir: string): string | null {
  return Object.entries(UNFINISHED).find(([name]) => existsSync(join(gitDir, name)))?.[1] ?? null;
}

/** The remote to push to: `origin`, else the first. */
export async function pushRemote(dir: string): Promise<string | null> {
  const names = (await open(dir).getRemotes()).map(({ name }) => name);
  return names.includes('origin') ? 'origin' : (names[0] ?? null);
}
