import { UsageError } from '../../loop/errors.js';
import { contextOf } from '../context.js';
import type { Invocation } from '../invocation.js';
import { startQueue } from '../../service/local/issue-loops.js';
import { announce } from './start.js';

const MOST_AT_ONCE = 16;

export async function issues(invocation: Invocation): Promise<number | void> {
  const { label, atOnce = '3', once } = invocation.options;
  if (typeof label !== 'string' || label.trim() === '')
    throw new UsageError('Say which issues to take, with --label NAME.');
  if (!/^\d+$/.test(String(atOnce)) || Number(atOnce) < 1 || Number(atOnce) > MOST_AT_ONCE)
    throw new UsageError(`--at-once must be a number from 1 to ${MOST_AT_ONCE}, got "${String(atOnce)}"`);
  const asked = {
    label: label.trim().toLowerCase(),
    atOnce: Number(atOnce),
    once: once === true,
  };
  return announce(await startQueue(contextOf(invocation), asked), invocation);
}
