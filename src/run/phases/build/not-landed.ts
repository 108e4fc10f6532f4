// Work that does not land now. It becomes its task's saved candidate, from which the task goes on.
import { resolve } from 'node:path';
import { statEntry } from '../../../host/entries.js';
import { describeFailure, lastWords, wasInterrupted } from '../../agent/call-ending.js';
import { diffOf } from '../../agent/work-diff.js';
import { keepTree } from '../../git/refs.js';
import { MESSAGE_CAUSE } from '../../landing/hooks.js';
import { acceptedSummary, type TaskWork } from '../../landing/plan-files.js';
import { addEntry } from '../../plan/progress.js';
import { FREE_KEY } from '../../plan/built-in-tasks.js';
import { hasCode, NO_PLAN_EDIT, type CandidateRecord } from '../../store/candidates.js';
import { ASSIGNMENT_FILE } from '../../store/iterations.js';
import { attemptsAt, STRICT_CAUSE, withAttempts, withFeedback } from '../../store/phase-state.js';
import {
  findSavedCandidate,
  needsNoCall,
  setSavedCandidate,
  type SavedCandidate,
} from '../../store/saved-candidates.js';
import { updateScenarios } from '../../store/scenarios.js';
import type { Objection } from '../../verify/objection.js';
import { SCENARIO_CAUSE } from '../../verify/scenarios/index.js';
import { doubtAbout, type Verdict } from '../../verify/verify.js';
import { leaveWork, readOwnership } from '../../workspace/ownership.js';
import { PUBLISHED_NOTE, revertPublished } from '../../workspace/published.js';
import { currentSurprise } from '../../workspace/surprise.js';
import { describeSaved, unstage } from '../../workspace/take-out.js';
import { hasGit, workDirOf } from '../../workspace/work-dir.js';
import type { Conclusion, Judged } from '../types.js';
import { EQUAL_FAILURES } from './starting-point.js';

const CUT_SHORT_FEEDBACK = 'The last call was cut short before its work could be judged.';
const OLD_DIFF_CHARS = 20_000;

interface Saving {
  state: SavedCandidate['state'];
  /** The start of the ref's name, and of its commit's subject. */
  name: string;
  subject: string;
}

/** Returns the ref, if the work changes any code. */
async function save(
  judged: Judged,
  { iteration, candidate }: TaskWork,
  verdict: Verdict,
  { state, name, subject }: Saving,
): Promise<string | null> {
  const { run } = judged;
  const { key, title } = iteration.assignment.task;
  const { commit, origin, planEdit, task } = candidate;
  const workDir = workDirOf(judged);
  const label = { name, subject: `${subject}: ${title}`, title };
  const ref =
    hasGit(workDir) && commit && hasCode(candidate) ? await keepTree(workDir, `${commit}^{tree}`, origin, label) : null;
  const record: CandidateRecord = {
    ...candidate,
    // A mere tick needs no copy of the plan.
    planEdit:
      task && planEdit.left === planEdit.unticked
        ? { ...NO_PLAN_EDIT, ticked: planEdit.ticked, movedTo: planEdit.movedTo }
        : planEdit,
    isReviewed: candidate.isReviewed || verdict.isReviewed,
    isAccepted: candidate.isAccepted && state === 'finished',
  };
  // A decision that a person made during the call still counts.
  const savedAtMs = statEntry(iteration.path(ASSIGNMENT_FILE))?.mtimeMs ?? Date.now();
  const saved = {
    task: { id: task?.hasOwnId ? task.id : null, title },
    run: run.ref.run,
    key,
    savedAtMs,
    state,
    ref,
    record,
  };
  const earlier = findSavedCandidate(run.ref.loop, key);
  // A call that left nothing does not replace earlier work, which a person may still ask for.
  const isEmpty = !ref && !needsNoCall(saved);
  setSavedCandidate(run.ref.loop, key, isEmpty && earlier?.ref ? { ...earlier, savedAtMs, state: 'set-aside' } : saved);
  return ref;
}

/** Nothing unchecked stays on the branch, unless a person is busy there. Returns notes. */
async function revertIfPublished(judged: Judged, { iteration, candidate }: TaskWork): Promise<string[]> {
  const workDir = workDirOf(judged);
  if (candidate.published.length === 0 || !hasGit(workDir) || (await currentSurprise(workDir))) return [];
  const frozen = await revertPublished(workDir, candidate, readOwnership(workDir).unlanded);
  await unstage(workDir, frozen.work);
  leaveWork(workDir, frozen, iteration.assignment.task);
  return [PUBLISHED_NOTE];
}

/** A lane's notes reach the next prompt, although its work has not landed. */
function passOnNotes({ location, state }: Judged, work: TaskWork): TaskWork {
  if (state.progressFile) addEntry(resolve(location.dir, state.progressFile), work.candidate.progressNotes);
  return { ...work, candidate: { ...work.candidate, progressNotes: '' } };
}

const notesOf = ({ called }: Judged, { candidate }: TaskWork, { notes }: Verdict): string[] => [
  ...candidate.flags,
  ...called.notes,
  ...notes,
];

const markedByAgent = ({ called }: Judged): string | null => called.hold && `the agent marked it as ${called.hold}`;

