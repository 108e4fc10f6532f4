import { join } from 'node:path';
import type { Git } from '../../../host/git/git.js';
import { mergeText } from '../../../host/git/merge-text.js';
import { RalphError } from '../../../loop/errors.js';
import { markTask } from '../../../tasks/registry.js';
import { judgeText, reopened } from '../../gate/task-file.js';
import { tasksByKey, track } from '../../gate/tracking.js';
import { readTaskText } from '../../project.js';
import type { TrackedTasks } from '../../store/memory.js';
import type { Called } from '../types.js';
import type { Judgement } from './judge.js';

interface Carried {
  before: TrackedTasks;
  after: TrackedTasks;
  notes: string[];
}

/** The checkout's task file with a lane's tick, and with the lane's other edits where they merge cleanly. */
export async function carryTasks(called: Called, judgement: Judgement, git: Git, dir: string): Promise<Carried> {
  const { site, iteration, memory, ready } = called;
  const file = memory.taskFile ?? '';
  const { key } = iteration.assignment.task;
  const before = track(file, memory.tasks, readTaskText(site.dir, file) ?? memory.tasks.text, `${iteration.name}u`);
  const edited = reopened(file, ready.tasks, judgement.tasks, iteration.name).text;

  let merged: TrackedTasks | null = before;
  if (edited !== ready.tasks.text) {
    const versions = { ours: before.text, base: ready.tasks.text, theirs: edited };
    const text = await mergeText(git, dir, versions);
    merged = text === null ? null : sound(file, before, text, iteration.name);
  }
  const notes = merged ? [] : [`The agent's other edits to ${file} did not merge. They are in ${join(dir, 'theirs')}.`];
  const open = merged ?? before;
  const task = tasksByKey(file, open).get(key);
  const after = task && open.text ? track(file, open, markTask(file, open.text, task.id, true), iteration.name) : open;
  return { before, after, notes };
}

function sound(file: string, before: TrackedTasks, text: string, tag: string): TrackedTasks | null {
  try {
    const { tasks, fault } = judgeText(file, before, text, '', tag);
    return fault ? null : tasks;
  } catch (error) {
    if (error instanceof RalphError) return null;
    throw error;
  }
}
