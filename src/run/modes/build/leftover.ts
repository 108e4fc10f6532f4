// Work that waits in the checkout belongs to one task, and never goes into another's commit.
import { readStatus } from '../../../host/git/index-file.js';
import { tasksByKey } from '../../gate/tracking.js';
import { refFor, type Tree } from '../../place/tree.js';
import { withFeedback, withWarnings, type Memory } from '../../store/memory.js';
import type { Scene } from '../types.js';
import { REPAIR, TITLE_CHARS } from './board.js';

const GONE = 'earlier';

/** Finds the task whose work an earlier run left, by its title, and puts it first. */
export function reclaimLeftover(scene: Scene, tree: Tree): Memory {
  const { run, memory } = scene;
  const { unlanded, enforced, title } = tree.inherit();
  const tasks = [...tasksByKey(memory.taskFile, memory.tasks)];
  if (unlanded.paths.length === 0 || !title || title === REPAIR.title || tasks.length === 0) return memory;
  const [key] = tasks.find(([, task]) => !task.done && run.safe(task.title, TITLE_CHARS) === title) ?? [];
  tree.leave(unlanded, { key: key ?? GONE, title }, enforced);
  return key ? withFeedback(memory, key, 'An earlier run began this task and did not finish it.') : memory;
}

/** Moves the waiting work onto a ref when the next task, `key`, is another. */
export async function clearFor(scene: Scene, tree: Tree, key: string): Promise<Memory> {
  const { owner, title, unlanded } = tree.leftover();
  if (!tree.git || !owner || owner === key || unlanded.paths.length === 0) return scene.memory;
  // A person may have committed it meanwhile.
  const { files } = await readStatus(tree.git.git);
  if (!files.some(({ path }) => unlanded.paths.includes(path))) return scene.memory;
  const ref = await tree.parkLeftover(refFor(scene.run, `unfinished-${owner}-for-${key}`), 'Unfinished work');
  return withWarnings(scene.memory, [
    `Another task came first, so the unfinished work on "${title}" is kept on ${ref}.`,
  ]);
}
