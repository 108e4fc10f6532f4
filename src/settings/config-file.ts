import { parse, TomlError } from 'smol-toml';
import { UsageError } from '../loop/errors.js';
import { parseKey, parseValue } from './parse.js';
import { KEYS, type Key, type Settings } from './table.js';

/** What may differ from one prompt or phase to the next. */
export const PER_PROMPT = ['agent', 'model', 'agent-mode'] as const;
export type PromptSettings = Partial<Pick<Settings, (typeof PER_PROMPT)[number]>>;

export interface Value {
  key: Key;
  value: unknown;
  source: string;
}

export interface ConfigFile {
  values: Value[];
  overrides: Record<string, PromptSettings>;
}

const OVERRIDES = 'prompt-overrides';

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function parseConfig(name: string, text: string): ConfigFile {
  const { [OVERRIDES]: sections = {}, ...top } = parseToml(name, text);
  const placeOf = (...path: string[]): string => `${name}:${lineOf(text, path)}`;
  const read = (table: object, path: string[], allowed?: readonly Key[]): Value[] =>
    Object.entries(table).map(([written, raw]) => {
      const source = placeOf(...path, written);
      const key = parseKey(written, source, allowed);
      return { key, value: parseValue(key, raw, source), source };
    });
  const tableAt = (value: unknown, ...path: string[]): object => {
    if (isTable(value)) return value;
    throw new UsageError(`${placeOf(...path)}: write a table for each prompt, as in [${OVERRIDES}.plan]`);
  };

  // A line added at the end of the file belongs to its last table.
  const misplaced = isTable(top.env) && KEYS.find((key) => Object.hasOwn(top.env as object, key));
  if (misplaced) throw new UsageError(`${placeOf('env', misplaced)}: ${misplaced} is a setting; move it above [env]`);

  const overrides = Object.entries(tableAt(sections, OVERRIDES)).map(([prompt, table]) => {
    const values = read(tableAt(table, OVERRIDES, prompt), [OVERRIDES, prompt], PER_PROMPT);
    return [prompt, Object.fromEntries(values.map(({ key, value }) => [key, value]))] as const;
  });
  return { values: read(top, []), overrides: Object.fromEntries(overrides) };
}

/** The parser keeps no positions. A key stands on the last line that names it and has valid TOML without it above. */
function lineOf(text: string, path: string[]): number {
  const lines = text.split(/(?<=\n)/);
  const isUnsetAbove = (index: number): boolean => {
    try {
      const above: unknown = parse(lines.slice(0, index).join(''));
      return path.reduce((table, key) => (isTable(table) ? table[key] : undefined), above) === undefined;
    } catch {
      return false;
    }
  };
  return (
    Math.max(
      0,
      lines.findLastIndex((line, index) => line.includes(path.at(-1) ?? '') && isUnsetAbove(index)),
    ) + 1
  );
}

function parseToml(name: string, text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    // The parser's message goes on to quote the lines around the error, which may hold a secret.
    throw new UsageError(`${name}:${cause.line}: ${cause.message.split('\n')[0]}`);
  }
}
