// Undoes what a call did to the branch and to the user's uncommitted files.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unfinishedOperation } from '../../host/git/repository.js';
import { pathsOf } from '../../host/git/trees.js';
import { stampOf } from '../../host/stamps.js';
import { listSome } from '../../loop/format.js';
import type { FileState, Snapshot } from '../store/work.js';
import { dropLinks, restoreLinked } from './links.js';
import { adoptNested } from './nested.js';
import { byPath, readFolder, type FolderState } from './read-folder.js';
import { reflogBytesOf } from './snapshot.js';
import { surpriseIn } from './surprise.js';
import { restoreIndex, restoreUsersFiles, usersSince } from './users-files.js';
import { BRANCH_FILE, withdrawCommits, type Withdrawal } from './withdraw.js';
import type { GitWorkDir } from './work-dir.js';

export interface EndedCall {
  /** Its folder, and its name in the run. */
  dir: string;
  name: string;
  endedAtMs: number;
}

export interface AfterCall extends Withdrawal {
  now: FolderState;
  users: FileState[];
}

/** Files that git ignored until the agent changed the rules stay the user's. */
function exposedIn({ hidden, files }: Snapshot, now: FolderState): FileState[] {
  const [known, ignored] = [byPath(files), new Set(hidden)];
  const wasHidden = (path: string): boolean =>
    ignored.has(path) || [...path.matchAll(/\//g)].some(({ index }) => ignored.has(path.slice(0, index + 1)));
  return now.files.flatMap((file) =>
    !file.head && !known.has(file.path) && wasHidden(file.path) ? { ...file, index: null } : [],
  );
}

export async function restoreAfterCall(workDir: GitWorkDir, snapshot: Snapshot, call: EndedCall): Promise<AfterCall> {
  const reread = (): Promise<FolderState> => readFolder(workDir, snapshot.files);
  const notes = restoreLinked(workDir, snapshot);
  dropLinks(workDir);
  let now = await reread();
  const moved =
    now.head !== snapshot.head ||
    now.branch !== snapshot.branch ||
    reflogBytesOf(workDir) !== (snapshot.reflogBytes ?? reflogBytesOf(workDir)) ||
    existsSync(join(call.dir, BRANCH_FILE));
  const stuck = workDir.kind === 'lane' && unfinishedOperation(workDir.repo.gitDir);
  const withdrawal = moved || stuck ? await withdrawCommits(workDir, snapshot, now, call) : null;
  if (withdrawal) now = await reread();
  const { own = null, published = [] } = withdrawal ?? {};
  notes.push(...(withdrawal?.notes ?? []));

  const exposed = exposedIn(snapshot, now);
  const users = [...(await usersSince(workDir, snapshot, now)), ...exposed];
  if (surpriseIn(workDir, now)) return { now, users, own, published, notes };
  if (exposed.length > 0) notes.push(`No longer ignored by git, and left uncommitted: ${listSome(pathsOf(exposed))}.`);
  const touchesUsers = users.some((file) => stampOf(join(workDir.root, file.path), file).stamp !== file.stamp);
  notes.push(...(await restoreUsersFiles(workDir, users, now)));
  if ((await restoreIndex(workDir, users, now)) || touchesUsers) now = await reread();

  const nested = now.nested.filter((folder) => !snapshot.hidden.includes(folder));
  notes.push(...(await adoptNested(workDir, nested, call.name)));
  return { now: nested.length > 0 ? await reread() : now, users, own, published, notes };
}
