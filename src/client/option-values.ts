import { UsageError } from '../loop/errors.js';
import { MOST_AT_ONCE } from '../loop/request.js';
import type { Kind } from '../settings/kinds.js';
import type { Invocation } from './invocation.js';

/** Reads the value of a command's own option as a setting of that kind is read. */
export function parseOption<T>(flag: string, { schema, expects }: Kind<T>, raw: unknown): T {
  const parsed = schema.safeParse(raw);
  if (parsed.success) return parsed.data;
  throw new UsageError(`${flag} must be ${expects}, got ${JSON.stringify(raw)}`);
}

export function atOnceIn({ atOnce }: Invocation['options']): number | undefined {
  if (atOnce === undefined) return undefined;
  if (/^\d+$/.test(String(atOnce)) && Number(atOnce) >= 1 && Number(atOnce) <= MOST_AT_ONCE) return Number(atOnce);
  throw new UsageError(`--at-once must be a number from 1 to ${MOST_AT_ONCE}, got "${String(atOnce)}"`);
}
