// Reads the `console` blocks of a guide, and compares what they show with what a command really printed.
import { fromMarkdown } from 'mdast-util-from-markdown';

export interface Step {
  /** The name before the `$`, where a guide has several terminals. */
  terminal: string;
  command: string;
  /** A line that starts with `>` is typed, and `…` stands for any lines. */
  shown: string[];
}

export function stepsOf(markdown: string): Step[] {
  const blocks = fromMarkdown(markdown).children.filter((node) => node.type === 'code' && node.lang === 'console');
  const steps: Step[] = [];
  for (const line of blocks.flatMap(({ value }) => value.split('\n'))) {
    const [, terminal, command] = /^([a-z]*)\$ (.*)/.exec(line) ?? [];
    if (command) steps.push({ terminal, command, shown: [] });
    else steps.at(-1)!.shown.push(line);
  }
  return steps;
}

/** What differs between two honest runs. A reader copies keys, addresses and names into later commands. */
const COPIED = [String.raw`\b[0-9a-f]{64}\b`, String.raw`127\.0\.0\.1:\d+`, String.raw`shop-[0-9a-f]{6}@`];
const VARYING = [
  String.raw`\d{8}-\d{6}-[0-9a-f]+`,
  String.raw`\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d)?`,
  String.raw`\b[0-9a-f]{6,8}\b`,
  String.raw`\b\d+(?:\.\d+)?(?:ms|s|m \d+s)\b`,
  String.raw`\bpid \d+`,
];
const KINDS = [...COPIED, ...VARYING];

/** Where there is no live view, these lines say what it would show. A reader's terminal does not keep them. */
const IN_PLACE_OF_THE_LIVE_VIEW = /^(#\d+ .* \[.*\]|#\d+ {3}.*|Waiting for .*\.)$/;

const tidy = (line: string): string => line.trim().replace(/ +/g, ' ');

function patternOf(line: string): { pattern: RegExp; values: string[] } {
  const parts = tidy(line).split(new RegExp(`(…|${KINDS.join('|')})`));
  const values: string[] = [];
  const source = parts.map((part, index) => {
    if (index % 2 === 0) return part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    const kind = KINDS.find((each) => new RegExp(`^(?:${each})$`).test(part));
    if (!kind) return '.*';
    if (!COPIED.includes(kind)) return `(?:${kind})`;
    values.push(part);
    return `(${kind})`;
  });
  return { pattern: new RegExp(`^${source.join('')}$`), values };
}

/** Null if the output is not as shown. Otherwise each key and address that is shown, with the one that was printed. */
export function compare(shown: string[], output: string): Map<string, string> | null {
  const wanted = shown.map(tidy).filter(Boolean);
  const printed = output
    .split(/\r*\n/)
    .filter((line) => !IN_PLACE_OF_THE_LIVE_VIEW.test(line))
    .map(tidy)
    .filter(Boolean);
  function from(at: number, line: number): [string, string][] | null {
    if (at === wanted.length) return line === printed.length ? [] : null;
    if (wanted[at] === '…') return from(at + 1, line) ?? (line < printed.length ? from(at, line + 1) : null);
    const { pattern, values } = patternOf(wanted[at]);
    const match = line < printed.length && pattern.exec(printed[line]);
    const rest = match && from(at + 1, line + 1);
    return rest ? [...values.map((value, index): [string, string] => [value, match[index + 1]]), ...rest] : null;
  }
  const copied = from(0, 0);
  return copied && new Map(copied);
}
