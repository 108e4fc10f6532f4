// The plan loop: only the plan may change, it must read as tasks, and nothing is committed.
import { messageOf, RalphError } from '../../loop/errors.js';
import { plural } from '../../loop/format.js';
import { writePrivate } from '../../host/files.js';
import { survey } from '../../tasks/select.js';
import type { Plan } from '../../tasks/types.js';
import { writeTasks } from '../gate/task-file.js';
import { planOf } from '../gate/tracking.js';
import { DEFAULT_TASK_FILE, findTaskFile, readTaskText } from '../project.js';
import { specsPointer } from '../prompt/brief.js';
import { notePlanned, specsChangedSincePlan } from '../start/planned.js';
import { BLANK_MEMORY, withFeedback, withWarnings, type Memory } from '../store/memory.js';
import { EMPTY_BOARD, lastWords, mishapOf, undoStrays, wasInterrupted } from './common.js';
import type { Conclusion, Mode } from './types.js';

const TASK = { key: 'plan', title: 'Write the plan' };
/** A model can reword a plan for ever. */
const MOST_PASSES = 5;

type Reading = { text: string | null; plan: Plan; fault: null } | { text: string | null; plan: null; fault: string };

function readPlan(file: string | null, readText: () => string | null): Reading {
  let text: string | null = null;
  try {
    text = readText();
    const plan = planOf(file, text);
    if (plan.reading === 'tasks' && plan.problems.length === 0) return { text, plan, fault: null };
    const fault = text === null ? `${file} does not exist.` : plan.problems.slice(0, 10).join('\n');
    return { text, plan: null, fault: fault || `${file} holds no list of tasks.` };
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    return { text, plan: null, fault: messageOf(error) };
  }
}

const onDisk = (dir: string, { taskFile }: Memory): Reading => readPlan(taskFile, () => readTaskText(dir, taskFile));
const accepted = ({ taskFile, tasks }: Memory): Plan | null => readPlan(taskFile, () => tasks.text).plan;
const outline = (plan: Plan | null): string =>
  JSON.stringify(plan?.tasks.map(({ title, done, dependsOn }) => [title, done, dependsOn]));

export const plan: Mode = {
  keepsWork: false,

  read(run, site) {
    const taskFile = findTaskFile(site.dir, run.settings(), site.userBranch) ?? DEFAULT_TASK_FILE;
    const memory = { ...BLANK_MEMORY, taskFile, tasks: { text: readTaskText(site.dir, taskFile), keys: {} } };
    // The start saw no plan in the checkout, but an earlier run may have left one on this branch.
    const isCurrent =
      site.userRoot !== null && !run.record.scope && !specsChangedSincePlan(run.record.dir, run.settings());
    return { ...memory, finished: isCurrent && accepted(memory) !== null };
  },

  board({ memory }) {
    const current = accepted(memory);
    const { total, done, open, blocked } = current ? survey(current) : EMPTY_BOARD.tasks;
    const aside = memory.setAside[TASK.key];
    return {
      ...EMPTY_BOARD,
      tasks: { total, done, open, blocked },
      ready: memory.finished || aside ? [] : [TASK],
      held: aside ? [`${TASK.title} (${aside.why})`] : [],
      achieved: `${memory.taskFile} is written, with ${plural(open, 'open task')}.`,
      goodEnough: memory.passes > 0,
    };
  },

  brief({ run, site, memory }) {
    const state = memory.tasks.text === null ? 'It does not exist yet.' : 'It exists: read it first.';
    return {
      task: { id: TASK.key, title: TASK.title },
      permission: null,
      sections: [
        ['The plan file', `${memory.taskFile}. ${state} It is the only file you may change, and you make no commit.`],
        ['Scope', run.record.scope],
        ['Specs', specsPointer(site.dir, run.settings())],
        ['Why the last pass was not accepted', memory.feedback[TASK.key]],
      ],
    };
  },

  validate: (called) => undoStrays(called),

  async conclude(called): Promise<Conclusion> {
    const { site, memory, ready, call } = called;
    const facts = { notes: await undoStrays(called) };
    const { text, plan: written, fault } = onDisk(site.dir, memory);
    const changed = text !== ready.tasks.text;
    const mishap = mishapOf(call);
    if (wasInterrupted(called)) return { verdict: 'interrupted', summary: mishap ?? '', changed, memory, facts };
    if (!changed && (mishap || text === null)) {
      const summary = mishap ?? `No plan was written. ${lastWords(call)}`;
      return { verdict: 'no-change', summary, changed, memory: withFeedback(memory, TASK.key, fault), facts };
    }
    if (fault !== null) {
      const next = withFeedback(memory, TASK.key, `The runner could not read the plan:\n\n${fault}`);
      const summary = `The plan is not readable: ${fault}`;
      return { verdict: 'rejected', summary, changed, memory: next, facts: { ...facts, attempt: true } };
    }
    const passes = memory.passes + 1;
    // A call that broke off has not found the plan right.
    const stable = !mishap && outline(written) === outline(accepted(memory));
    const finished = stable || passes >= MOST_PASSES;
    return {
      verdict: finished ? 'done' : 'progress',
      summary: `The plan has ${plural(written.tasks.length, 'task')}${stable ? ' and is stable' : ''}.`,
      changed: true,
      memory: { ...withFeedback(memory, TASK.key, null), tasks: { text, keys: {} }, passes, finished },
      facts: { ...facts, verified: true },
    };
  },

  close({ run, site, memory }) {
    if (memory.passes > 0) notePlanned(run.record.dir, run.settings());
    const { text, fault } = onDisk(site.dir, memory);
    if (!fault || memory.tasks.text === null || text === memory.tasks.text) return memory;
    writePrivate(run.path('unreadable-plan'), text ?? '');
    writeTasks(site.dir, memory.taskFile, memory.tasks);
    const note = `The last pass left ${memory.taskFile} unreadable, so the version before it is back.`;
    return withWarnings(memory, [`${note} The other is ${run.path('unreadable-plan')}.`]);
  },
};