export async function afterInterruption(judged: Judged, work: TaskWork, verdict: Verdict): Promise<Conclusion> {
  const { run, iteration, state, called } = judged;
  const { call } = called;
  const { key } = iteration.assignment.task;
  const { changed, claimed, paths } = work.candidate;
  const { summary = null, ending = null, trouble = null } = verdict.interruption ?? {};
  const reverted = ending ? [] : await revertIfPublished(judged, work);
  const isWhole = !call || (call.cut !== 'stop' && (claimed || (changed && !wasInterrupted({ run, call }))));
  const saving: Saving = isWhole
    ? { state: 'finished', name: `unlanded-${iteration.name}`, subject: 'Not landed yet' }
    : { state: 'unfinished', name: `unfinished-${key}`, subject: 'Unfinished work' };
  const ref = await save(judged, work, verdict, saving);
  const where = ref ? ` Its work ${describeSaved({ ref, paths })}` : '';
  const kept = isWhole ? ` The next start lands this task's work with no new call.${where}` : '';
  return {
    verdict: 'interrupted',
    summary: summary ?? (call && describeFailure(call)) ?? 'Stopped before the work was checked.',
    state: withFeedback(state, key, state.feedback[key] ?? CUT_SHORT_FEEDBACK),
    ending: ending && { ...ending, reason: ending.reason + kept },
    changed,
    ref,
    notes: [...called.notes, ...verdict.notes, ...reverted],
    reviewTrouble: trouble,
  };
}

export async function afterRejection(
  judged: Judged,
  work: TaskWork,
  verdict: Verdict,
  objection: Objection,
): Promise<Conclusion> {
  const { iteration, state } = judged;
  const { summary, feedback, cause, needsPerson = false, isLostRace = false } = objection;
  const { key } = iteration.assignment.task;
  const { changed, expectationChange, isAccepted } = work.candidate;
  const { findings } = verdict;
  const reverted = await revertIfPublished(judged, work);
  const saving = { name: `rejected-${iteration.name}`, subject: 'Rejected' };
  const ref = needsPerson
    ? await save(judged, work, verdict, { ...saving, state: cause === STRICT_CAUSE ? 'held' : 'finished' })
    : await save(judged, passOnNotes(judged, work), verdict, { ...saving, state: 'unfinished' });

  // It happens once, and the tester may be wrong, so it costs the task no attempt.
  const isByTester = cause === SCENARIO_CAUSE;
  if (isByTester) updateScenarios(judged.run.ref.loop, work.candidate.task, { wasSentBack: true });

  const earlier = attemptsAt(state, key);
  const isAboutCode = findings === null && cause !== MESSAGE_CAUSE && !needsPerson && !isLostRace;
  // The count starts again once the work has been taken out.
  const repeats = isAboutCode ? (earlier.failure === cause ? (earlier.repeats % EQUAL_FAILURES) + 1 : 1) : 0;
  const afresh =
    repeats >= EQUAL_FAILURES && ref
      ? `\n\nTwo attempts failed in this same way, so their work has been taken out, and you start afresh. It was this, should any of it help:\n\n${await diffOf(workDirOf(judged), work.candidate, OLD_DIFF_CHARS)}`
      : '';
  const attempts = { failure: cause, repeats, expectationChange, findings: findings ?? earlier.findings };
  const notAsItIs = isAccepted ? `The work that you accepted cannot land as it is. ${summary}` : null;
  return {
    verdict: 'rejected',
    summary,
    changed,
    ref,
    attempt: !isLostRace && !isByTester,
    byReview: findings !== null,
    state: withAttempts(withFeedback(state, key, feedback + afresh), key, attempts),
    notes: [...notesOf(judged, work, verdict), ...reverted],
    needsHuman: needsPerson ? summary : (notAsItIs ?? markedByAgent(judged)),
  };
}

/** It is nobody's fault, so it costs no attempt. */
export async function afterChangeOfTask(
  judged: Judged,
  work: TaskWork,
  verdict: Verdict,
  { summary, feedback }: Objection,
): Promise<Conclusion> {
  const { iteration, state } = judged;
  const reverted = await revertIfPublished(judged, work);
  const saving: Saving = {
    state: 'unfinished',
    name: `unfinished-${iteration.assignment.task.key}`,
    subject: 'Unfinished work',
  };
  const ref = await save(judged, passOnNotes(judged, work), verdict, saving);
  const told = ref ? `${summary} It ${describeSaved({ ref, paths: work.candidate.paths })}` : summary;
  return {
    verdict: 'rejected',
    summary,
    changed: true,
    ref,
    state: withFeedback(state, iteration.assignment.task.key, feedback),
    notes: [told, ...notesOf(judged, work, verdict), ...reverted],
  };
}

/** Nothing changed, or a lane's task is not finished yet. */
export async function afterWaiting(judged: Judged, work: TaskWork, verdict: Verdict): Promise<Conclusion> {
  const { iteration, state, called } = judged;
  const { key } = iteration.assignment.task;
  const { changed, expectationChange } = work.candidate;
  await save(judged, passOnNotes(judged, work), verdict, {
    state: 'unfinished',
    name: `unfinished-${key}`,
    subject: 'Unfinished work',
  });
  const unfinished =
    'Your work passed the checks, but the task is not marked as done. If it is finished, mark it and change nothing else.';
  const idle = called.call && (describeFailure(called.call) ?? `Nothing changed. ${lastWords(called.call)}`.trim());
  return {
    verdict: changed ? 'progress' : 'no-change',
    summary: changed
      ? acceptedSummary(false, doubtAbout(work.candidate, verdict.checked))
      : (idle ?? 'Nothing changed.'),
    state: changed ? withAttempts(withFeedback(state, key, unfinished), key, { expectationChange, repeats: 0 }) : state,
    changed,
    notes: notesOf(judged, work, verdict),
    attempt: key !== FREE_KEY,
    needsHuman: markedByAgent(judged),
  };
}
