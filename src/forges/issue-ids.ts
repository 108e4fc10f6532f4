// The two ways in which trackers name an issue.
import { UsageError } from '../loop/errors.js';

const LARGEST_NUMBER = 2 ** 31 - 1;

export function issueNumberOf(typed: string): string {
  const value = Number(/^#?(\d+)$/.exec(typed)?.[1]);
  if (value >= 1 && value <= LARGEST_NUMBER) return String(value);
  throw new UsageError(
    `--issue must be a number from 1 to ${LARGEST_NUMBER}, got "${typed}". For a key such as ENG-12, add --tracker.`,
  );
}

export function issueKeyOf(typed: string): string {
  if (/^[a-z\d][a-z\d_]{0,49}-\d{1,10}$/i.test(typed)) return typed.toUpperCase();
  throw new UsageError(`--issue must be a key such as ENG-12, got "${typed}"`);
}
