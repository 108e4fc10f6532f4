import { follow } from '../follow.js';
import type { Invocation } from '../invocation.js';
import { reachLoop } from '../reach.js';

export async function watch(invocation: Invocation): Promise<number> {
  return follow(await reachLoop(invocation, invocation.args[0]), {
    json: invocation.options.json === true,
    owns: false,
  });
}
