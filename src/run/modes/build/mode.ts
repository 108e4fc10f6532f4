// The build loop, driven by a task file or by a free prompt.
import { RalphError } from '../../../loop/errors.js';
import { plural } from '../../../loop/format.js';
import { planOf, track } from '../../gate/tracking.js';
import {
  findChecks,
  findProgressFile,
  findTaskFile,
  noTaskFileRemedy,
  PLAN_FIRST,
  readTaskText,
} from '../../project.js';
import { BLANK_MEMORY, type Memory } from '../../store/memory.js';
import type { Mode } from '../types.js';
import { recheck, takeBaseline } from './baseline.js';
import { buildBoard } from './board.js';
import { buildBrief } from './brief.js';
import { concludeBuild } from './conclude.js';
import { judge } from './judge.js';
import { clearFor } from './leftover.js';
import { review } from './review.js';

export const build: Mode = {
  keepsWork: true,

  read(run, site) {
    const settings = run.settings();
    const taskFile = run.phase === 'build' ? findTaskFile(site.dir, settings, site.userBranch) : null;
    const text = readTaskText(site.dir, taskFile);
    if (run.phase === 'build' && (text === null || planOf(taskFile, text).reading === 'empty')) {
      if (!taskFile)
        throw new RalphError(`No task file was found in ${site.dir}. ${noTaskFileRemedy(site.dir, settings)}`);
      const problem = text === null ? `The task file ${taskFile} does not exist.` : `${taskFile} has no tasks yet.`;
      throw new RalphError(`${problem} ${PLAN_FIRST}`);
    }
    const memory: Memory = {
      ...BLANK_MEMORY,
      taskFile,
      progressFile: findProgressFile(site.dir, settings, taskFile),
      tasks: track(taskFile, BLANK_MEMORY.tasks, text, 'task'),
      checks: findChecks(site.dir, settings).commands.map((command) => ({ command, passing: true, enforced: true })),
    };
    if (!run.record.approvePlan) return memory;
    const { open } = buildBoard({ run, site, memory }).tasks;
    return { ...memory, gate: { id: 'plan', text: `Build the ${plural(open, 'open task')} in ${taskFile}.` } };
  },

  open: takeBaseline,

  refresh({ site, memory }) {
    const text = readTaskText(site.dir, memory.taskFile);
    if (text === memory.tasks.text) return memory;
    if (text === null)
      throw new RalphError(`${memory.taskFile} was deleted between two iterations. Put it back and start again.`);
    // The tag only has to differ from every earlier one.
    return { ...memory, tasks: track(memory.taskFile, memory.tasks, text, `edit${Date.now().toString(36)}`) };
  },

  board: buildBoard,
  makeWay: clearFor,
  brief: buildBrief,
  validate: judge,
  review,
  conclude: concludeBuild,
  afterSetAside: recheck,
};
