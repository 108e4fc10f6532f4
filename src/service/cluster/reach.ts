// Gets from a loop's name to its workflow.
import type { Context } from '../context.js';
import { findProject, isOnThisMachine } from '../projects/find.js';
import { placeOf } from '../projects/project.js';
import { LoopHandle } from './loop-handle.js';

/** A caller in a shell says which cluster it means. For any other, a project here is on that of its last run. */
export async function reachLoop(context: Context, given?: string): Promise<LoopHandle> {
  const loop = await findProject(context, given, { onCluster: true });
  const place = !context.isAtPlace && isOnThisMachine(loop) ? placeOf(context, loop) : context.place;
  return new LoopHandle(await context.connect(place, loop), loop);
}
