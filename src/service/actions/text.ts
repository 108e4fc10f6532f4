import { UsageError } from '../../loop/errors.js';

/** Keeps every message well inside what Temporal's history should hold. */
const LONGEST_MESSAGE = 10_000;

export function checkText(what: string, text: string): string {
  if (text.trim() === '') throw new UsageError(`The ${what} is empty.`);
  if (text.length > LONGEST_MESSAGE)
    throw new UsageError(`The ${what} is longer than the limit of ${LONGEST_MESSAGE} characters.`);
  return text.trim();
}
