import { LOOP_NAME } from '../host/home.js';
import { requestNamed } from '../service/projects/names.js';
import { loopIn } from './context.js';
import type { Invocation } from './invocation.js';

/** Before free text, only a loop's full name or a request's name is taken for one. */
export function nameAndWords(invocation: Invocation): [string | undefined, string[]] {
  const [first = '', ...rest] = invocation.args;
  return rest.length > 0 && (LOOP_NAME.test(first) || requestNamed(first))
    ? [first, rest]
    : [loopIn(invocation), invocation.args];
}

/** The loop of the request that is given in place of a task or a branch. Its name says which project it is in. */
export function requestIn(invocation: Invocation): string | undefined {
  const [name = ''] = invocation.args;
  return loopIn(invocation) ? undefined : LOOP_NAME.test(name) ? name : requestNamed(name);
}
