import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { readText } from '../../src/host/files.js';
import { Git } from '../../src/host/git/git.js';
import { GitWorkspace } from '../../src/host/workspace/git.js';
import { discard, holdBack, keepOnRef, stageWork } from '../../src/host/workspace/landing.js';
import { NOTHING_UNLANDED, type Roles } from '../../src/host/workspace/types.js';
import { scratch, type Files } from '../support/scratch.js';

export const ENV = {
  ...{ PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null' },
  ...{ GIT_AUTHOR_NAME: 'A', GIT_AUTHOR_EMAIL: 'a@example.com' },
  ...{ GIT_COMMITTER_NAME: 'C', GIT_COMMITTER_EMAIL: 'c@example.com' },
};

export const ROLES: Roles = {
  isManaged: (path) => path === 'PLAN.md',
  isInput: ({ path }) => path.startsWith('specs/'),
  isIgnored: (path) => path === 'ralph.log',
};

/** A repository with `files` in its first commit; with none, it has no commit. */
export function repository(files: Files | null) {
  const root = scratch(files ?? {});
  const sh = (script: string): string =>
    execFileSync('/bin/sh', ['-ec', script], { cwd: root, env: ENV, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  sh(`git init -q --template= -b main; ${files ? 'git add -A; git commit -qm first' : ''}`);
  const workspace = new GitWorkspace(new Git(root, ENV), join(root, '.git'), ROLES, scratch());

  /** One call of an agent that runs `script`, and the fates its work can meet. */
  async function agent(script: string, unlanded = NOTHING_UNLANDED) {
    const base = await workspace.begin(unlanded);
    sh(script);
    const change = await workspace.settle(base, 'refs/ralph/left');
    return {
      ...change,
      base,
      holdBack: () => holdBack(workspace, base),
      async land(): Promise<string[]> {
        const managed = ['PLAN.md'];
        const { restage, notes } = await stageWork(workspace, base, change.unlanded, managed, scratch());
        sh('git diff --cached --quiet || git commit -qm landed');
        await workspace.restage(restage);
        return notes;
      },
      async park(): Promise<void> {
        await holdBack(workspace, base);
        await keepOnRef(workspace, change.unlanded, 'refs/ralph/kept', 'kept');
        await discard(workspace, change.unlanded);
      },
    };
  }
  const read = (path: string): string | null => readText(join(root, path));
  const names = (command: string): string[] => sh(`git ${command} -z`).split('\0').filter(Boolean).sort();
  return { root, sh, workspace, agent, read, names };
}
