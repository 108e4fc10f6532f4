// Tells which changed files are tests: the tests themselves, their data and set-up, check scripts and their
// configuration.
import { basename } from 'node:path';
import type { Git } from '../../host/git/git.js';
import { idOf, isPlainFile, storeFile, type Entry, type FileChange } from '../../host/git/trees.js';
import type { MayRun } from '../../tasks/checks/reach.js';
import { lintersIn } from './linters.js';

const TEST_FILE =
  /(^|\/)([Tt]ests?|[\w.]+Tests|__tests__|spec|e2e|testdata|(__)?(fixtures|snapshots|mocks)(__)?)\/|[._-](test|spec)s?\.\w+$|(^|\/)test([_.-][^/]*|s\.\w+)$|[a-z]Tests?\.\w+$|\.(snap|golden)$/;
/** Whatever they are called, no check runs a workflow of CI, or a page of prose. */
const CI_FILE = /^\.(github|gitea|forgejo|gitlab|circleci|buildkite|woodpecker|azure\w*)\/.*\.(ya?ml|md)$/;
const PROSE =
  /^(?!(.*\/)?(tests?|__tests__|testdata|(__)?(fixtures|snapshots)(__)?)\/).*\.(md|rst|adoc)$|(^|\/)README\.\w+$/i;
const CHECK_CONFIG =
  /^((GNU)?makefile|justfile|Rakefile|(pytest|tox)\.ini|conftest\.py|sitecustomize\.py|tsconfig(\..*)?\.json|\.(mocha|nyc|c8|coverage|npm)rc.*|\.rspec|phpunit(\.dist)?\.xml(\.dist)?|(jest|vitest|playwright|karma|ava)\.(config|conf|setup)\..*|setupTests\..*|ralph(-local)?\.toml)$/i;
const PACKAGE_KEYS = ['scripts', 'jest', 'mocha', 'ava', 'c8', 'nyc', 'eslintConfig'];
const TEST_SECTIONS = ['tool[.:]pytest', 'tool[.:]coverage', 'lints', 'lib', 'test', 'profile\\.test'];

function toolSections(mayRun: MayRun): RegExp {
  const names = [...TEST_SECTIONS, ...lintersIn(mayRun).flatMap(({ section }) => section ?? [])];
  return new RegExp(`^\\[{1,2}(${names.join('|')})\\b.*\\r?\\n(?:(?!\\[).*(?:\\r?\\n|$))*`, 'gm');
}

const INLINE_TESTS = /^[ \t]*#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*mod \w+ \{[^]*/m;
export const inlineTestsIn = (text: string): string => INLINE_TESTS.exec(text)?.[0] ?? '';
export const withoutInlineTests = (text: string): string => text.replace(INLINE_TESTS, '');

export const isTestFile = (path: string): boolean => TEST_FILE.test(path) && !CI_FILE.test(path) && !PROSE.test(path);

const LARGEST_BYTES = 2 ** 20;

/** For a file that holds both sides: `code` with the test side of `tests`. */
type Splice = (code: string, tests: string) => string;

function splicePackage(code: string, tests: string): string {
  try {
    const [kept, from] = [code, tests].map((text) => JSON.parse(text) as Record<string, object | undefined>);
    // A new script weakens nothing, unless npm runs it around an old one.
    const added = Object.entries(kept?.scripts ?? {}).filter(([name]) => !/^(pre|post)/.test(name));
    const scripts = from?.scripts && { ...Object.fromEntries(added), ...from.scripts };
    const own = {
      ...Object.fromEntries(PACKAGE_KEYS.map((key) => [key, from?.[key]])),
      scripts: scripts ?? kept?.scripts,
    };
    const flat = (value: unknown): string => JSON.stringify(Object.entries(value ?? {}).sort());
    const isSame = Object.entries(own).every(([key, value]) => flat(value) === flat(kept?.[key]));
    return isSame ? code : `${JSON.stringify({ ...kept, ...own }, null, 2)}\n`;
  } catch {
    return tests;
  }
}

function spliceBy(part: RegExp): Splice {
  const sideOf = (text: string): string => (text.match(part) ?? []).map((each) => each.trim()).join('\n\n');
  return (code, tests) => (sideOf(code) === sideOf(tests) ? code : `${code.replace(part, '')}\n${sideOf(tests)}\n`);
}

