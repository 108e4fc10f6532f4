// Files that are too large or too many to copy get a hard link for the length of a call, which survives `git clean -x`.
import { linkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hasRoomForFile, listEntries, makeFolderFor, statEntry } from '../../host/entries.js';
import { copyEntry } from '../../host/put-files.js';
import { encodeName } from '../../host/file-names.js';
import { isReadable } from '../../host/files.js';
import { shortHash } from '../../host/home.js';
import { stampOf } from '../../host/stamps.js';
import { listSome } from '../../loop/format.js';
import type { Snapshot } from '../store/work.js';
import { isCache, isEnvFile, isRebuilt } from './junk.js';
import type { GitWorkDir } from './work-dir.js';

const MOST_LINKS = 2000;
/** SQLite removes these itself, and a stale one would damage its database. */
const SIDECAR = /-(wal|shm|journal)$/;

const linksDirOf = ({ repo }: GitWorkDir): string => join(repo.gitDir, 'ralph-links');
const linkOf = (workDir: GitWorkDir, path: string): string =>
  join(linksDirOf(workDir), shortHash(JSON.stringify(path), 24));

export const dropLinks = (workDir: GitWorkDir): void => rmSync(linksDirOf(workDir), { recursive: true, force: true });

/** Adds the files below `path` to `found`. False if that would make more than `most`. */
function collect(root: string, path: string, found: string[], most: number): boolean {
  const full = join(root, path);
  if (!statEntry(full)?.isDirectory()) return found.push(path) <= most;
  if (!isReadable(full)) return true;
  return listEntries(full).every((name) => collect(root, join(path, name), found, most));
}

function link(from: string, to: string): boolean {
  try {
    makeFolderFor(to);
    // An agent overwrites .env in place, which a link would follow.
    if (isEnvFile(from) || statEntry(from)?.isSymbolicLink()) copyEntry(from, to);
    else linkSync(encodeName(from), encodeName(to));
    return true;
  } catch {
    // It is on another disk, or this one has no hard links. Its loss is still named.
    return false;
  }
}

/** Links `large`, and what of `hidden` was there before the run and no tool makes again. Returns the linked paths. */
export function linkFiles(workDir: GitWorkDir, large: string[], hidden: string[]): string[] {
  const { root, startedAtMs } = workDir;
  const isUsers = (path: string): boolean =>
    !isRebuilt(path) && (isEnvFile(path) || (statEntry(join(root, path))?.birthtimeMs ?? 0) <= startedAtMs);
  const paths = [...large];
  // Single files go first, so that one large folder cannot crowd out a .env.
  for (const entry of hidden.filter(isUsers).sort((a, b) => Number(a.endsWith('/')) - Number(b.endsWith('/')))) {
    const found: string[] = [];
    if (collect(root, entry, found, MOST_LINKS - paths.length)) paths.push(...found);
  }
  dropLinks(workDir);
  return paths.filter((path) => link(join(root, path), linkOf(workDir, path)));
}

/** Puts back the linked files that the call deleted, and names every other loss. */
export function restoreLinked(workDir: GitWorkDir, { linked, hidden }: Snapshot): string[] {
  const { root, keptDir } = workDir;
  const isGone = (path: string): boolean => !statEntry(join(root, path));
  const gone = hidden.filter(isGone);
  const folderOf = (path: string): string | undefined =>
    hidden.find((dir) => dir.endsWith('/') && path.startsWith(dir));
  // A program that owns a folder deletes files in it for its own reasons, so only a whole folder comes back.
  const comesBack = (path: string): boolean =>
    isGone(folderOf(path) ?? path.replace(SIDECAR, '')) && hasRoomForFile(join(root, path));
  const isOverwritten = (path: string): boolean =>
    isEnvFile(path) && stampOf(join(root, path)).stamp !== stampOf(linkOf(workDir, path)).stamp;

  const lost = linked.filter((path) => statEntry(linkOf(workDir, path)) && (isGone(path) || isOverwritten(path)));
  const back = lost.filter((path) => isGone(path) && comesBack(path));
  const kept = lost.filter((path) => !back.includes(path) && !isCache(path) && !path.includes('/.git/'));
  for (const path of back)
    if (!link(linkOf(workDir, path), join(root, path))) copyEntry(linkOf(workDir, path), join(root, path));
  for (const path of kept) copyEntry(linkOf(workDir, path), join(keptDir, 'ignored', path));

  const restored = [...new Set(back.map((path) => folderOf(path) ?? path))];
  const unprotected = gone.filter((path) => isGone(path) && !isCache(path) && !kept.includes(path));
  return [
    restored.length > 0 && `The call deleted ${listSome(restored)}, which git does not track; restored.`,
    kept.length > 0 &&
      `The call changed or deleted your ${listSome(kept)}. The old ones are in ${join(keptDir, 'ignored')}.`,
    unprotected.length > 0 && `The call deleted ${listSome(unprotected)}, which git does not track. No copy is kept.`,
  ].filter((note) => note !== false);
}
