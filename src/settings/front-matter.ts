import { parse, type YAMLError } from 'yaml';
import { UsageError } from '../loop/errors.js';
import { PER_PROMPT, type PromptSettings } from './config-file.js';
import { parseValue } from './parse.js';

const BLOCK = /^\uFEFF?---[ \t]*(?:\r?\n|\r(?!\n))((?:.*(?:\r?\n|\r(?!\n)))*?)---[ \t]*(?:\r?\n|\r|$)/;

/** Splits a prompt into its YAML front matter and its body. Keys that belong to other tools are ignored. */
export function splitFrontMatter(name: string, text: string): { settings: PromptSettings; body: string } {
  const [block, yaml = ''] = BLOCK.exec(text) ?? [];
  if (!block) return { settings: {}, body: text };
  const fields = parseYaml(name, yaml.replace(/\r\n?/g, '\n')) ?? {};
  // Two rules with prose between them are part of the prompt.
  if (typeof fields !== 'object' || Array.isArray(fields)) return { settings: {}, body: text };
  const entries = PER_PROMPT.flatMap((key) => {
    const raw = (fields as Record<string, unknown>)[key];
    return raw ? [[key, parseValue(key, raw, `${name}, front matter`)]] : [];
  });
  return { settings: Object.fromEntries(entries) as PromptSettings, body: text.slice(block.length) };
}

function parseYaml(name: string, yaml: string): unknown {
  try {
    return parse(yaml, { schema: 'failsafe', logLevel: 'error' });
  } catch (cause) {
    const line = ((cause as YAMLError).linePos?.[0].line ?? 0) + 1;
    throw new UsageError(`${name}:${line}: the front matter is not valid YAML`, { cause });
  }
}
