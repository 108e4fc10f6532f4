// Every merge and revert. Each is worked out in git's object store, and touches no folder, index or branch.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { statEntry } from '../../host/entries.js';
import { inScratchDir } from '../../host/files.js';
import type { Git } from '../../host/git/git.js';
import {
  buildTree,
  changesBetween,
  entriesOf,
  entryOf,
  setEntries,
  stage,
  treeOf,
  treeWith,
  type Entry,
} from '../../host/git/trees.js';
import { RalphError } from '../../loop/errors.js';

export interface Merged {
  /** Where files conflict, it holds them with their markers. */
  tree: string;
  conflicts: string[];
}

/** Each is a commit or a tree. Null is a branch that has no commit yet. */
interface Sides {
  bases: (string | null)[];
  ours: string | null;
  theirs: string | null;
  /** What the conflict markers call the two sides. */
  labels?: { ours: string; theirs: string };
}

/** By path, our side of each conflict, or theirs where we have none. */
async function conflictsIn(git: Git, env: NodeJS.ProcessEnv): Promise<Map<string, Entry>> {
  const conflicts = new Map<string, Entry>();
  for (const record of await git.list(['ls-files', '-z', '--unmerged'], { env })) {
    const [, mode, id, side, path = ''] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(record) ?? [];
    conflicts.set(path, conflicts.get(path) ?? (side === '1' ? null : entryOf(mode, id)));
  }
  return conflicts;
}

/**
 * Git's own merge, which follows renames and merge drivers. `merge-tree` would need no scratch folder, but it takes a
 * base only from git 2.40 on.
 */
export function mergeTrees(git: Git, sides: Sides): Promise<Merged> {
  return inScratchDir(async (dir) => {
    const [ours, theirs] = [await git.treeish(sides.ours), await git.treeish(sides.theirs)];
    const bases = await Promise.all(sides.bases.map((base) => git.treeish(base)));
    const labels = { [`GITHEAD_${ours}`]: sides.labels?.ours, [`GITHEAD_${theirs}`]: sides.labels?.theirs };
    let conflicts = new Map<string, Entry>();
    const tree = await buildTree(git, ours, async (index) => {
      const env = { ...index, ...labels, GIT_WORK_TREE: dir };
      const args = ['-c', 'core.sparseCheckout=false', 'merge-recursive', ...bases, '--', ours, theirs];
      const { ok, stderr } = await git.attempt(args, { env });
      if (ok) return;
      conflicts = await conflictsIn(git, env);
      if (conflicts.size === 0) throw new RalphError(`git could not merge ${theirs} into ${ours}: ${stderr}`);
      const marked = [...conflicts.keys()].filter((path) => statEntry(join(dir, path))?.isFile());
      await setEntries(git, [...conflicts], env);
      await stage(git, marked, env);
    });
    return { tree, conflicts: [...conflicts.keys()] };
  });
}

/** Joins two lines of history. */
export async function mergeCommits(git: Git, ours: string, theirs: string, labels?: Sides['labels']): Promise<Merged> {
  const bases = (await git.attempt(['merge-base', '--all', ours, theirs])).stdout.split('\n').filter(Boolean);
  if (bases.length === 0)
    throw new RalphError(`${labels?.theirs ?? theirs} has no history in common with this branch.`);
  return mergeTrees(git, { bases, ours, theirs, labels });
}

/** The difference between two commits. */
export interface Patch {
  from: string | null;
  to: string | null;
}

/** `onto` without the patches, given newest first. A file that conflicts, or that is to be `kept`, stays as it is. */
export async function revertPatches(
  git: Git,
  onto: string | null,
  patches: Patch[],
  isKept: (path: string, before: Entry) => boolean = () => false,
): Promise<Merged> {
  let tree = await treeOf(git, onto);
  const conflicts = new Set<string>();
  for (const { from, to } of patches) {
    const reversed = (await changesBetween(git, from, to)).filter((change) => !isKept(change.path, change.from));
    const theirs = await treeWith(
      git,
      to,
      reversed.map((change) => [change.path, change.from]),
    );
    const merged = await mergeTrees(git, { bases: [to], ours: tree, theirs });
    for (const path of merged.conflicts) conflicts.add(path);
    tree = await withVersionsOf(git, merged.tree, tree, merged.conflicts);
  }
  return { tree, conflicts: [...conflicts] };
}

/** `tree` with these files as `other` has them. */
export async function withVersionsOf(git: Git, tree: string, other: string | null, paths: string[]): Promise<string> {
  if (paths.length === 0) return tree;
  const changes = (await changesBetween(git, tree, other)).filter(({ path }) => paths.includes(path));
  return treeWith(git, tree, entriesOf(changes));
}

type Versions<T> = Record<'ours' | 'base' | 'theirs', T>;

function mergeFile(git: Git, versions: Versions<Buffer>, flags: string[]): Promise<{ ok: boolean; content: Buffer }> {
  return inScratchDir(async (dir) => {
    const names = ['ours', 'base', 'theirs'] as const;
    for (const name of names) writeFileSync(join(dir, name), versions[name]);
    const { ok } = await git.attempt(['merge-file', '--quiet', ...flags, ...names.map((name) => join(dir, name))]);
    return { ok, content: readFileSync(join(dir, 'ours')) };
  });
}

/** Merges one file's content. Null on a conflict, unless the lines of both sides are kept. */
export async function mergeBytes(
  git: Git,
  versions: Versions<Buffer>,
  { keepBoth = false } = {},
): Promise<Buffer | null> {
  const { ok, content } = await mergeFile(git, versions, keepBoth ? ['--union'] : []);
  return ok ? content : null;
}

/** Merged lines, or the three versions of lines that conflict. */
export type Piece = string | Versions<string>;

/** The markers are longer than any that a text may quote. */
const CONFLICT = /^<{41} .*\r?\n([^]*?)^\|{41} .*\r?\n([^]*?)^={41}\r?\n([^]*?)^>{41} .*\r?\n/m;

/** Merges texts that hold one byte in each character. Null for a file that git cannot merge by its lines. */
export async function mergeInPieces(git: Git, { ours, base, theirs }: Versions<string>): Promise<Piece[] | null> {
  const bytes = (text: string): Buffer => Buffer.from(text, 'latin1');
  const versions = { ours: bytes(ours), base: bytes(base), theirs: bytes(theirs) };
  const { ok, content } = await mergeFile(git, versions, ['--diff3', '--marker-size=41']);
  const parts = content.toString('latin1').split(CONFLICT);
  if (!ok && parts.length === 1) return null;
  return parts.flatMap((part, at): Piece[] => {
    if (at % 4 === 1) return [{ ours: part, base: parts[at + 1] ?? '', theirs: parts[at + 2] ?? '' }];
    return at % 4 === 0 ? [part] : [];
  });
}

/** As `mergeBytes`, for texts. Null is a file that does not exist. */
export async function mergeText(
  git: Git,
  { ours, base, theirs }: Versions<string | null>,
  options?: { keepBoth: boolean },
): Promise<string | null> {
  const versions = { ours: Buffer.from(ours ?? ''), base: Buffer.from(base ?? ''), theirs: Buffer.from(theirs ?? '') };
  return (await mergeBytes(git, versions, options))?.toString() ?? null;
}
