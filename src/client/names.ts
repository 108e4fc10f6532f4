import { LOOP_NAME } from '../host/home.js';
import { loopIn } from './context.js';
import type { Invocation } from './invocation.js';

/** Before free text, only a loop's full name is taken for one. */
export function nameAndWords(invocation: Invocation): [string | undefined, string[]] {
  const [first = '', ...rest] = invocation.args;
  return rest.length > 0 && LOOP_NAME.test(first) ? [first, rest] : [loopIn(invocation), invocation.args];
}