const splicesFor = (mayRun: MayRun): [RegExp, 'test' | 'config', Splice][] => [
  [/(^|\/)package\.json$/, 'config', splicePackage],
  [/(^|\/)(pyproject\.toml|setup\.cfg|Cargo\.toml)$/, 'config', spliceBy(toolSections(mayRun))],
  [/\.rs$/, 'test', spliceBy(INLINE_TESTS)],
];

export interface SidedChange extends FileChange {
  /** Null for code alone. */
  side: 'test' | 'config' | null;
  /** Whether the file also changes code. */
  hasCode: boolean;
  /** Whether the file had a test side before. */
  existed: boolean;
  /** Its text; empty where it is absent or very large. */
  before: string;
  after: string;
  /** The new file with the old test side, and the old file with the new test side. */
  withOldTests: Entry;
  withOldCode: Entry;
}

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** How many more matches the file has than before. */
export const gain = ({ before, after }: SidedChange, pattern: RegExp): number =>
  count(after, pattern) - count(before, pattern);

export function rewritesATest({ side, existed, before, after }: SidedChange): boolean {
  const kept = new Set(after.split('\n'));
  return side === 'test' && existed && before.split('\n').some((line) => !kept.has(line));
}

export const TEST_CASE = /(?<![.\w])(it|test)(\.\w+)?\s*\(|\bdef test_|\bfunc Test|#\[(\w+::)?test\]|@Test\b/g;

async function textsOf(git: Git, entries: Entry[]): Promise<Map<Entry, string>> {
  const wanted = [...new Set(entries.filter(isPlainFile))];
  if (wanted.length === 0) return new Map();
  const output = await git.bytes(['cat-file', '--batch'], {
    input: wanted.map((entry) => `${idOf(entry)}\n`).join(''),
  });
  let at = 0;
  return new Map(
    wanted.map((entry) => {
      const start = output.indexOf('\n', at) + 1;
      const size = Number(output.toString('latin1', at, start).split(' ')[2]);
      at = start + size + 1;
      return [entry, size > LARGEST_BYTES ? '' : output.toString('utf8', start, start + size)];
    }),
  );
}

/** `commands` are the checks, and the package scripts that they may run. A script that one names is on the test side. */
export async function sortBySide(
  git: Git,
  changes: FileChange[],
  commands: string[],
  mayRun: MayRun,
): Promise<SidedChange[]> {
  const words = new Set(commands.flatMap((line) => line.split(/[\s;&|'"=]+/).map((word) => basename(word))));
  const isScript = (path: string): boolean =>
    words.has(basename(path)) &&
    /\.(ba|z)?sh$|(^|\/)(scripts?|tools|ci|\.ci)\/|(^|\/)[^./]+$|check|test|verify|lint|validate|expected/i.test(path);
  function wholeSideOf(path: string): SidedChange['side'] {
    const name = basename(path);
    if (CHECK_CONFIG.test(name) || lintersIn(mayRun).some(({ config }) => config?.test(name))) return 'config';
    if (isTestFile(path)) return 'test';
    return isScript(path) ? 'config' : null;
  }
  const texts = await textsOf(
    git,
    changes.flatMap(({ from, to }) => [from, to]),
  );
  const splices = splicesFor(mayRun);
  const sided: SidedChange[] = [];
  for (const change of changes) {
    const { path, from, to } = change;
    const [before = '', after = ''] = [texts.get(from), texts.get(to)];
    const whole = wholeSideOf(path);
    const plain = { ...change, before, after, existed: from !== null };
    const [, side, splice] = (!whole && before && after && splices.find(([name]) => name.test(path))) || [];
    if (whole) sided.push({ ...plain, side: whole, hasCode: false, withOldTests: from, withOldCode: to });
    else if (!side || !splice || splice(after, before) === after)
      sided.push({ ...plain, side: null, hasCode: true, withOldTests: to, withOldCode: from });
    else {
      const [withOldTests, withOldCode] = [
        await storeFile(git, to, splice(after, before)),
        await storeFile(git, to, splice(before, after)),
      ];
      const hasCode = splice(after, '').trim() !== splice(before, '').trim();
      sided.push({
        ...plain,
        side,
        hasCode,
        existed: side === 'config' || splice(before, '') !== before,
        withOldTests,
        withOldCode,
      });
    }
  }
  return sided;
}
