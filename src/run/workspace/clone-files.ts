// Gives a worktree its own version of a file or folder that git does not track, such as installed packages.
import {
  constants,
  copyFileSync,
  linkSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { hasRoomForFile, isBeyondLink, listEntries, makeFolderFor, statEntry } from '../../host/entries.js';
import { decodeName, encodeName } from '../../host/file-names.js';
import { isReadable, unlessMissing } from '../../host/files.js';
import { shortHash } from '../../host/home.js';
import { isInFolder } from '../../host/paths.js';
import { escapeRegExp } from '../../loop/format.js';
import { removeWhole } from '../git/worktrees.js';

export interface Route {
  /** The top of the folder that has the files, and of the worktree that gets them. */
  from: string;
  to: string;
  /** Whether large folders may share their files with the original, through hard links. */
  mayShare: boolean;
}

/** A folder is copied up to so many files. After that a copy takes too long and too much room. */
const MOST_COPIED = 2000;
/** So many entries show whether a folder has changed: a package manager writes near the top. */
const MOST_STAMPED = 3000;
const ENTRIES_AT_A_TIME = 200;
const LARGEST_REWRITTEN_BYTES = 2 ** 18;

const CACHE = /(^|\/)(__pycache__|\.git|node_modules\/\.(cache|vite|vite-temp|vitest|tmp))$/;
/** Generators such as Prisma write here in place, which a hard link would carry into the original. */
const WRITTEN_IN_PLACE = /(^|\/)node_modules\/\.(?!pnpm\/|store\/|bun\/)/;
/** Launchers, editable installs and pnpm's state hold the project's absolute path. */
const NAMES_THE_PROJECT =
  /^[^/]+\/((bin|Scripts)\/[^/]+|pyvenv\.cfg)$|\.(pth|egg-link)$|\/(__editable__[^/]*\.py|direct_url\.json)$|(^|\/)node_modules\/\.(bin\/[^/]+|modules\.yaml|pnpm-workspace-state[^/]*)$/;

/** The entry at `path` and all below it, nearest first. */
function* entriesAt(root: string, path: string): Generator<[string, Stats]> {
  const waiting = [path];
  for (const each of waiting) {
    const stats = statEntry(join(root, each));
    if (!stats || !(stats.isSymbolicLink() || isReadable(join(root, each)))) continue;
    yield [each, stats];
    const names = stats.isDirectory() ? listEntries(join(root, each)).sort() : [];
    for (const below of names.map((name) => `${each}/${name}`)) if (!CACHE.test(below)) waiting.push(below);
  }
}

/** Changes when the entry does, and is the same for its clones. Null if there is none. */
export function stampOfTree(root: string, path: string): string | null {
  const lines: string[] = [];
  for (const [each, stats] of entriesAt(root, path)) {
    if (lines.push(stats.isFile() ? `${each} ${stats.size} ${Math.round(stats.mtimeMs)}` : each) >= MOST_STAMPED) break;
  }
  return lines.length > 0 ? shortHash(lines.join('\n'), 24) : null;
}

/** Whether the entry holds no more than so many files and bytes. */
export function isSmall(root: string, path: string, most: { files: number; bytes: number }): boolean {
  let [files, bytes] = [0, 0];
  for (const [, { size }] of entriesAt(root, path))
    if (++files > most.files || (bytes += size) > most.bytes) return false;
  return true;
}

/** A link into the project points into the worktree, and any other to where it did. */
function cloneLink({ from, to }: Route, path: string, isTop: boolean): void {
  const target = resolve(from, dirname(path), decodeName(readlinkSync(encodeName(join(from, path)), 'buffer')));
  const moved = join(to, relative(from, target));
  const follows = isInFolder(target, from) && (!isTop || statEntry(moved) !== null);
  const text = follows ? relative(dirname(join(to, path)), moved) || '.' : target;
  symlinkSync(encodeName(text), encodeName(join(to, path)));
}

/** The text with the worktree in place of the project. A `#!` line cannot hold a space, so there a shell starts Python. */
function retarget(text: string, { from, to }: Route): string {
  const moved = text.replace(new RegExp(`${escapeRegExp(from)}(?![\\w.-])`, 'g'), () => to);
  if (!/\s/.test(to) || !text.startsWith(`#!${from}`)) return moved;
  return moved.replace(/^#!(.*)/, (_, python: string) => `#!/bin/sh\n'''exec' "${python}" "$0" "$@"\n' '''`);
}

function succeeds(attempt: () => void): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}

/** `path` must not exist in the worktree. The clone is copy-on-write where the disk can do that. */
async function cloneTree(route: Route, path: string): Promise<void> {
  let [count, canReflink] = [0, true];
  function cloneFile(each: string, stats: Stats): void {
    const [source, clone] = [encodeName(join(route.from, each)), encodeName(join(route.to, each))];
    const isRewritten = NAMES_THE_PROJECT.test(each.slice(path.lastIndexOf('/') + 1));
    const content = isRewritten && stats.size <= LARGEST_REWRITTEN_BYTES ? readFileSync(source) : null;
    if (content?.includes(route.from) && !content.includes(0)) {
      writeFileSync(clone, retarget(content.toString(), route), { mode: stats.mode });
    } else if (!(canReflink &&= succeeds(() => copyFileSync(source, clone, constants.COPYFILE_FICLONE_FORCE)))) {
      const isShared = route.mayShare && count > MOST_COPIED && !WRITTEN_IN_PLACE.test(each);
      // A hard link cannot reach another disk.
      if (isShared && succeeds(() => linkSync(source, clone))) return;
      copyFileSync(source, clone);
    }
    utimesSync(clone, stats.atimeMs / 1000, stats.mtimeMs / 1000);
  }

  makeFolderFor(join(route.to, path));
  for (const [each, stats] of entriesAt(route.from, path)) {
    if (stats.isDirectory()) mkdirSync(encodeName(join(route.to, each)));
    else if (stats.isSymbolicLink()) unlessMissing(() => cloneLink(route, each, each === path));
    else if (stats.isFile()) unlessMissing(() => cloneFile(each, stats));
    if (++count % ENTRIES_AT_A_TIME === 0) await letOthersRun();
  }
}

/** Puts the folder's version of `path` into the worktree, in place of what is there. */
export async function bring(route: Route, path: string): Promise<void> {
  // A link in the commit could lead anywhere.
  if (isBeyondLink(route.to, path)) return;
  await removeWhole(join(route.to, path));
  if (statEntry(join(route.from, path)) && hasRoomForFile(join(route.to, path))) await cloneTree(route, path);
}
