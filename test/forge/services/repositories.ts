// The git side of a stand-in: bare repositories called app, which git reaches through a script in place of ssh.
import { join } from 'node:path';
import { execaSync } from 'execa';
import type { Project } from '../../support/project.js';
import { scratch, write } from '../../support/scratch.js';

const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };

function gitIn(cwd: string, ...args: string[]): string {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  return execaSync('git', [...identity, ...args], { cwd, env: GIT_ENV, extendEnv: false }).stdout;
}

/** Commits as another person would, and returns the commit. A new branch begins at the default one. */
export function pushTo(remote: string, branch: string, files: Record<string, string>, message: string): string {
  const dir = scratch();
  gitIn(dir, 'clone', remote, '.');
  const exists = gitIn(dir, 'branch', '--remotes', '--list', `origin/${branch}`) !== '';
  gitIn(dir, 'checkout', '-B', branch, ...(exists ? [`origin/${branch}`] : []));
  write(dir, files);
  for (const args of [
    ['add', '--all'],
    ['commit', '--message', message],
    ['push', 'origin', branch],
  ])
    gitIn(dir, ...args);
  return gitIn(dir, 'rev-parse', 'HEAD');
}

export class Repositories {
  readonly root = scratch();

  constructor(private readonly host: string) {
    write(this.root, { 'ssh.sh': `cd ${this.root} && exec sh -c "$2"\n` });
  }

  /** Makes acme/app the project's origin. */
  adopt(project: Project, branch = 'main'): Project {
    project.git('branch', '--move', branch);
    project.git('config', 'core.sshCommand', `sh ${this.root}/ssh.sh`);
    project.git('config', 'ssh.variant', 'simple');
    this.addRemote(project, 'origin', 'acme', branch);
    return project;
  }

  addRemote(project: Project, name: string, owner: string, branch = 'main'): void {
    project.git('init', '--bare', '--initial-branch', branch, join(this.root, owner, 'app.git'));
    project.git('remote', 'add', name, `git@${this.host}:${owner}/app.git`);
    project.git('push', name, branch);
  }

  git(...args: string[]): string {
    return gitIn(join(this.root, 'acme/app.git'), ...args);
  }

  /** A file on a branch or commit, or null. */
  read(ref: string, path: string): string | null {
    return this.git('ls-tree', ref, path) ? this.git('show', `${ref}:${path}`) : null;
  }

  push(branch: string, files: Record<string, string>, message: string): string {
    return pushTo(join(this.root, 'acme/app.git'), branch, files, message);
  }

  tip(owner: string, branch: string): string {
    return this.git('--git-dir', `../../${owner}/app.git`, 'rev-parse', branch);
  }

  /** Null if they conflict. */
  mergedTree(base: string, head: string): string | null {
    try {
      return this.git('merge-tree', '--write-tree', base, head);
    } catch {
      return null;
    }
  }

  merge(base: string, head: string, title: string, squash: boolean): void {
    const parents = ['-p', base, ...(squash ? [] : ['-p', head])];
    this.git(
      'update-ref',
      `refs/heads/${base}`,
      this.git('commit-tree', this.mergedTree(base, head)!, ...parents, '-m', title),
    );
  }
}

/** Whom a comment in Markdown calls. Mentions are looked for once it is rendered, so a backslash is no help. */
export const mentionsIn = (markdown: string): string[] =>
  [...markdown.replace(/\\(.)/g, '$1').matchAll(/(?<![\w`])@([a-z][\w-]*)/gi)].map(([, name]) => name);
