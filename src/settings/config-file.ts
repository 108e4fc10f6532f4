import { parse, TomlError } from 'smol-toml';
import { UsageError } from '../loop/errors.js';
import { parseKey, parseValue } from './parse.js';
import type { Key, Settings } from './table.js';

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

export function parseConfig(name: string, text: string): ConfigFile {
  const { [OVERRIDES]: sections = {}, ...top } = parseToml(name, text);
  const lines = text.split('\n');
  /** The TOML parser keeps no positions, so a key's line is found again by its text. */
  const lineOf = (key: string, from = 0): number => {
    const declares = (line: string): boolean =>
      line
        .split(/[=\]]/)[0]
        ?.split(/[\s.["']+/)
        .includes(key) ?? false;
    return lines.findIndex((line, index) => index >= from && !line.trim().startsWith('#') && declares(line));
  };
  const read = (table: object, from: number, allowed?: readonly Key[]): Value[] =>
    Object.entries(table).map(([written, raw]) => {
      const source = `${name}:${Math.max(from, lineOf(written, from)) + 1}`;
      const key = parseKey(written, source, allowed);
      return { key, value: parseValue(key, raw, source), source };
    });

  const overrides = Object.entries(sections as object).map(([prompt, table]: [string, unknown]) => {
    if (typeof table !== 'object' || !table) {
      throw new UsageError(
        `${name}:${lineOf(OVERRIDES) + 1}: write a table for each prompt, as in [${OVERRIDES}.plan]`,
      );
    }
    const values = read(table, Math.max(0, lineOf(prompt, lineOf(OVERRIDES))), PER_PROMPT);
    return [prompt, Object.fromEntries(values.map(({ key, value }) => [key, value]))] as const;
  });
  return { values: read(top, 0), overrides: Object.fromEntries(overrides) };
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
