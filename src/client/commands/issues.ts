import { UsageError } from '../../loop/errors.js';
import { DEFAULT_AT_ONCE } from '../../loop/request.js';
import { atOnceIn } from '../option-values.js';
import { contextOf } from '../context.js';
import type { Invocation } from '../invocation.js';
import { startQueue } from '../../service/local/issue-loops.js';
import { announce } from './start.js';

export async function issues(invocation: Invocation): Promise<number | void> {
  const { label, once } = invocation.options;
  if (typeof label !== 'string' || label.trim() === '')
    throw new UsageError('Say which issues to take, with --label NAME.');
  const asked = {
    label: label.trim().toLowerCase(),
    atOnce: atOnceIn(invocation.options) ?? DEFAULT_AT_ONCE,
    once: once === true,
  };
  return announce(await startQueue(contextOf(invocation), asked), invocation);
}
