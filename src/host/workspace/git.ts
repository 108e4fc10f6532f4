import { join } from 'node:path';
import { listSome } from '../../loop/format.js';
import { moveBranch, newestPushed, pathsCommitted, rewriteWith } from '../git/agent-commits.js';
import type { Git } from '../git/git.js';
import { readStatus, setEntries, type GitStatus } from '../git/index-file.js';
import { clearLocks } from '../git/locks.js';
import { unfinishedOperation } from '../git/repository.js';
import { byPath, classify, newestChangeMs, SavedCopies, stampOf } from './file-state.js';
import { reapplyUsersEdits } from './shared-file.js';
import type { Base, Change, FileState, Roles, Unlanded, Workspace } from './types.js';

interface Snapshot extends Omit<Base, 'users'> {
  /** Every path that differs from HEAD, whatever its role. */
  status: GitStatus['files'];
}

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
    const { head, branch, files, hidden } = await this.snapshot([], true);
    const agents = new Set(unlanded.paths);
    const shared = byPath(unlanded.shared);
    const fresh = files.filter(({ path }) => !agents.has(path));
    for (const file of fresh) this.copies.save(file);
    return { head, branch, files, hidden, users: [...fresh, ...files.flatMap(({ path }) => shared.get(path) ?? [])] };
  }

  async settle(begun: Base, keepRef: string): Promise<Change> {
    await this.unlock(keepRef);
    const notes: string[] = [];
    let now = await this.snapshot(begun.files);
    const base = await this.withBystanders(begun, now, notes);
    if (await this.mendBranch(base, now, keepRef, notes)) now = await this.snapshot(base.files);
    if (await this.mendUserFiles(base, now, notes)) now = await this.snapshot(base.files);

    const committed = now.head && now.head !== base.head ? await this.git.changedBetween(base.head, now.head) : [];
    const [before, after, users] = [byPath(base.files), byPath(now.files), byPath(base.users)];
    const stampNow = (path: string): string | null => stampOf(join(this.root, path), after.get(path)).stamp;
    const displaced = base.users.flatMap(({ path, stamp }) => (stamp !== null && stampNow(path) === null ? path : []));
    const differing = new Set([...after.keys(), ...committed.filter((path) => this.isWork(path)), ...displaced]);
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

  unlock(ref?: string): Promise<void> {
    return clearLocks(this.root, this.gitDir, ref);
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

  /** Counts as the user's the runner's logs, and files that were ignored until the agent changed the rules. */
  private async withBystanders(base: Base, now: Snapshot, notes: string[]): Promise<Base> {
    const untracked = now.status.flatMap(({ path, head }) => (head ? [] : path));
    const added = now.head && now.head !== base.head ? await this.added(base.head) : [];
    const known = byPath(base.files);
    const paths = [...new Set([...untracked, ...added])].filter((path) => !known.has(path));
    const stateOf = (path: string): FileState => ({ path, ...stampOf(join(this.root, path)), head: null, index: null });
    const hidden = new Set(base.hidden);
    const wasHidden = (path: string): boolean =>
      hidden.has(path) || [...path.matchAll(/\//g)].some(({ index }) => hidden.has(path.slice(0, index + 1)));
    const exposed = paths.filter((path) => this.isWork(path) && wasHidden(path));
    if (exposed.length > 0) notes.push(`No longer ignored by git, and left uncommitted: ${listSome(exposed)}.`);
    // A log can be large, and only its place in the index matters.
    const logs = paths.filter((path) => this.roles.isIgnored(path));
    const unread = logs.map((path) => ({ path, stamp: null, stat: '', head: null, index: null }));
    const states = exposed.map(stateOf);
    return { ...base, files: [...base.files, ...states], users: [...base.users, ...states, ...unread] };
  }

  private async snapshot(known: FileState[], withHidden = false): Promise<Snapshot> {
    const { head, branch, files, ignored } = await readStatus(this.git, withHidden);
    const earlier = byPath(known);
    const work = files.filter(({ path }) => this.isWork(path));
    return {
      head,
      branch,
      hidden: ignored,
      status: files,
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
    const after = byPath(now.status);
    const committed = new Set(
      now.head && now.head !== base.head ? await this.git.changedBetween(base.head, now.head) : [],
    );
    const uncommitted = base.users.filter(({ path }) => !committed.has(path));
    const earlierNotes = notes.length;
    for (const file of uncommitted.filter(({ path }) => this.isWork(path))) {
      const { stamp } = stampOf(join(this.root, file.path), file);
      if (stamp === file.stamp) continue;
      const wiped = stamp === null || !after.has(file.path);
      const restored = wiped ? this.copies.restore(file) : await reapplyUsersEdits(this, file);
      const fate = restored ? '; it is restored.' : `. ${this.copies.whereIs(file)}`;
      if (wiped || restored) notes.push(`The agent discarded your uncommitted ${file.path}${fate}`);
    }
    const moved = uncommitted.filter(
      ({ path, head, index }) => (after.has(path) ? after.get(path)?.index : head) !== index,
    );
    await setEntries(
      this.git,
      moved.map(({ path, index }) => [path, index]),
    );
    return notes.length > earlierNotes || moved.length > 0;
  }
}
