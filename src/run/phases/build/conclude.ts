// What becomes of an iteration's work.
import { listSome } from '../../../loop/format.js';
import { needsHumanReason } from '../../agent/claims.js';
import { gitIn } from '../../exec/command.js';
import { tipOf } from '../../git/branch-and-index.js';
import { currentPlan, type TaskWork } from '../../landing/plan-files.js';
import { land, type Change, type Landing } from '../../landing/queue.js';
import { isFinished, planLandingOf, taskChange } from '../../landing/task-change.js';
import { inQueueTurn } from '../../landing/turn.js';
import { taskName, tasksByKey } from '../../plan/tracking.js';
import { CUT_SHORT } from '../../store/call-record.js';
import { BLANK_CANDIDATE } from '../../store/candidates.js';
import { STRICT_CAUSE, withFeedback, type PhaseContext } from '../../store/phase-state.js';
import type { Checked } from '../../verify/check-commit.js';
import { HIDDEN_LABEL } from '../../verify/check-result.js';
import { objectionToConflicts, type Objection } from '../../verify/objection.js';
import { interruptedBy } from '../../verify/verdicts.js';
import { NO_VERDICT, type Verdict } from '../../verify/verify.js';
import { followInPlan } from '../../workspace/follow-landing.js';
import { mainOf, workDirOf } from '../../workspace/work-dir.js';
import type { Conclusion, Judged } from '../types.js';
import { afterLanding } from './after-landing.js';
import { takeInUsersPlan } from './checkout-tasks.js';
import { afterChangeOfTask, afterInterruption, afterRejection, afterWaiting } from './not-landed.js';
import { heldByStrict } from './strict.js';
import { asksTheSame } from './starting-point.js';

/** Work on a task that a person has deleted or changed meanwhile is not what they want landed. */
async function objectionToOldTask(
  context: PhaseContext,
  { iteration, candidate }: TaskWork,
): Promise<Objection | null> {
  const { state } = context;
  if (!candidate.task) return null;
  await takeInUsersPlan(context);
  const task = tasksByKey(state.taskFile, currentPlan(context, iteration.name)).get(iteration.assignment.task.key);
  if (task && asksTheSame(state, candidate, task)) return null;
  const summary = task
    ? 'The task was changed while it was being built, so its work goes back to the agent.'
    : `${taskName(candidate.task)} was taken out of the plan while it was being built, so its work did not land.`;
  const feedback = 'The task was changed while you worked on it. Read it again, and bring your work into line with it.';
  return { summary, feedback, cause: 'changed task' };
}

async function landWithoutGit(context: PhaseContext, work: TaskWork, checked: Checked): Promise<Landing> {
  const { run, location, state } = context;
  const objection = await objectionToOldTask(context, work);
  if (objection) return { kind: 'outdated', objection };
  const { notes, ...landing } = await planLandingOf(context, work, checked);
  const followed = await followInPlan(workDirOf(context), gitIn(run, location.dir), { ...state, ...landing });
  return {
    kind: 'landed',
    from: null,
    to: null,
    subject: null,
    checked,
    isSameTree: true,
    planMovedTo: landing.plan.movedTo,
    notes: [...notes, ...followed],
  };
}

/** `hasMoved`: the branch has commits that the work was not made on. */
function objectionTo(landing: Exclude<Landing, { kind: 'landed' | 'halted' }>, hasMoved: boolean): Objection {
  if ('paths' in landing) {
    if (landing.kind === 'conflict') return { ...objectionToConflicts(landing.paths), isLostRace: hasMoved };
    const summary = `It changes ${listSome(landing.paths)}, where you have uncommitted work. Commit or stash that, and retry.`;
    return { summary, feedback: '', cause: 'in the way', needsPerson: true };
  }
  if (landing.kind !== 'failed') return landing.objection;
  const { summary, feedback } = landing.objection;
  const told = `Your work passed alone, and is now on top of tasks that landed meanwhile. ${feedback}`;
  return { ...landing.objection, summary: `After the merge, ${summary}`, feedback: told, isLostRace: hasMoved };
}

