import { join } from 'node:path';
import { listSome } from '../../loop/format.js';
import { moveBranch, newestPushed, pathsCommitted, rewriteWith } from '../git/agent-commits.js';
import type { Git } from '../git/git.js';
import { clearIndexLock, readStatus, setEntries } from '../git/index-file.js';
import { unfinishedOperation } from '../git/repository.js';
import { byPath, classify, newestChangeMs, SavedCopies, stampOf } from './file-state.js';
import type { Base, Change, FileState, Roles, Unlanded, Workspace } from './types.js';

type Snapshot = Omit<Base, 'users'>;

/** Tells the agent's changes from the user's in a git work tree, and keeps the user's safe from the agent. */
export class GitWorkspace implements Workspace {
  readonly root: string;
  readonly copies: SavedCopies;

  constructor(
    readonly git: Git,
    readonly gitDir: string,
    readonly roles: Roles,
    copiesDir: string,
  ) {
    this.root = git.root;
    this.copies = new SavedCopies(git.root, copiesDir);
  }

  async begin(unlanded: Unlanded): Promise<Base> {
    const now = await this.snapshot([]);
    const agents = new Set(unlanded.paths);
    const shared = byPath(unlanded.shared);
    const fresh = now.files.filter(({ path }) => !agents.has(path));
    for (const file of fresh) this.copies.save(file);
    return { ...now, users: [...fresh, ...now.files.flatMap(({ path }) => shared.get(path) ?? [])] };
  }

  async settle(base: Base, keepRef: string): Promise<Change> {
    await this.unlock();
    const notes: string[] = [];
    let now = await this.snapshot(base.files);
    if (await this.mendBranch(base, now, keepRef, notes)) now = await this.snapshot(base.files);
    if (await this.mendUserFiles(base, now, notes)) now = await this.snapshot(base.files);

    const committed = now.head && now.head !== base.head ? await this.git.changedBetween(base.head, now.head) : [];
    const [before, after, users] = [byPath(base.files), byPath(now.files), byPath(base.users)];
    const differing = new Set([...after.keys(), ...committed.filter((path) => this.isWork(path))]);
    const stampNow = (path: string): string | null => stampOf(join(this.root, path), after.get(path)).stamp;
    const changed = [...new Set([...before.keys(), ...differing])].filter(
      (path) => before.get(path)?.stamp !== stampNow(path),
    );
    const paths = [...differing].filter((path) => users.get(path)?.stamp !== stampNow(path));
    const added = new Set(committed.length > 0 ? await this.added(base.head) : []);
    const existed = (path: string): boolean =>
      before.has(path) ? before.get(path)?.stamp !== null : !added.has(path) && after.get(path)?.head !== null;
    const shared = paths.flatMap((path) => users.get(path) ?? []);
    return { head: now.head, ...classify(this.root, changed, existed), unlanded: { paths, shared }, notes };
  }

  async lastChangeMs(): Promise<number> {
    const { files } = await readStatus(this.git);
    const paths = files.map(({ path }) => path).filter((path) => !this.roles.isIgnored(path));
    return Math.max(newestChangeMs(this.root, paths), newestChangeMs(this.gitDir, ['logs/HEAD']));
  }

  /** Those of `paths` that git tracks or does not ignore. */
  async committable(paths: string[]): Promise<string[]> {
    if (paths.length === 0) return [];
    return this.git.list(['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ...paths]);
  }

  unlock(): Promise<void> {
    return clearIndexLock(this.root, this.gitDir);
  }

  /** Stages again what the user had staged, after something reset the index. */
  restage(users: FileState[]): Promise<void> {
    const staged = users.filter(({ head, index }) => head !== index);
    return setEntries(
      this.git,
      staged.map(({ path, index }) => [path, index]),
    );
  }

  private isWork(path: string): boolean {
    return !this.roles.isManaged(path) && !this.roles.isIgnored(path);
  }

  private async added(base: string | null): Promise<string[]> {
    return this.git.list([
      'diff-tree',
      '-r',
      '-z',
      '--name-only',
      '--diff-filter=A',
      await this.git.treeish(base),
      'HEAD',
    ]);
  }

  private async snapshot(known: FileState[]): Promise<Snapshot> {
    const { head, branch, files } = await readStatus(this.git);
    const earlier = byPath(known);
    const work = files.filter(({ path }) => this.isWork(path));
    return {
      head,
      branch,
      files: work.map((file) => ({ ...file, ...stampOf(join(this.root, file.path), earlier.get(file.path)) })),
    };
  }

  /** Leaves HEAD on the loop's branch, at or after the base, with none of the user's work in between. */
  private async mendBranch(base: Base, now: Snapshot, keepRef: string, notes: string[]): Promise<boolean> {
    const { git } = this;
    const unfinished = unfinishedOperation(this.gitDir);
    if (now.head === base.head && now.branch === base.branch && !unfinished) return false;

    const follows = !base.head || (now.head !== null && (await git.isAncestor(base.head, now.head)));
    if (now.branch !== base.branch || !follows || unfinished) {
      if (now.head) await git.run(['update-ref', keepRef, now.head]);
      if (unfinished) await git.attempt([unfinished, '--quit']);
      if (base.branch) await git.run(['symbolic-ref', 'HEAD', `refs/heads/${base.branch}`]);
      else await git.run(['update-ref', '--no-deref', 'HEAD', base.head ?? '']);
      await moveBranch(git, base.head);
      notes.push(
        `The agent left the branch or changed its history. The branch is back; its commits are on ${keepRef}.`,
      );
      return true;
    }

    const touched = new Set(base.users.length > 0 ? await pathsCommitted(git, base.head) : []);
    const swept = base.users.filter((file) => touched.has(file.path) && !this.roles.isInput(file));
    if (swept.length === 0) return false;
    const names = listSome(swept.map(({ path }) => path));
    if (await newestPushed(git, base.head)) {
      notes.push(`The agent committed and pushed your uncommitted work in ${names}.`);
      return false;
    }
    await rewriteWith(
      git,
      base.head,
      swept.map(({ path, head }) => [path, head]),
    );
    notes.push(`Took your uncommitted work back out of the agent's commits: ${names}.`);
    return true;
  }

  /** Undoes a stash, reset, clean or add that reached the user's files. */
  private async mendUserFiles(base: Base, now: Snapshot, notes: string[]): Promise<boolean> {
    const after = byPath(now.files);
    const committed = new Set(
      now.head && now.head !== base.head ? await this.git.changedBetween(base.head, now.head) : [],
    );
    const uncommitted = base.users.filter(({ path }) => !committed.has(path));
    const wiped = uncommitted.filter((file) => {
      const { stamp } = stampOf(join(this.root, file.path), file);
      return stamp !== file.stamp && (stamp === null || !after.has(file.path));
    });
    for (const file of wiped) {
      const restored = this.copies.restore(file);
      notes.push(
        `The agent discarded your uncommitted ${file.path}; ${restored ? 'it is restored' : 'it was too large to save'}.`,
      );
    }
    const moved = uncommitted.filter(
      ({ path, head, index }) => (after.has(path) ? after.get(path)?.index : head) !== index,
    );
    await setEntries(
      this.git,
      moved.map(({ path, index }) => [path, index]),
    );
    return wiped.length + moved.length > 0;
  }
}
