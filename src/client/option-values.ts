import { UsageError } from '../loop/errors.js';
import type { Kind } from '../settings/kinds.js';

/** Reads the value of a command's own option as a setting of that kind is read. */
export function parseOption<T>(flag: string, { schema, expects }: Kind<T>, raw: unknown): T {
  const parsed = schema.safeParse(raw);
  if (parsed.success) return parsed.data;
  throw new UsageError(`${flag} must be ${expects}, got ${JSON.stringify(raw)}`);
}

/** Keeps every message well inside what Temporal's history should hold. */
const LONGEST_MESSAGE = 10_000;

export function checkText(what: string, text: string): string {
  if (text.trim() === '') throw new UsageError(`The ${what} is empty.`);
  if (text.length > LONGEST_MESSAGE)
    throw new UsageError(`The ${what} is longer than the limit of ${LONGEST_MESSAGE} characters.`);
  return text.trim();
}