interface Outcome {
  conclusion: Conclusion;
  checked: Checked | null;
}

async function afterPassing(judged: Judged, work: TaskWork, verdict: Verdict, checked: Checked): Promise<Outcome> {
  const change = (): Change => ({
    ...taskChange(judged, work, verdict),
    isOutdated: () => objectionToOldTask(judged, work),
  });
  let landing: Landing;
  try {
    landing = await (checked.commit
      ? land({ ...judged, isCheckedOut: true }, change())
      : landWithoutGit(judged, work, checked));
  } catch (error) {
    return { checked, conclusion: await afterInterruption(judged, work, interruptedBy(judged, verdict, error)) };
  }
  if (landing.kind === 'landed')
    return { checked: landing.checked, conclusion: await afterLanding(judged, work, verdict, landing) };
  if (landing.kind === 'halted') {
    const interruption = { ...CUT_SHORT, summary: 'Stopped before the work had landed.' };
    return { checked, conclusion: await afterInterruption(judged, work, { ...verdict, interruption }) };
  }
  if (landing.kind === 'outdated')
    return { checked, conclusion: await afterChangeOfTask(judged, work, verdict, landing.objection) };
  const hasMoved = (await tipOf(mainOf(judged))) !== work.candidate.base;
  const rejection = await afterRejection(judged, work, verdict, objectionTo(landing, hasMoved));
  const hookOutput = landing.kind === 'hook' ? landing.output : null;
  return { checked: 'checked' in landing ? landing.checked : checked, conclusion: { ...rejection, hookOutput } };
}

async function outcomeOf(judged: Judged, work: TaskWork, verdict: Verdict): Promise<Outcome> {
  const { checked, interruption, objection } = verdict;
  const ending = async (conclusion: Promise<Conclusion>): Promise<Outcome> => ({
    checked,
    conclusion: await conclusion,
  });
  if (interruption) return ending(afterInterruption(judged, work, verdict));
  if (objection) return ending(afterRejection(judged, work, verdict, objection));
  // A lane lands only finished tasks.
  const mayLand = isFinished(work, checked) || (work.candidate.changed && judged.iteration.assignment.lane === null);
  if (!checked || !mayLand) return ending(afterWaiting(judged, work, verdict));
  const held = heldByStrict(judged, work, verdict);
  if (!held) return afterPassing(judged, work, verdict, checked);
  return ending(
    afterRejection(judged, work, verdict, { summary: held, feedback: '', cause: STRICT_CAUSE, needsPerson: true }),
  );
}

/** `verdict` is null for work that there was no reason, or no time, to check. */
export async function concludeBuild(judged: Judged, found: Verdict | null): Promise<Conclusion> {
  const { run, state, iteration, called } = judged;
  const candidate = called.candidate ?? BLANK_CANDIDATE;
  const verdict = found ?? { ...NO_VERDICT, interruption: called.interruption };
  const work = { iteration, candidate, omitsOwnLine: verdict.omitsOwnLine };
  const { conclusion, checked } = await inQueueTurn(run, () => outcomeOf(judged, work, verdict));

  const { key } = iteration.assignment.task;
  const isOpen = conclusion.verdict !== 'done';
  const restored = called.planFault ? [`${state.taskFile} was restored, because ${called.planFault}.`] : [];
  const feedback = [...new Set([conclusion.state.feedback[key], ...restored])].filter(Boolean).join('\n\n');
  return {
    ...conclusion,
    state: isOpen ? withFeedback(conclusion.state, key, feedback) : conclusion.state,
    notes: [...restored, ...(conclusion.notes ?? [])],
    needsHuman: (isOpen && called.call ? needsHumanReason(called.call.finalText) : null) ?? conclusion.needsHuman,
    checks: (checked?.results ?? []).map(({ command, hidden, passed, durationMs, logDir, host, failingTests }) => {
      return { command: hidden ? HIDDEN_LABEL : command, passed, durationMs, logDir, host, failingTests };
    }),
    artifacts: verdict.artifacts,
    taskId: candidate.task?.hasOwnId ? candidate.task.id : null,
  };
}
