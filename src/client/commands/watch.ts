import { follow } from '../follow.js';
import type { Invocation } from '../invocation.js';
import { reachLoop } from '../../service/cluster/reach.js';
import { contextOf, serviceOf } from '../context.js';

export async function watch(invocation: Invocation): Promise<number> {
  return follow(serviceOf(invocation), await reachLoop(contextOf(invocation), invocation.args[0]), {
    json: invocation.options.json === true,
    owns: false,
  });
}
