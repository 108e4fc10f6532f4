import { closest } from 'fastest-levenshtein';
import { UsageError } from '../loop/errors.js';
import { KEYS, TABLE, type Key, type Settings } from './table.js';

/** Checks one value. `where` starts the error message, as in `ralph.toml:4` or `--max`. */
export function parseValue(key: Key, raw: unknown, where: string): unknown {
  const { kind, secret } = TABLE[key];
  const result = kind.schema.safeParse(raw);
  if (result.success) return result.data;
  throw new UsageError(`${where}: ${key} must be ${kind.expects}${secret ? '' : `, got ${JSON.stringify(raw)}`}`);
}

/** The setting that `name` means, among `allowed`. */
export function parseKey(name: string, where: string, allowed: readonly Key[] = KEYS): Key {
  const key = allowed.find((candidate) => candidate === name || TABLE[candidate].keys?.includes(name));
  if (key) return key;
  if (Object.hasOwn(TABLE, name))
    throw new UsageError(`${where}: ${name} cannot be set here; these can: ${allowed.join(', ')}`);
  const names = allowed.flatMap((candidate) => [candidate, ...(TABLE[candidate].keys ?? [])]);
  throw new UsageError(`${where}: unknown key "${name}"; did you mean "${closest(name.toLowerCase(), names)}"?`);
}

const LIVE_KEYS = KEYS.filter((key) => TABLE[key].live);

/** The values of `set`. */
export function parseChanges(values: Record<string, string>): Partial<Settings> {
  const entries = Object.entries(values).map(([name, raw]) => {
    const key = parseKey(name, 'set', LIVE_KEYS);
    return [key, parseValue(key, raw, 'set')];
  });
  return Object.fromEntries(entries) as Partial<Settings>;
}
