// The settings as a person would write them, with no secret in them.
import { formatDuration } from '../../loop/format.js';
import { makeRedactor } from '../../run/store/redact.js';
import { duration } from '../../settings/kinds.js';
import { parseValue } from '../../settings/parse.js';
import type { Resolved } from '../../settings/resolve.js';
import { KEYS, TABLE, type Key, type Settings } from '../../settings/table.js';

const MASK = '***';

/** Also hides a credential that a command sets for itself, as in `API_KEY=… agent`. */
function redactorFor(settings: Settings, env: NodeJS.ProcessEnv): (text: string) => string {
  const texts = Object.values(settings)
    .flat()
    .filter((value) => typeof value === 'string');
  const assigned = [...texts.join('\n').matchAll(/([\w-]+)=(?:"([^"]*)"|'([^']*)'|(\S+))/g)];
  const inline = assigned.map(([, name, ...forms], index) => [`${index} ${name}`, forms.find(Boolean)] as const);
  return makeRedactor(settings, { ...env, ...Object.fromEntries(inline) });
}

/** A value as a person would write it, with no secret in it. Null when it is not set. */
function shown(key: Key, settings: Settings, redact: (text: string) => string): unknown {
  const value = settings[key];
  if (value === undefined) return null;
  if (key === 'env') return Object.fromEntries(Object.keys(settings.env).map((name) => [name, MASK]));
  if (TABLE[key].secret) return MASK;
  if (TABLE[key].kind === duration && typeof value === 'number') {
    const rounded = formatDuration(value);
    return parseValue(key, rounded, key) === value ? rounded : `${value / 1000}s`;
  }
  if (Array.isArray(value)) return value.map(redact);
  return typeof value === 'string' ? redact(value) : value;
}

export function describeSettings(
  { settings, sources }: Resolved,
  env: NodeJS.ProcessEnv,
): [Key, { value: unknown; source: string }][] {
  const redact = redactorFor(settings, env);
  return KEYS.map((key) => [key, { value: shown(key, settings, redact), source: sources[key] }]);
}
