import { UsageError } from '../loop/errors.js';
import type { Kind } from '../settings/kinds.js';

/** Reads the value of a command's own option as a setting of that kind is read. */
export function parseOption<T>(flag: string, { schema, expects }: Kind<T>, raw: unknown): T {
  const parsed = schema.safeParse(raw);
  if (parsed.success) return parsed.data;
  throw new UsageError(`${flag} must be ${expects}, got ${JSON.stringify(raw)}`);
}
