import { formatDuration, oneLine } from '../../loop/format.js';
import { makeRedactor } from '../../run/store/redact.js';
import { duration } from '../../settings/kinds.js';
import { parseValue } from '../../settings/parse.js';
import { resolveSettings, unusedVariables } from '../../settings/resolve.js';
import { GROUPS, KEYS, TABLE, type Key, type Settings } from '../../settings/table.js';
import type { Invocation } from '../invocation.js';
import { columns, print, printJson, say } from '../terminal.js';

const MASK = '***';
/** Values longer than this push their own source to the right, and no other. */
const VALUE_WIDTH = 30;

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

function asText(value: unknown): string {
  const text = typeof value === 'string' ? oneLine(value) : JSON.stringify(value);
  return (/^(null|\[\]|\{\})$/.test(text) ? '-' : text).padEnd(VALUE_WIDTH);
}

export function config({ options, flags, dir, env }: Invocation): void {
  const { settings, sources, overrides } = resolveSettings(dir, flags, env);
  for (const line of unusedVariables(dir, env)) say(line, 'yellow');
  const redact = redactorFor(settings, env);
  const entries = KEYS.map((key) => [key, { value: shown(key, settings, redact), source: sources[key] }] as const);
  if (options.json) return printJson({ settings: Object.fromEntries(entries), promptOverrides: overrides });

  const visible = entries.filter(([key, { source }]) => !TABLE[key].hidden || source !== 'default');
  const width = Math.max(...KEYS.map((key) => key.length));
  for (const [group, members] of Object.entries(GROUPS)) {
    print(group, 'bold');
    for (const [key, { value, source }] of visible.filter(([key]) => key in members)) {
      print(`  ${key.padEnd(width)}  ${asText(value)}  ${source}`, source === 'default' ? 'dim' : undefined);
    }
  }
  for (const [prompt, values] of Object.entries(overrides)) {
    print(`For the prompt ${prompt}, unless a flag, a variable or its front matter says otherwise`, 'bold');
    print(columns(Object.entries(values).map(([key, value]) => ['', key.padEnd(width), value ?? ''])));
  }
}
