import { resolve } from 'node:path';
import type { Unlanded } from '../../../host/workspace/types.js';
import { clip, listSome } from '../../../loop/format.js';
import { howToMark } from '../../../tasks/registry.js';
import type { Task } from '../../../tasks/types.js';
import { progressTail } from '../../gate/progress.js';
import { tasksByKey } from '../../gate/tracking.js';
import { bullets, fenced, specsPointer } from '../../prompt/brief.js';
import type { Brief, Scene } from '../types.js';
import { REPAIR } from './board.js';

const DETAILS_CHARS = 20_000;

export const taskName = ({ id, hasOwnId, title }: Task): string => (hasOwnId ? `${id}: ${title}` : title);

export const describeTask = (task: Task): string => `${taskName(task)}\n\n${clip(task.details, DETAILS_CHARS)}`.trim();

function assignmentText({ run, memory }: Scene, key: string, task: Task | undefined): string {
  const { taskFile, tasks } = memory;
  if (task && taskFile) {
    const testsFirst = task.testsFirst
      ? ' This task is to write tests, and they may fail until a later task is done.'
      : '';
    const marking = howToMark(taskFile, tasks.text ?? '', task.id);
    return `${describeTask(task)}\n\nIt is at line ${task.line} of ${taskFile}. Do this task and no other.${testsFirst} ${marking}`;
  }
  if (key === REPAIR.key) return `${REPAIR.title}. Fix the cause, and do not weaken or skip a check.`;
  const finish = `When nothing at all is left to do, end your reply with ${run.settings()['completion-phrase']} as its last line.`;
  if (!taskFile) return finish;
  return `Read ${taskFile}, do the most important piece of work that is still open, and record it there. ${finish}`;
}

export function buildBrief(scene: Scene, key: string, unlanded: Unlanded): Brief {
  const { run, site, memory } = scene;
  const { checks, feedback, progressFile } = memory;
  const task = tasksByKey(memory.taskFile, memory.tasks).get(key);
  const commands = checks.map(({ command, passing }) => `\`${command}\`${passing ? '' : ' (fails now)'}`);
  const mustRepair = key === REPAIR.key || checks.some(({ passing, enforced }) => enforced && !passing);
  const tail = progressFile && progressTail(resolve(site.dir, progressFile));
  return {
    task: task ?? { id: key, title: key === REPAIR.key ? REPAIR.title : run.promptName },
    permission: null,
    sections: [
      [task || key === REPAIR.key ? 'Your task' : 'When to finish', assignmentText(scene, key, task)],
      ['Scope', run.record.scope],
      ['Specs', run.phase === 'build' && specsPointer(site.dir, run.settings())],
      ['Checks', commands.length > 0 && `The runner runs these on your work:\n\n${bullets(commands)}`],
      ['Failing checks', mustRepair && memory.failures],
      ['What happened last time', feedback[key]],
      [
        'Work already in the tree',
        unlanded.paths.length > 0 &&
          `An earlier call left uncommitted work in ${listSome(unlanded.paths, 40)}. Go on from it.`,
      ],
      [`The end of ${progressFile}`, tail && fenced(tail)],
    ],
  };
}
