import { oneLine } from '../../loop/format.js';
import { describeSettings } from '../../service/local/config.js';
import { resolveSettings, unusedVariables } from '../../settings/resolve.js';
import { GROUPS, KEYS, TABLE } from '../../settings/table.js';
import type { Invocation } from '../invocation.js';
import { columns, print, printJson, say } from '../terminal.js';

/** Values longer than this push their own source to the right, and no other. */
const VALUE_WIDTH = 30;

function asText(value: unknown): string {
  const text = typeof value === 'string' ? oneLine(value) : JSON.stringify(value);
  return (/^(null|\[\]|\{\})$/.test(text) ? '-' : text).padEnd(VALUE_WIDTH);
}

export function config({ options, flags, dir, env }: Invocation): void {
  const resolved = resolveSettings(dir, flags, env);
  const { overrides } = resolved;
  for (const line of unusedVariables(dir, env)) say(line, 'yellow');
  const entries = describeSettings(resolved, env);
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
    print(`For the prompt ${prompt}, unless an option, a variable or its front matter says otherwise`, 'bold');
    print(columns(Object.entries(values).map(([key, value]) => ['', key.padEnd(width), value ?? ''])));
  }
}
