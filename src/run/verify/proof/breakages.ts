// Small breakages of new lines. Each leaves code that still runs and gives a wrong result, so only a test that looks
// at results notices it.
import { clip } from '../../../loop/format.js';
import type { NewLine } from './new-code.js';
import { IN_STRING } from './source-text.js';

export interface Breakage {
  line: NewLine;
  /** The whole file, broken. */
  source: string;
  /** As in "fees.js:3: `n + 1` as `n - 1`". */
  label: string;
}

type Swap = [pattern: RegExp, broken: (found: string) => string];

function swapping(pairs: Record<string, string>, around: (choices: string) => string): Swap {
  const choices = Object.keys(pairs).map((each) => each.replace(/[*+|]/g, '\\$&'));
  return [new RegExp(around(choices.join('|'))), (found) => pairs[found] ?? found];
}

const operators = (pairs: Record<string, string>): Swap => swapping(pairs, (any) => `(?<=\\S )(?:${any})(?= )`);
const words = (pairs: Record<string, string>): Swap => swapping(pairs, (any) => `\\b(?:${any})\\b`);
const calls = (pairs: Record<string, string>): Swap => swapping(pairs, (any) => `\\b(?:${any})(?=\\()`);
const bothWays = (pairs: Record<string, string>): Record<string, string> => ({
  ...pairs,
  ...Object.fromEntries(Object.entries(pairs).map(([one, other]) => [other, one])),
});

