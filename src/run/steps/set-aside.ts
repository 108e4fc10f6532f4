import { once } from '../../host/records.js';
import { NOTHING_UNLANDED } from '../../host/workspace/types.js';
import type { PhaseRef, Situation, TaskRef } from '../../loop/facts.js';
import { MODES } from '../modes/registry.js';
import { findLane } from '../place/lanes.js';
import { refFor, Tree } from '../place/tree.js';
import { Run } from '../run.js';
import { withFeedback, writeMemory } from '../store/memory.js';
import { checkName } from '../store/paths.js';
import { inTurn, sceneOf, situationOf } from './scene.js';

export interface GivingUp extends PhaseRef {
  task: TaskRef;
  why: string;
  lane: number | null;
}

/** Gives up on a task: its work goes onto a ref, and the tree back to the last good commit. */
export function setAside({ task, why, lane, ...ref }: GivingUp): Promise<Situation> {
  return inTurn(ref, async () => {
    const scene = sceneOf(Run.open(ref));
    const { run, site } = scene;
    const mode = MODES[run.phase];
    const name = checkName(`set-aside-${task.key}`);
    const tree = lane === null ? new Tree(run, site, scene.memory) : findLane(run, site, scene.memory, lane);
    const kept = await once(run.path(name, 'ref.json'), () =>
      tree && mode.keepsWork
        ? tree.park(tree.leftover().unlanded, refFor(run, name), `Set aside: ${task.title}`)
        : null,
    );
    if (kept) tree?.leave(NOTHING_UNLANDED, null);
    const rechecked = (lane === null && (await mode.afterSetAside?.(scene, run.path(name)))) || scene.memory;
    const aside = { ...rechecked.setAside, [task.key]: { title: task.title, why: run.safe(why), ref: kept } };
    const memory = writeMemory(run.ref, { ...withFeedback(rechecked, task.key, null), setAside: aside });
    return situationOf({ ...scene, memory });
  });
}
