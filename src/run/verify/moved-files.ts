// Work that moves files. What a file held before its move is not new, and a test that only follows one is not changed.
import { posix } from 'node:path';
import type { Git } from '../../host/git/git.js';
import { storeFile, type Entry } from '../../host/git/trees.js';
import { escapeRegExp } from '../../loop/format.js';
import { byPath } from '../workspace/read-folder.js';
import type { SidedChange } from './test-side.js';

/** By the new path, the old one. */
export type Renames = Map<string, string>;

/** The changes with each move as one, where `isAlike` says that the file has the same part to play as before. */
export function joinMoves(
  changes: SidedChange[],
  renames: Renames,
  isAlike: (from: SidedChange, to: SidedChange) => boolean,
): SidedChange[] {
  const [all, left] = [byPath(changes), new Set<SidedChange>()];
  const joined = changes.map((change) => {
    const old = all.get(renames.get(change.path) ?? '');
    if (!old || !isAlike(old, change)) return change;
    left.add(old);
    return { ...change, from: old.from, before: old.before, existed: true };
  });
  return joined.filter((change) => !left.has(change));
}

const wordsIn = (path: string): string[] =>
  path.match(/[A-Z]?[a-z][a-z\d]*|[A-Z][A-Z\d]*(?![a-z])/g)?.map((word) => word.toLowerCase()) ?? [];

/** Matches the words in which the old and the new paths of moved code differ. Null where no code has moved. */
function movedWords(changes: Map<string, SidedChange>, renames: Renames): RegExp | null {
  const words = [...renames].flatMap(([to, from]) => {
    if (changes.get(to)?.side ?? changes.get(from)?.side) return [];
    const [was, now] = [wordsIn(from), wordsIn(to)];
    return [...was.filter((word) => !now.includes(word)), ...now.filter((word) => !was.includes(word))];
  });
  const spellings = [...new Set(words)].flatMap((word) => {
    const [plain, capital] = [word, word.charAt(0).toUpperCase() + word.slice(1)].map(escapeRegExp);
    return [`(?<![A-Za-z])${plain}`, capital];
  });
  return spellings.length > 0 ? new RegExp(`(?:${spellings.join('|')})(?![a-z\\d])`, 'g') : null;
}

/** A line or a path without what the moves account for. */
const withoutMoves = (text: string, moved: RegExp): string =>
  text.replace(moved, '').replace(/[./\\:_]+|(?<=[a-z/'"])-+(?=[a-z./'"-])/gi, '');

/** The old text, with the new version of each line that differs only in where moved code is. */
function withNewPaths(before: string, after: string, moved: RegExp): string {
  const [old, now] = [before.split('\n'), after.split('\n')];
  const [was, kept] = [new Set(old), new Set(now)];
  const added = new Map(now.flatMap((line) => (was.has(line) ? [] : [[withoutMoves(line, moved), line] as const])));
  const followed = old.map((line) => {
    const other = kept.has(line) ? undefined : added.get(withoutMoves(line, moved));
    return other !== undefined && (`${line}\n${other}`.search(moved) >= 0 || other.includes('../')) ? other : line;
  });
  return followed.join('\n');
}

/** A test that has gone anywhere else, or lost the ending that its runner looks for, may be out of that runner's reach. */
function movesAlong(from: string, to: string, moved: RegExp): boolean {
  const endingOf = (path: string): string => posix.basename(path).replace(/^[^.]*/, '');
  return endingOf(from) === endingOf(to) && withoutMoves(from, moved) === withoutMoves(to, moved);
}

/** The test side as it was, but for following the code that has moved. */
export async function originalTests(git: Git, changes: SidedChange[], renames: Renames): Promise<[string, Entry][]> {
  const [all, sided] = [byPath(changes), changes.filter(({ side }) => side)];
  const entries = new Map(sided.map(({ path, withOldTests }) => [path, withOldTests]));
  const moved = movedWords(all, renames);
  if (!moved) return [...entries];
  const newPaths = new Map([...renames].map(([to, from]) => [from, to]));
  for (const { path, from, before, withOldTests } of sided) {
    const now = all.get(newPaths.get(path) ?? path);
    // A file that holds both sides has its old tests spliced in already.
    if (!from || withOldTests !== from || !now?.to) continue;
    const isAlong = movesAlong(path, now.path, moved);
    if (!isAlong && posix.dirname(path) !== posix.dirname(now.path)) continue;
    const text = withNewPaths(before, now.after, moved);
    entries.set(path, null);
    entries.set(isAlong ? now.path : path, text === before ? from : await storeFile(git, from, text));
  }
  return [...entries].filter(([path, entry]) => entry !== all.get(path)?.to);
}
