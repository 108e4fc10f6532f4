import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { readText } from '../../../src/host/files.js';
import { Git } from '../../../src/host/git/git.js';
import { buildTree, commitTree, pathsOf, stage } from '../../../src/host/git/trees.js';
import { moveBranch, withIndexLocked } from '../../../src/run/git/branch-and-index.js';
import { ownCommitsOf } from '../../../src/run/landing/agent-commits.js';
import { capture } from '../../../src/run/workspace/capture.js';
import { followLanding } from '../../../src/run/workspace/follow-landing.js';
import { leaveWork } from '../../../src/run/workspace/ownership.js';
import { revertPublished } from '../../../src/run/workspace/published.js';
import type { Roles } from '../../../src/run/workspace/roles.js';
import { SavedCopies } from '../../../src/run/workspace/saved-copies.js';
import { takeSnapshot } from '../../../src/run/workspace/snapshot.js';
import { takeOutWaitingWork, unstage } from '../../../src/run/workspace/take-out.js';
import type { GitWorkDir, WorkDir } from '../../../src/run/workspace/work-dir.js';
import { scratch, type Files } from '../../support/scratch.js';

export const ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_AUTHOR_NAME: 'A',
  GIT_AUTHOR_EMAIL: 'a@example.com',
  GIT_COMMITTER_NAME: 'C',
  GIT_COMMITTER_EMAIL: 'c@example.com',
};

const ROLES: Roles = {
  isManaged: (path) => path === 'PLAN.md',
  isInput: ({ path }) => path.startsWith('specs/'),
  isIgnored: (path) => path === 'ralph.log',
};

export function folder(root: string): WorkDir {
  const home = scratch();
  const keptDir = join(home, 'kept');
  return {
    root,
    dir: root,
    repo: null,
    git: null,
    variables: {},
    kind: 'checkout',
    loop: 'none@none',
    roles: ROLES,
    keptDir,
    copies: new SavedCopies(root, join(home, 'yours'), keptDir),
    ownershipPath: join(home, 'leftover.json'),
    refPrefix: 'refs/ralph/',
    startedAtMs: Infinity,
  };
}

const NO_PLAN = { taskFile: null, progressFile: null, progressEntry: '', rewritten: [] };

export const endedCall = () => ({ dir: scratch(), name: 'call', endedAtMs: Infinity });

/** A repository with `files` in its first commit; with none, it has no commit. */
export function repository(files: Files | null) {
  const root = scratch(files ?? {});
  const sh = (script: string, env = {}): string =>
    execFileSync('/bin/sh', ['-ec', script], {
      cwd: root,
      env: { ...ENV, ...env },
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
  sh(`git init -q --template= -b main; ${files ? 'git add -A; git commit -qm first' : ''}`);
  const [git, gitDir] = [new Git(root, ENV), join(root, '.git')];
  const workDir: GitWorkDir = { ...folder(root), git, repo: { root, gitDir, commonDir: gitDir, branch: 'main' } };
  let calls = 0;

  /** One call of an agent that runs `script`, and the fates its work can meet. */
  async function agent(script: string) {
    const label = `call(${++calls})`;
    const snapshot = await takeSnapshot(workDir, { label });
    sh(script, { GIT_REFLOG_ACTION: label });
    const captured = await capture(workDir, snapshot, endedCall());
    const { candidate } = captured;
    const task = { key: 'task', title: 'Task' };
    await unstage(workDir, candidate.work);
    leaveWork(workDir, candidate, task);

    async function reject(): Promise<void> {
      if (candidate.published.length === 0) return;
      const left = await revertPublished(workDir, candidate, candidate.work);
      await unstage(workDir, left.work);
      leaveWork(workDir, left, task);
    }

    return {
      ...captured,
      reject,
      async land(): Promise<void> {
        const carried = [...captured.inputs, ...(read('PLAN.md') === null ? [] : ['PLAN.md'])];
        const tree = await buildTree(git, candidate.commit, (env) => stage(git, carried, env));
        const { paths, shared } = candidate.work;
        const users = pathsOf(shared.filter(({ role }) => !role));
        const parent = await ownCommitsOf(workDir, { ...candidate, paths, shared: users });
        const isEmpty = parent && (await git.hasSameTree(parent, tree));
        const [from, to] = [candidate.base, isEmpty ? parent : await commitTree(git, tree, [parent], 'landed')];
        await moveBranch(workDir, from, to, 'land');
        await withIndexLocked(workDir, (env) => followLanding(workDir, { ...NO_PLAN, from, to, owner: task.key }, env));
      },
      async park(): Promise<void> {
        await reject();
        await takeOutWaitingWork(workDir, { name: 'kept', subject: 'kept' });
      },
    };
  }
  const read = (path: string): string | null => readText(join(root, path));
  const names = (command: string): string[] =>
    [...new Set(sh(`git ${command.replace(/^\S+/, '$& -z')}`).split('\0'))].filter(Boolean).sort();
  return { root, sh, workDir, agent, read, names };
}