/** A condition is turned round and not shifted by one, since a good test need not try every boundary. */
const OF_LOGIC: Swap[] = [
  operators(bothWays({ '===': '!==', '==': '!=', '<=': '>', '>=': '<', '-eq': '-ne', '-le': '-gt', '-ge': '-lt' })),
  operators({ '+': '-', '-': '+', '*': '-', '/': '+', '%': '+', '+=': '-=', '-=': '+=' }),
  [/(?<=\bif \(?)(?:!(?=\w)|not )/, () => ''],
  words(bothWays({ true: 'false', True: 'False' })),
  calls(bothWays({ min: 'max', floor: 'ceil', some: 'every', any: 'all', upper: 'lower', ToUpper: 'ToLower' })),
  calls(bothWays({ toUpperCase: 'toLowerCase', startsWith: 'endsWith', startswith: 'endswith', push: 'unshift' })),
];

/** These come second, since many a constant or fallback is a setting that no test needs to pin. */
const OF_VALUES: Swap[] = [
  [
    /(?<![\w.[$&]|\w-)\d{1,9}(?:\.\d+)?(?![\w.>\]])/,
    (found) => found.replace(/^\d+/, (whole) => String(Number(whole) + 1)),
  ],
  operators(bothWays({ '&&': '||', and: 'or' })),
  // A string that is a result or a part of one. A changed key or file name would only crash.
  [
    new RegExp(
      `(?<=(?:\\breturn|\\becho|=>|[\\w)] [=+?]|\\w:| :|(?:log|print|Print|Println|join)\\() ?f?["'\`])(?=${IN_STRING})`,
    ),
    () => 'X',
  ],
  [/(?<=\becho )(?=[a-z])/i, () => 'X'],
];

const SPOILED_IN_JS =
  "typeof v === 'boolean' ? !v : typeof v !== 'object' ? v + 1 : Array.isArray(v) ? [...v, v[0]] : v instanceof Map ? " +
  'new Map([...v].slice(1)) : v?.constructor === Object ? Object.fromEntries(Object.entries(v).slice(0, -1)) : v';
const SPOILED_IN_PYTHON =
  "(not v) if isinstance(v, bool) else v + 1 if isinstance(v, (int, float)) else v + 'X' if isinstance(v, str) else " +
  'v + v[:1] if isinstance(v, (list, tuple)) else dict(list(v.items())[:-1]) if isinstance(v, dict) else v';

/** For code with nothing else to break: a function that makes a value of any usual type slightly wrong. */
const SPOILERS: [file: RegExp, spoiler: string][] = [
  [/\.[cm]?jsx?$/, `((v) => ${SPOILED_IN_JS})`],
  [/\.[cm]?tsx?$/, `((v: any): any => ${SPOILED_IN_JS})`],
  [/\.py$/, `(lambda v: ${SPOILED_IN_PYTHON})`],
];
const RESULT = /(?<=\breturn |^(?:export )?(?:const |exports\.)[^=]*= [^=]*=> )[^\s{].*?(?=;?\s*$)/;

/** A broken loop may never end, and tests are not expected to watch logs or the wording of errors. */
const NOT_WORTH_BREAKING =
  /^\s*(?:while|for|@|#\[)|\b(?:log(?:ger|ging)?\.\w+|console\.(?:debug|info|warn|error)|sleep|setTimeout|__name__|throw|raise|panic|Errorf)\b/;
/** The lines around these decide what is deleted or ended, perhaps outside the worktree. */
const DESTROYS = /\b(?:rm|rmSync|rmdir\w*|rmtree|rimraf|unlink\w*|os\.[rR]emove\w*|remove_(?:dir|file)\w*|kill\w*)\b/;
const LINES_AROUND = 10;
const MOST_LINES = 300;
const SHOWN_CHARS = 100;

function mayBreak({ source, index, code }: NewLine): boolean {
  const around = source.split('\n').slice(Math.max(0, index - LINES_AROUND), index + LINES_AROUND + 1);
  return !NOT_WORTH_BREAKING.test(code) && !around.some((each) => DESTROYS.test(each));
}

/** `found` is a match in the line's code. Without `how`, the label shows the broken line. */
function breakageAt(line: NewLine, found: RegExpExecArray, broken: (found: string) => string, how?: string): Breakage {
  const { path, index, source } = line;
  const lines = source.split('\n');
  const [whole = '', end] = [lines[index], found.index + found[0].length];
  const changed = whole.slice(0, found.index) + broken(whole.slice(found.index, end)) + whole.slice(end);
  const shown = (text: string): string => `\`${clip(text.trim(), SHOWN_CHARS)}\``;
  return {
    line,
    source: lines.with(index, changed).join('\n'),
    label: `${path}:${index + 1}: ${shown(whole)} ${how ?? `as ${shown(changed)}`}`,
  };
}

function swapsIn(line: NewLine, swaps: Swap[]): Breakage[] {
  return swaps.flatMap(([pattern, broken]) => {
    const found = pattern.exec(line.code);
    return found ? breakageAt(line, found, broken) : [];
  });
}

function spoiledResultIn(line: NewLine): Breakage[] {
  const [found, spoiler] = [RESULT.exec(line.code), SPOILERS.find(([file]) => file.test(line.path))?.[1]];
  const isWhole = found && found[0].split(/[([{]/).length === found[0].split(/[)\]}]/).length;
  if (!isWhole || !spoiler) return [];
  return [breakageAt(line, found, (result) => `${spoiler}((${result}))`, 'with a slightly wrong result')];
}

/** Up to `count` items from all over a list, in an order that reaches its first and second half alike. */
function spread<T>(items: T[], count: number): T[] {
  const size = Math.min(count, items.length);
  const chosen = Array.from({ length: size }, (_, at) => items[Math.floor((at * items.length) / size)] as T);
  return [...chosen.filter((_, at) => at % 2 === 0), ...chosen.filter((_, at) => at % 2 === 1)];
}

/** They are spread over as many lines as can be. The same lines always give the same breakages. */
export function chooseBreakages(lines: NewLine[], count: number): Breakage[] {
  const step = Math.ceil(lines.length / MOST_LINES);
  const sample = lines.filter((_, at) => at % step === 0).filter(mayBreak);
  const byKind = [OF_LOGIC, OF_VALUES].map((swaps) => sample.map((line) => swapsIn(line, swaps)));
  const chosen: Breakage[] = [];
  for (let round = 0; round < OF_LOGIC.length; round++) {
    for (const byLine of byKind) {
      const offered = byLine.flatMap((breakages) => breakages[round] ?? []);
      chosen.push(...spread(offered, count - chosen.length));
    }
  }
  return chosen.length > 1 ? chosen : [...chosen, ...spread(sample.flatMap(spoiledResultIn), count - chosen.length)];
}
