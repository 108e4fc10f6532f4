import { acceptedSummary, type TaskWork } from '../../landing/plan-files.js';
import type { Landed } from '../../landing/queue.js';
import { evidenceOf, isFinished } from '../../landing/task-change.js';
import { askedBy } from '../../plan/judge-edit.js';
import { FREE_KEY, REPAIR } from '../../plan/built-in-tasks.js';
import { marked, tasksByKey, tasksOf, track } from '../../plan/tracking.js';
import { hasCode, type CandidateRecord } from '../../store/candidates.js';
import { withAttempts, withFeedback, withWarnings, type PhaseState } from '../../store/phase-state.js';
import { setSavedCandidate } from '../../store/saved-candidates.js';
import { updateScenarios } from '../../store/scenarios.js';
import { describeBrowserTrouble } from '../../verify/app/index.js';
import { checksFor, withResults } from '../../verify/baseline.js';
import { doubtAbout, type Verdict } from '../../verify/verify.js';
import { installAdviceFor } from '../../workspace/lock-files.js';
import { mainOf, usersFolderOf } from '../../workspace/work-dir.js';
import type { Conclusion, Judged } from '../types.js';
import { SUBJECTS_KEPT } from './open.js';

const FORGOT_TO_TICK =
  'Your work passed the checks and is committed, but the task is not marked as done. If it is finished, mark it and ' +
  'change nothing else. If it is not, go on with it.';

/** A dependency that an agent added in a worktree is installed there alone. */
function installAdvice(judged: Judged, { paths, dependencies }: CandidateRecord): string[] {
  return judged.location.repo && dependencies?.root !== usersFolderOf(judged).root ? installAdviceFor(paths) : [];
}

/** What the agent added to other tasks, some of which may be at work in other lanes. */
function annotationsBy({ state, iteration }: Judged, { planEdit }: CandidateRecord): PhaseState['annotated'] {
  if (planEdit.left === planEdit.unticked) return {};
  const before = track(state.taskFile, state.tasks, planEdit.left, iteration.name);
  const after = tasksByKey(state.taskFile, track(state.taskFile, before, planEdit.unticked, iteration.name));
  const pairs = [...tasksByKey(state.taskFile, before)].map(
    ([key, task]) => [askedBy(after.get(key) ?? task), askedBy(task)] as const,
  );
  return Object.fromEntries(pairs.filter(([now, was]) => now !== was));
}

/** The task's commits, oldest first. */
async function commitsOf(judged: Judged, { own, published }: CandidateRecord, { from, to }: Landed): Promise<string[]> {
  const range = [to ?? '', ...(from ? [`^${from}`] : [])];
  const made =
    !to || to === from
      ? []
      : own
        ? (await mainOf(judged).git.run(['rev-list', '--reverse', ...range])).split('\n')
        : [to];
  return [...published.toReversed(), ...made];
}

const isNeeded = ({ taskFile, tasks }: PhaseState, { task }: CandidateRecord): boolean =>
  task !== null && tasksOf(taskFile, tasks.text).some(({ dependsOn }) => dependsOn.includes(task.id));

export async function afterLanding(
  judged: Judged,
  work: TaskWork,
  verdict: Verdict,
  landed: Landed,
): Promise<Conclusion> {
  const { run, iteration, state, called } = judged;
  const { candidate } = work;
  const { key } = iteration.assignment.task;
  const { checked, subject, to } = landed;
  setSavedCandidate(run.ref.loop, key, null);

  const [finished, doubt] = [isFinished(work, checked), doubtAbout(candidate, checked)];
  const level = evidenceOf(judged, work, verdict, checked);
  const isClean = checked.isClean && landed.isSameTree;
  const known = withResults(state, checksFor(state, candidate), { ...checked, isClean }, to);
  const told = withFeedback(known, key, !finished && candidate.task ? FORGOT_TO_TICK : null);
  const next = withAttempts(
    told,
    key,
    finished ? null : { evidence: level, failure: null, repeats: 0, expectationChange: null },
  );
  const isIdle = candidate.planEdit.ticked && level === 'claimed' && !hasCode(candidate);
  const commits = await commitsOf(judged, candidate, landed);
  const { flags, visit, passedScenarios } = verdict;
  if (finished && run.settings().acceptance)
    updateScenarios(run.ref.loop, candidate.task, { kept: passedScenarios, commit: to, wasSentBack: false });
  return {
    verdict: finished ? 'done' : 'progress',
    summary: acceptedSummary(finished, doubt),
    changed: candidate.changed || finished,
    state: {
      ...withWarnings(next, [...installAdvice(judged, candidate), ...describeBrowserTrouble(visit)]),
      app: state.app && { ...state.app, lastVisit: visit ?? state.app.lastVisit },
      toRepair: key === REPAIR.key && finished ? null : state.toRepair,
      // The folder's plan is not read again if a person has switched branch by then.
      tasks:
        finished && state.taskFile ? marked(state.taskFile, state.tasks, [key], true, iteration.name) : state.tasks,
      commits: isNeeded(state, candidate)
        ? { ...state.commits, [key]: [...(state.commits[key] ?? []), ...commits] }
        : state.commits,
      taskFile: landed.planMovedTo ?? state.taskFile,
      planMovesTo: landed.planMovedTo ? null : (candidate.planEdit.movedTo ?? state.planMovesTo),
      planMovedFrom: landed.planMovedTo ? state.taskFile : state.planMovedFrom,
      annotated: { ...state.annotated, ...annotationsBy(judged, candidate) },
      finished: state.finished || (key === FREE_KEY && finished),
      subjects: [...(subject ? [subject] : []), ...state.subjects].slice(0, SUBJECTS_KEPT),
      evidence: finished ? { ...state.evidence, [level]: state.evidence[level] + 1 } : state.evidence,
      flags: state.flags + flags.length,
    },
    notes: [
      ...flags,
      ...called.notes,
      ...verdict.notes,
      ...landed.notes,
      ...(isIdle ? ['It was marked as done with no other change.'] : []),
    ],
    commit: commits.length > 0 ? to : null,
    commits,
    evidence: finished ? level : undefined,
    flags,
    shown: finished ? verdict.shown : [],
    verified: doubt === null,
    attempt: !finished && key !== FREE_KEY,
  };
}
