// After a call: records what it changed as a candidate, and restores the branch and the user's files.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { isRegularFile, statEntry } from '../../host/entries.js';
import { changesBetween, pathsOf } from '../../host/git/trees.js';
import { stampOf } from '../../host/stamps.js';
import { listSome } from '../../loop/format.js';
import { dependenciesSchema } from '../store/candidates.js';
import { added, boolean, maybeText, texts } from '../store/fact-schemas.js';
import { frozenWorkSchema, type FileState, type FrozenWork, type Snapshot, type Work } from '../store/work.js';
import { dependenciesIn } from './dependencies.js';
import { freeze } from './freeze.js';
import { isCache } from './junk.js';
import { restoreAfterCall, type AfterCall, type EndedCall } from './restore-after-call.js';
import { byPath, readFolder } from './read-folder.js';
import { surpriseIn } from './surprise.js';
import { hasGit, type GitWorkDir, type WorkDir } from './work-dir.js';

export const captureSchema = z.object({
  /** Everything of the agent's that has not landed, from earlier calls too. */
  candidate: frozenWorkSchema,
  /** What this call changed. */
  created: texts,
  edited: texts,
  deleted: texts,
  /** What git ignores now and did not before. */
  newlyIgnored: texts,
  /** Set when a person is in the middle of something in the folder, which is then left as it is. */
  surprise: maybeText,
  /** Whether the index holds any of it. */
  hasStaged: added(boolean, true),
  /** The user's uncommitted specs and the like, which land with it. */
  inputs: added(texts, []),
  dependencies: added(z.nullable(dependenciesSchema), null),
  notes: texts,
});
export type Capture = z.infer<typeof captureSchema>;

/** A call's last processes are ended within this time. What changes later is a person's doing. */
const LINGER_MS = 20_000;

interface Changes extends Pick<Capture, 'created' | 'edited' | 'deleted'> {
  work: Work;
  /** Changed after the call had ended. */
  late: string[];
}

function changesOf(workDir: WorkDir, snapshot: Snapshot, { now, users }: AfterCall, endedAtMs: number): Changes {
  const [before, after, theirs] = [byPath(snapshot.files), byPath(now.files), byPath(users)];
  const stampNow = (path: string): string | null => stampOf(join(workDir.root, path), after.get(path)).stamp;
  const modifiedMs = (path: string): number | undefined => statEntry(join(workDir.root, path))?.mtimeMs;
  const wasAgents = (path: string): boolean =>
    before.has(path) && (!theirs.has(path) || theirs.get(path)?.role === 'joined');
  const isLate = (path: string): boolean => {
    const atMs = modifiedMs(path) ?? 0;
    return atMs > endedAtMs + LINGER_MS && atMs <= Date.now() && !wasAgents(path);
  };
  const existed = (path: string): boolean =>
    before.has(path) ? before.get(path)?.stamp !== null : after.get(path)?.head !== null;

  const all = [...new Set([...before.keys(), ...after.keys()])];
  const touched = all.filter((path) => (before.get(path) ?? theirs.get(path))?.stamp !== stampNow(path));
  const changed = touched.filter((path) => !isLate(path));
  const displaced = pathsOf(users.filter(({ path, stamp }) => stamp !== null && stampNow(path) === null));
  const isWork = (path: string): boolean =>
    wasAgents(path) || (theirs.get(path)?.stamp !== stampNow(path) && !isLate(path));
  const paths = hasGit(workDir) ? [...new Set([...after.keys(), ...displaced])].filter(isWork) : changed;
  const present = changed.filter((path) => modifiedMs(path) !== undefined);
  return {
    work: { paths, shared: paths.flatMap((path) => theirs.get(path) ?? []) },
    created: present.filter((path) => !existed(path)),
    edited: present.filter(existed),
    deleted: changed.filter((path) => modifiedMs(path) === undefined),
    late: touched.filter(isLate),
  };
}

/** The user's files that the commits between `from` and `to` swept up. */
async function sweptUp(
  workDir: GitWorkDir,
  users: FileState[],
  from: string | null,
  to: string | null,
): Promise<FileState[]> {
  const theirs = users.filter((file) => !file.role && !workDir.roles.isInput(file));
  const committed = byPath(theirs.length > 0 ? await changesBetween(workDir.git, from, to) : []);
  return theirs.filter(({ path }) => committed.has(path));
}

function describeLeftOut({ leftOut }: FrozenWork, snapshot: Snapshot, { now }: AfterCall): string[] {
  const folders = now.dependencyFolders.filter((folder) => !snapshot.hidden.includes(folder) && !isCache(folder));
  return [...leftOut.map(({ path, why }) => `${path} (${why})`), ...folders.map((path) => `${path} (dependencies)`)];
}

function describeWithheld({ copies, root }: WorkDir, { withheld, work }: FrozenWork): string[] {
  return work.shared.flatMap((file) => {
    if (!withheld.includes(file.path) || !isRegularFile(join(root, file.path))) return [];
    return `${file.path} holds uncommitted work of yours, so the agent's edit to it is left uncommitted, and the commit may fail without it. ${copies.keepForUser(file)}`;
  });
}

export async function capture(workDir: WorkDir, snapshot: Snapshot, call: EndedCall): Promise<Capture> {
  const afterCall: AfterCall = hasGit(workDir)
    ? await restoreAfterCall(workDir, snapshot, call)
    : { now: await readFolder(workDir, snapshot.files), users: [], own: null, published: [], notes: [] };
  const { now, users, own, published } = afterCall;
  const { work, late, ...changes } = changesOf(workDir, snapshot, afterCall, call.endedAtMs);
  const candidate = await freeze(workDir, { work, own, published }, now);

  const swept = hasGit(workDir) && own ? await sweptUp(workDir, users, own.base, own.tip) : [];
  // They count as shared, so that the user gets them back if those commits are reverted.
  const lost = hasGit(workDir) ? await sweptUp(workDir, snapshot.users, candidate.origin, candidate.base) : [];
  const { paths, shared } = candidate.work;
  const named = {
    "Took your uncommitted work back out of the agent's commits": pathsOf(swept),
    'Your uncommitted work is in commits of the agent that are pushed or built upon': pathsOf(lost),
    'Changed after the call had ended, and so left as yours': late,
    'Left out of the commit': describeLeftOut(candidate, snapshot, afterCall),
  };
  const notes = Object.entries(named).flatMap(([what, list]) => (list.length > 0 ? `${what}: ${listSome(list)}.` : []));
  return {
    ...changes,
    candidate: { ...candidate, work: { paths: [...paths, ...pathsOf(lost)], shared: [...shared, ...lost] } },
    newlyIgnored: now.ignored.filter((path) => !snapshot.hidden.includes(path)),
    surprise: surpriseIn(workDir, now),
    hasStaged: [...now.status.values()].some(({ head, index }) => head !== index),
    inputs: pathsOf(now.files.filter((file) => workDir.roles.isInput(file) && !paths.includes(file.path))),
    dependencies: hasGit(workDir) ? dependenciesIn(workDir, now) : null,
    notes: [...afterCall.notes, ...notes, ...describeWithheld(workDir, candidate)],
  };
}
