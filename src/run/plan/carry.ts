import { writePrivate } from '../../host/files.js';
import type { Git } from '../../host/git/git.js';
import { RalphError } from '../../loop/errors.js';
import { mergeText } from '../git/merge.js';
import type { PlanEdit } from '../store/candidates.js';
import type { TrackedTasks } from '../store/phase-state.js';
import { judgeEdit } from './judge-edit.js';
import { marked, planOf, track } from './tracking.js';

interface Target {
  file: string;
  /** The plan as it stands now, whatever people or other lanes have done to it. */
  current: TrackedTasks;
  key: string;
  tag: string;
  /** Where the agent's version is kept if it does not merge. */
  keptPath: string;
}

function isSound({ file, current, tag }: Target, text: string): boolean {
  try {
    return judgeEdit(file, current, text, '', tag).fault === null;
  } catch (error) {
    if (error instanceof RalphError) return false;
    throw error;
  }
}

/** The plan with a call's tick, and with its other edits where they merge cleanly. */
export async function carryEdit(
  git: Git,
  target: Target,
  edit: PlanEdit,
): Promise<{ tasks: TrackedTasks; notes: string[] }> {
  const { file, current, key, tag, keptPath } = target;
  if (edit.left !== null && current.text === edit.left)
    return { tasks: track(file, current, edit.wanted, tag), notes: [] };
  // Git takes ticks on neighbouring lines for a conflict, so the tick is made apart from the merge.
  const theirs = planOf(file, edit.left).reading === 'tasks' ? edit.unticked : edit.wanted;
  const text =
    theirs === edit.left ? current.text : await mergeText(git, { ours: current.text, base: edit.left, theirs });
  const merged = text === current.text || (text !== null && isSound(target, text));
  if (!merged) writePrivate(keptPath, theirs ?? '');
  const open = merged ? track(file, current, text, tag) : current;
  return {
    tasks: marked(file, open, edit.ticked ? [key] : [], true, tag),
    notes: merged ? [] : [`The agent's other edits to ${file} did not merge. They are in ${keptPath}.`],
  };
}
