import { UsageError } from '../../loop/errors.js';
import type { Invocation } from '../invocation.js';
import { startQueue, wholeNumber } from '../issue-loops.js';
import { announce } from './start.js';

const MOST_AT_ONCE = 16;

export async function issues(invocation: Invocation): Promise<number | void> {
  const { label, atOnce = '3', once } = invocation.options;
  if (typeof label !== 'string' || label.trim() === '')
    throw new UsageError('Say which issues to take, with --label NAME.');
  const asked = {
    label: label.trim().toLowerCase(),
    atOnce: wholeNumber('--at-once', atOnce, MOST_AT_ONCE),
    once: once === true,
  };
  return announce(await startQueue(invocation, asked), invocation);
}
