// What is really new in a change's code. A line that has only moved, or only got a new name, is not.
import { posix } from 'node:path';
import type { Git } from '../../../host/git/git.js';
import { idOf, type Entry } from '../../../host/git/trees.js';
import { SOURCE_FILE } from '../../workspace/freeze.js';
import { withoutInlineTests, type SidedChange } from '../test-side.js';
import { functionDeclaredIn, linesOfSource, NAME, nameDeclaredIn, PASSES_A_NAME_ON } from './source-text.js';
import type { SourceLine } from './source-text.js';

export interface NewLine extends SourceLine {
  path: string;
  /** The file that it is in, with the work. */
  entry: Entry;
  source: string;
  /** From 0. */
  index: number;
}

export interface NewCode {
  lines: NewLine[];
  /** What the old code lacks: declared names, and the names of new source files without their endings. */
  names: string[];
  functions: string[];
  /** The code does what it did, under other names or in other files. */
  isOnlyRename: boolean;
}

const MOST_FILES = 200;
/** A longer line is generated. */
const LONGEST_LINE = 1000;
const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm;

const linesOf = (path: string, source: string): SourceLine[] =>
  linesOfSource(path, withoutInlineTests(source)).map((line) =>
    line.text.length > LONGEST_LINE ? { text: line.text.slice(0, LONGEST_LINE), code: '' } : line,
  );

const saysSomething = ({ text }: SourceLine): boolean => /\w/.test(text) && !PASSES_A_NAME_ON.test(text);

async function differingLines(git: Git, change: SidedChange): Promise<{ removed: SourceLine[]; added: NewLine[] }> {
  const { path, from, to, before, after } = change;
  const old = linesOf(path, before);
  const now = linesOf(path, after).map((line, index) => ({ ...line, path, entry: to, source: after, index }));
  if (!before || !after) return { removed: old, added: now };
  const options = ['--no-ext-diff', '--no-textconv', '--no-color', '--unified=0', '--inter-hunk-context=0'];
  const hunks = [...(await git.run(['diff', ...options, idOf(from) ?? '', idOf(to) ?? ''])).matchAll(HUNK)];
  const range = <T>(lines: T[], first = '', count = '1'): T[] =>
    lines.slice(Number(first) - 1, Number(first) - 1 + Number(count));
  return {
    removed: hunks.flatMap(([, first, count]) => range(old, first, count)),
    added: hunks.flatMap(([, , , first, count]) => range(now, first, count)),
  };
}

const namesIn = ({ code }: SourceLine): string[] => code.match(NAME) ?? [];

/** A line without its names and its spaces. Its strings stay. */
function shapeOf({ text, code }: SourceLine): string {
  const blanked = code.replace(NAME, (name) => ' '.repeat(name.length));
  return text.replace(/[^]/g, (char, at: number) => (blanked[at] === ' ' ? '' : char));
}

/** Pairs each added line with a removed one that is the same but for new names, and returns what is left of both. */
function withoutRenamed(
  added: NewLine[],
  removed: SourceLine[],
  oldNames: Set<string>,
): { lines: NewLine[]; removedCount: number } {
  const byShape = new Map<string, string[][]>();
  for (const line of removed) {
    const shape = shapeOf(line);
    if (!byShape.get(shape)?.push(namesIn(line))) byShape.set(shape, [namesIn(line)]);
  }
  const lines = added.filter((line) => {
    const [names, alike] = [namesIn(line), byShape.get(shapeOf(line)) ?? []];
    const isRenamed = (name: string, was = ''): boolean => name === was || (!oldNames.has(name) && !isLiteral(name));
    const at = alike.findIndex(
      (old) => old.length === names.length && names.every((name, i) => isRenamed(name, old[i])),
    );
    if (at >= 0) alike.splice(at, 1);
    return at < 0;
  });
  return { lines, removedCount: removed.length - (added.length - lines.length) };
}

const isLiteral = (name: string): boolean => /^(?:true|false|null|nil|none|undefined|and|or)$/i.test(name);

/** `edits` have each move as one change, and `changes` as two. */
export async function findNewCode(git: Git, changes: SidedChange[], edits: SidedChange[]): Promise<NewCode> {
  const code = edits.filter(({ hasCode }) => hasCode);
  const sources = code.filter(({ path }) => SOURCE_FILE.test(path)).slice(0, MOST_FILES);
  const differences = [];
  for (const change of sources) differences.push(await differingLines(git, change));
  const added = differences.flatMap((each) => each.added).filter(saysSomething);
  const removed = differences.flatMap((each) => each.removed).filter(saysSomething);
  const oldNames = new Set(sources.flatMap(({ path, before }) => linesOf(path, before).flatMap(namesIn)));
  const { lines, removedCount } = withoutRenamed(added, removed, oldNames);

  const declared = (read: (line: SourceLine) => string | null, among: SourceLine[]): string[] =>
    [...new Set(among.flatMap((line) => read(line) ?? []))].filter((name) => !oldNames.has(name));
  const newFiles = changes.filter(({ hasCode, from, path }) => hasCode && !from && SOURCE_FILE.test(path));
  const names = [...declared(nameDeclaredIn, added), ...newFiles.map(({ path }) => posix.parse(path).name)];
  const hasMoved = edits.length < changes.length;
  const changesData = code.some(
    (each) => !sources.includes(each) && each.from !== each.to && !/\.(md|rst)$/.test(each.path),
  );
  return {
    lines,
    names,
    functions: declared(functionDeclaredIn, lines),
    isOnlyRename: lines.length + removedCount === 0 && !changesData && (hasMoved || names.length > 0),
  };
}
