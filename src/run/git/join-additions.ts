// Resolves the conflict that git reports when two changes only add lines at the same place, by keeping both.
import type { Git } from '../../host/git/git.js';
import {
  changesBetween,
  idOf,
  isPlainFile,
  storeFile,
  treeWith,
  type Entry,
  type FileChange,
} from '../../host/git/trees.js';
import { mergeInPieces, type Merged, type Piece } from './merge.js';

const PROSE_OR_LIST = /\.(?:md|markdown|txt|rst|adoc)$|(?:^|\/)(?:[A-Z_]+|\.\w*ignore)$/;
/** Each task that finds none begins these anew. */
const LOG_FILE = /(?:^|\/)(?:(?:change(?:log|s)|history|news|agents)(?:\.\w+)?|requirements.*\.txt|\.\w*ignore)$/i;
/** Their tools write them again from the merged manifests. */
const LOCK_FILE = /[.-]lock(?:\.\w+|b)?$|(?:^|\/)go\.sum$/;
const DEFINITION =
  /^(?:(?:export|default|pub|async|public|private|static) )*(?:(?:def|function|fn|func|class|const|let|var|type|struct|enum|interface) (\w+)|["']?([\w@/.-]+)["']? ?[:=])/;

const linesOf = (text: string): string[] => text.match(/.*\r?\n/g) ?? [];

/** The names that some added lines give to something, at their outermost depth. */
function namesIn(lines: string[]): string[] {
  const depthOf = (line: string): number => line.search(/\S/);
  const outermost = lines.reduce(
    (least, line) => (depthOf(line) < 0 ? least : Math.min(least, depthOf(line))),
    Infinity,
  );
  return lines.flatMap((line) =>
    depthOf(line) === outermost ? (DEFINITION.exec(line.trim())?.slice(1).find(Boolean) ?? []) : [],
  );
}

/** Null for a real conflict: a line was changed, or both sides define the same name. */
function joinPiece(path: string, piece: Piece, isNewFile: boolean): string | null {
  if (typeof piece === 'string') return piece;
  if (piece.base !== '') return null;
  const [ours, theirs] = [linesOf(piece.ours), linesOf(piece.theirs)];
  if (!PROSE_OR_LIST.test(path)) {
    const names = namesIn(ours);
    return isNewFile || namesIn(theirs).some((name) => names.includes(name)) ? null : piece.ours + piece.theirs;
  }
  // Both may have begun with the same heading.
  const ownStart = theirs.findIndex((line, at) => line !== ours[at]);
  if (isNewFile && !LOG_FILE.test(path)) return null;
  return piece.ours + (ownStart < 0 ? '' : theirs.slice(ownStart).join(''));
}

async function joinFile(git: Git, { path, from, to }: FileChange, theirs: Entry): Promise<Entry> {
  if (LOCK_FILE.test(path) || !isPlainFile(to) || !isPlainFile(theirs)) return null;
  const read = async (entry: Entry): Promise<string> => {
    const text = entry ? (await git.bytes(['cat-file', 'blob', idOf(entry) ?? ''])).toString('latin1') : '';
    // Adding to a last line that has no end would count as changing it.
    return text === '' || text.endsWith('\n') ? text : `${text}${text.includes('\r\n') ? '\r\n' : '\n'}`;
  };
  const pieces = await mergeInPieces(git, { base: await read(from), ours: await read(to), theirs: await read(theirs) });
  const joined = pieces?.map((piece) => joinPiece(path, piece, from === null));
  return joined && !joined.includes(null) ? storeFile(git, to, Buffer.from(joined.join(''), 'latin1')) : null;
}

/** `merged` with the lines of both sides, ours first, in each file that conflicts in nothing else. */
export async function joinAdditions(
  git: Git,
  merged: Merged,
  sides: Record<'base' | 'ours' | 'theirs', string | null>,
): Promise<Merged> {
  if (merged.conflicts.length === 0) return merged;
  const theirs = new Map((await changesBetween(git, sides.base, sides.theirs)).map(({ path, to }) => [path, to]));
  const joined = new Map<string, Entry>();
  for (const change of await changesBetween(git, sides.base, sides.ours)) {
    const entry =
      merged.conflicts.includes(change.path) && (await joinFile(git, change, theirs.get(change.path) ?? null));
    if (entry) joined.set(change.path, entry);
  }
  return {
    tree: await treeWith(git, merged.tree, [...joined]),
    conflicts: merged.conflicts.filter((path) => !joined.has(path)),
  };
}
