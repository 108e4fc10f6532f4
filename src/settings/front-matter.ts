import { parseDocument } from 'yaml';
import { UsageError } from '../loop/errors.js';
import { PER_PROMPT, type PromptSettings } from './config-file.js';
import { parseValue } from './parse.js';

const BLOCK = /^---[ \t]*\r?\n((?:.*\r?\n)*?)---[ \t]*(?:\r?\n|$)/;

/** Splits a prompt into its YAML front matter and its body. Keys that belong to other tools are ignored. */
export function splitFrontMatter(name: string, text: string): { settings: PromptSettings; body: string } {
  const [block, yaml = ''] = BLOCK.exec(text) ?? [];
  if (!block) return { settings: {}, body: text };
  const document = parseDocument(yaml, { schema: 'failsafe' });
  const [error] = document.errors;
  if (error) throw new UsageError(`${name}:${(error.linePos?.[0].line ?? 0) + 1}: the front matter is not valid YAML`);
  const fields: unknown = document.toJS() ?? {};
  // Two rules with prose between them are part of the prompt.
  if (typeof fields !== 'object' || Array.isArray(fields)) return { settings: {}, body: text };
  const entries = PER_PROMPT.flatMap((key) => {
    const raw = (fields as Record<string, unknown>)[key];
    return raw ? [[key, parseValue(key, raw, `${name}, front matter`)]] : [];
  });
  return { settings: Object.fromEntries(entries) as PromptSettings, body: text.slice(block.length) };
}
