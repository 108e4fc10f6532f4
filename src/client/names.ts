import { LOOP_NAME } from '../host/home.js';
import { canonicalPath } from '../host/paths.js';
import { commandLine } from '../loop/command-line.js';
import { loopHere, requestNamed, shortestNameOf } from '../service/projects/names.js';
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

/** These take the loop as their argument, and the other commands take `--loop`. */
const TAKE_A_NAME = ['approve', 'resume', 'watch'];

/** A command for a person to copy. Outside the loop's own folder it names the loop, as the inbox's commands do. */
export function commandFor(loop: string, command: string, ...words: string[]): string {
  if (loopHere(canonicalPath(process.cwd())) === loop) return commandLine(command, ...words);
  return commandLine(command, ...(TAKE_A_NAME.includes(command) ? [] : ['--loop']), shortestNameOf(loop), ...words);
}
