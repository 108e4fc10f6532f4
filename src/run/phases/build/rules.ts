// The build loop, driven by a task file or by a free prompt.
import { RalphError } from '../../../loop/errors.js';
import { plural } from '../../../loop/format.js';
import { tipOf } from '../../git/branch-and-index.js';
import { findProgressFile } from '../../plan/project-files.js';
import { AUDIT } from '../../plan/built-in-tasks.js';
import { noTaskFileRemedy, PLAN_FIRST, readTaskText, taskFileOf } from '../../plan/task-source.js';
import { planOf, track } from '../../plan/tracking.js';
import { BLANK_STATE, withWarnings, type PhaseContext, type PhaseState } from '../../store/phase-state.js';
import { configuredChecks } from '../../verify/baseline.js';
import { wasHalted } from '../../verify/checks.js';
import { currentSurprise } from '../../workspace/surprise.js';
import { hasGit, workDirOf } from '../../workspace/work-dir.js';
import type { Confirmation, Judge, PhaseRules } from '../types.js';
import { appIn, withCurrentApp } from './app.js';
import { audit } from './audit.js';
import { checkBranch } from './baseline.js';
import { buildBrief } from './brief.js';
import { takeInUsersPlan } from './checkout-tasks.js';
import { concludeBuild } from './conclude.js';
import { checkAppAtTip } from './final-app-check.js';
import { openBuild } from './open.js';
import { buildQueue } from './task-queue.js';

const work: Judge = { makesCandidates: true, brief: buildBrief, conclude: concludeBuild };

async function checkTip(context: PhaseContext, tip: string | null): Promise<Confirmation> {
  const { run, state } = context;
  if (tip === state.checkedHead && (state.isCheckedClean || !tip)) return { state, doubt: null };
  const surprise = await currentSurprise(workDirOf(context));
  if (surprise && (tip !== state.checkedHead || state.checksInPlace))
    return { state, doubt: `The branch has commits that are not checked. ${surprise}` };
  const checked = await checkBranch(context, run.path(`confirm-${tip}`));
  return {
    state: checked.state,
    doubt: wasHalted(checked.results) ? 'The run ended before the newest commit was checked.' : null,
  };
}

export const build: PhaseRules = {
  keepsWork: true,

  read(run, location) {
    const settings = run.settings();
    const taskFile = run.phase === 'build' ? taskFileOf(run, location.userBranch, location.dir) : null;
    const text = readTaskText(location.dir, taskFile);
    if (run.phase === 'build' && (text === null || planOf(taskFile, text).reading === 'empty')) {
      if (!taskFile)
        throw new RalphError(`No task file was found in ${location.dir}. ${noTaskFileRemedy(location.dir, settings)}`);
      const problem = text === null ? `The task file ${taskFile} does not exist.` : `${taskFile} has no tasks yet.`;
      throw new RalphError(`${problem} ${PLAN_FIRST}`);
    }
    const state: PhaseState = {
      ...BLANK_STATE,
      taskFile,
      progressFile: findProgressFile(location.dir, settings, taskFile),
      tasks: track(taskFile, BLANK_STATE.tasks, text, 'task'),
      checks: configuredChecks(run, location.dir),
      app: appIn({ run, location }),
    };
    if (!run.record.approvePlan) return state;
    const { open } = buildQueue({ run, location, state }).tasks;
    return { ...state, gate: { id: 'plan', text: `Build the ${plural(open, 'open task')} in ${taskFile}.` } };
  },

  open: openBuild,

  async refresh(context) {
    const notes = await takeInUsersPlan(context);
    const { location } = context;
    const state = withCurrentApp({
      ...context,
      state: notes.length > 0 ? withWarnings(context.state, notes) : context.state,
    });
    const text = readTaskText(location.dir, state.taskFile);
    if (text === state.tasks.text) return state;
    if (text === null)
      throw new RalphError(`${state.taskFile} was deleted between two iterations. Put it back and start again.`);
    // The tag only has to differ from every earlier one.
    return { ...state, tasks: track(state.taskFile, state.tasks, text, `edit${Date.now().toString(36)}`) };
  },

  async confirm(context) {
    const workDir = workDirOf(context);
    const tip = hasGit(workDir) ? await tipOf(workDir) : null;
    const { state, doubt } = await checkTip(context, tip);
    const passes = doubt === null && state.checks.every(({ passing }) => passing);
    return passes ? checkAppAtTip({ ...context, state }, tip) : { state, doubt };
  },

  queue: buildQueue,
  judgeOf: (key) => (key === AUDIT.key ? audit : work),
};
