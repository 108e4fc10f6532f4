import { join, relative, resolve } from 'node:path';
import { Git } from '../../host/git/git.js';
import type { Repository } from '../../host/git/repository.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { stampOf } from '../../host/workspace/file-state.js';
import { GitWorkspace } from '../../host/workspace/git.js';
import { discard, keepOnRef } from '../../host/workspace/landing.js';
import { PlainWorkspace } from '../../host/workspace/plain.js';
import { NOTHING_UNLANDED, type Unlanded, type Workspace } from '../../host/workspace/types.js';
import type { TaskRef } from '../../loop/facts.js';
import type { Run } from '../run.js';
import type { Memory } from '../store/memory.js';
import { checkoutPath } from '../store/paths.js';
import { rolesFor } from './roles.js';
import type { Site } from './site.js';

/** The agent's work that waits in a tree. The checkout's own outlives the run. */
export interface Leftover {
  unlanded: Unlanded;
  /** The key of the task it belongs to. */
  owner: string | null;
  /** That task's title, by which a later run knows it. */
  title?: string;
  /** Each file as the loop left it, to tell whether a person has changed it since. */
  stamps: Record<string, string | null>;
  /** Checks that passed before this work was there. */
  enforced: string[];
}

const NO_LEFTOVER: Leftover = { unlanded: NOTHING_UNLANDED, owner: null, stamps: {}, enforced: [] };

/** A folder in which agents work: the run's own, or one lane's worktree. */
export class Tree {
  readonly workspace: Workspace;
  /** The same workspace, where there is git. */
  readonly git: GitWorkspace | null;
  /** The task and progress files that lie inside the tree, relative to its root. */
  readonly managed: string[];
  private readonly leftoverPath: string;

  constructor(
    run: Run,
    site: Site,
    files: Pick<Memory, 'taskFile' | 'progressFile'>,
    readonly dir: string = site.dir,
    readonly repo: Repository | null = site.repo,
  ) {
    const root = repo?.root ?? dir;
    const own = [files.taskFile, files.progressFile].filter((path) => path !== null);
    const roles = rolesFor(run.settings(), root, dir, own);
    const git = repo && new Git(root, { ...run.env, ...site.identity });
    this.git = git && new GitWorkspace(git, repo.gitDir, roles, checkoutPath(run.ref.loop, 'yours'));
    this.workspace = this.git ?? new PlainWorkspace(root, roles);
    this.managed = own.map((path) => relative(root, resolve(dir, path))).filter((path) => !path.startsWith('..'));
    this.leftoverPath = dir === run.record.dir ? checkoutPath(run.ref.loop, 'leftover.json') : `${root}.leftover.json`;
  }

  leftover(): Leftover {
    return readRecord<Leftover>(this.leftoverPath) ?? NO_LEFTOVER;
  }

  leave(unlanded: Unlanded, task: Partial<TaskRef> | null, enforced: string[] = []): void {
    const stamps = Object.fromEntries(unlanded.paths.map((path) => [path, this.stampOf(path)]));
    writeRecord(this.leftoverPath, {
      unlanded,
      owner: task?.key ?? null,
      title: task?.title,
      stamps,
      enforced,
    } satisfies Leftover);
  }

  /** Takes over what an earlier run left. A file that a person has changed since is now that person's. */
  inherit(): Leftover {
    const { unlanded, title, stamps, enforced } = this.leftover();
    const paths = unlanded.paths.filter((path) => stamps[path] === this.stampOf(path));
    this.leave({ paths, shared: unlanded.shared.filter(({ path }) => paths.includes(path)) }, { title }, enforced);
    return this.leftover();
  }

  /** Moves work out of the tree and onto `ref`. Returns the ref, or null when there was nothing to keep. */
  async park(unlanded: Unlanded, ref: string, message: string): Promise<string | null> {
    if (!this.git || unlanded.paths.length === 0) return null;
    await this.git.unlock();
    // After a crash the ref may be there already, and the tree half cleared.
    if (!(await this.git.git.resolve(ref))) await keepOnRef(this.git, unlanded, ref, message);
    await discard(this.git, unlanded);
    return ref;
  }

  async parkLeftover(ref: string, message: string): Promise<string | null> {
    const kept = await this.park(this.leftover().unlanded, ref, message);
    this.leave(NOTHING_UNLANDED, null);
    return kept;
  }

  private stampOf(path: string): string | null {
    return stampOf(join(this.workspace.root, path)).stamp;
  }
}

export const refFor = (run: Run, name: string): string => `refs/ralph/${run.ref.run}/${name}`;
