// The plan loop: only the plan may change, it must read as tasks, and nothing is committed.
import { posix } from 'node:path';
import { writePrivate } from '../../host/files.js';
import { messageOf, RalphError } from '../../loop/errors.js';
import { plural } from '../../loop/format.js';
import { isPackedFolder, splitSetting } from '../../tasks/bundle.js';
import { survey } from '../../tasks/select.js';
import type { Plan } from '../../tasks/types.js';
import { describeFailure, lastWords, wasInterrupted } from '../agent/call-ending.js';
import { needsHumanReason } from '../agent/claims.js';
import { bullets, fenced, specsPointer } from '../agent/prompt-text.js';
import { findApp } from '../plan/guide.js';
import { notePlanned, specsChangedSincePlan } from '../plan/planned.js';
import { listSpecs } from '../plan/project-files.js';
import { DEFAULT_TASK_FILE, readTaskText, taskFileOf, writeTaskText } from '../plan/task-source.js';
import { planOf } from '../plan/tracking.js';
import { BLANK_STATE, withFeedback, withWarnings, type PhaseState } from '../store/phase-state.js';
import { withPlannedGuide } from './planned-guide.js';
import { readInterview } from './specs/interview-file.js';
import { questionsAndAnswers } from './specs/transcript.js';
import { byReply, EMPTY_QUEUE, type Conclusion, type Judge, type PhaseRules, type Reply } from './types.js';

const TASK = { key: 'plan', title: 'Write the plan' };
/** A model can reword a plan for ever. */
const MOST_PASSES = 5;
const MOST_SPECS = 200;
const PLAN_CHARS = 20_000;
const ANSWERS_CHARS = 12_000;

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

const onDisk = (dir: string, { taskFile }: PhaseState): Reading =>
  readPlan(taskFile, () => readTaskText(dir, taskFile));
const accepted = ({ taskFile, tasks }: PhaseState): Plan | null => readPlan(taskFile, () => tasks.text).plan;
const outline = (plan: Plan | null): string =>
  JSON.stringify(plan?.tasks.map(({ title, done, dependsOn }) => [title, done, dependsOn]));

function concludePass(finished: Reply): Conclusion {
  const { run, location, state, called, call, notes } = finished;
  const { text, plan: written, fault } = onDisk(location.dir, state);
  const changed = text !== called.planBefore;
  const failure = describeFailure(call);
  if (wasInterrupted(finished)) return { verdict: 'interrupted', summary: failure ?? '', changed, state, notes };
  // A job's planner may ask at any pass. Any other has its plan read by a person, unless it wrote none.
  const needsHuman = !changed && (run.isStartedByJob || text === null) && needsHumanReason(call.finalText);
  if (needsHuman)
    return { verdict: 'no-change', summary: 'The planner has a question.', changed, state, notes, needsHuman };
  if (!changed && (failure || text === null)) {
    const summary = failure ?? `No plan was written. ${lastWords(call)}`;
    return { verdict: 'no-change', summary, changed, state: withFeedback(state, TASK.key, fault), notes };
  }
  if (fault !== null) {
    const next = withFeedback(state, TASK.key, `The runner could not read the plan:\n\n${fault}`);
    const summary = `The plan is not readable: ${fault}`;
    return { verdict: 'rejected', summary, changed, state: next, notes, attempt: true };
  }
  const passes = state.passes + 1;
  // A call that broke off has not found the plan right.
  const stable = !failure && outline(written) === outline(accepted(state));
  const isFinal = stable || passes >= MOST_PASSES;
  return {
    verdict: isFinal ? 'done' : 'progress',
    summary: `The plan has ${plural(written.tasks.length, 'task')}${stable ? ' and is stable' : ''}.`,
    changed: true,
    state: { ...withFeedback(state, TASK.key, null), tasks: { text, keys: {} }, passes, finished: isFinal },
    notes,
    verified: true,
  };
}

const judge: Judge = {
  brief({ run, location, state }) {
    const settings = run.settings();
    const specs = listSpecs(location.dir, settings).map((name) => posix.join(settings['specs-dir'], name));
    const listed = specs.length > 0 && `That folder holds:\n\n${bullets(specs.slice(0, MOST_SPECS))}`;
    const { text } = onDisk(location.dir, state);
    const isShown = text !== null && text.length <= PLAN_CHARS && !isPackedFolder(text);
    const planSoFar =
      text === null
        ? 'It does not exist yet.'
        : isShown
          ? `It holds:\n\n${fenced(splitSetting(text).text.trim())}`
          : 'It exists: read it first.';
    const app = findApp([location.dir], settings);
    const answers = questionsAndAnswers(readInterview(location.dir)).slice(-ANSWERS_CHARS);
    return {
      task: { id: TASK.key, title: TASK.title },
      permission: null,
      mayDo: `You may read anything, and change ${state.taskFile} alone${app ? '' : ', apart from an App section in AGENTS.md'}. Install nothing, and make no commit.`,
      sections: [
        ['The plan file', `${state.taskFile}. ${planSoFar}`],
        [
          'The app',
          app &&
            `The runner knows how to start it, so add no App section: \`${app.command}\`. It serves HTTP on the port in PORT.`,
        ],
        ['Scope', run.record.scope],
        ['Specs', [specsPointer(location.dir, settings), listed].filter(Boolean).join(' ')],
        [
          'What the person said in the interview',
          answers && `Where a spec differs from this, the spec is the later word.\n\n${fenced(answers)}`,
        ],
        ['Why the last pass was not accepted', state.feedback[TASK.key]],
      ],
    };
  },

  ...byReply(concludePass),
};

export const plan: PhaseRules = {
  keepsWork: false,

  read(run, location) {
    const taskFile = taskFileOf(run, location.userBranch, location.dir) ?? DEFAULT_TASK_FILE;
    const state = { ...BLANK_STATE, taskFile, tasks: { text: readTaskText(location.dir, taskFile), keys: {} } };
    // The start saw no plan in the checkout, but an earlier run may have left one on this branch.
    const isCurrent =
      location.userRoot !== null && !run.record.scope && !specsChangedSincePlan(run.record.dir, run.settings());
    return { ...state, finished: isCurrent && accepted(state) !== null };
  },

  refresh: withPlannedGuide,

  queue({ state }) {
    const current = accepted(state);
    const { total, done, open, blocked } = current ? survey(current) : EMPTY_QUEUE.tasks;
    const aside = state.setAside[TASK.key];
    return {
      ...EMPTY_QUEUE,
      tasks: { total, done, open, blocked },
      ready: state.finished || aside ? [] : [TASK],
      held: aside ? [`${TASK.title} (${aside.why})`] : [],
      achieved: `${state.taskFile} is written, with ${plural(open, 'open task')}.`,
      goodEnough: state.passes > 0,
    };
  },

  judgeOf: () => judge,

  close({ run, location, state }) {
    if (state.passes > 0) notePlanned(run.record.dir, run.settings());
    const { text, fault } = onDisk(location.dir, state);
    if (!fault || state.tasks.text === null || text === state.tasks.text) return state;
    writePrivate(run.path('unreadable-plan'), text ?? '');
    writeTaskText(location.dir, state.taskFile, state.tasks.text);
    const note = `The last pass left ${state.taskFile} unreadable, so the version before it is back.`;
    return withWarnings(state, [`${note} The other is ${run.path('unreadable-plan')}.`]);
  },
};
