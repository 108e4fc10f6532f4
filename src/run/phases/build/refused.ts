// Work that does not land now: it stays in the folder, and is saved on a ref if it was rejected or its call is kept.
import { resolve } from 'node:path';
import { describeFailure, lastWords, wasInterrupted, type FinishedCall } from '../../agent/finished-call.js';
import { leaveWork } from '../../workspace/leftover.js';
import { keepCandidate, keepCommit } from '../../workspace/refs.js';
import { describeSaved, parkLeftover, revertPublished, unstage } from '../../workspace/save.js';
import { currentSurprise } from '../../workspace/surprise.js';
import { hasGit } from '../../workspace/work-dir.js';
import { acceptedSummary } from '../../landing/bookkeeping.js';
import { MESSAGE_CAUSE } from '../../landing/refusal.js';
import { addEntry } from '../../plan/progress.js';
import { FREE_KEY } from '../../plan/stand-ins.js';
import { tasksByKey, track } from '../../plan/tracking.js';
import { setKeptCall } from '../../store/kept-calls.js';
import { attemptsAt, withAttempts, withFeedback } from '../../store/phase-state.js';
import type { Candidate } from '../../store/work.js';
import type { Objection } from '../../verify/judge.js';
import { diffOf } from '../../verify/review.js';
import type { Validation } from '../../verify/validate.js';
import type { Conclusion } from '../types.js';

const CUT_SHORT = 'The last call was cut short before its work could be judged.';
const OLD_DIFF_CHARS = 20_000;
const LIKE_FAILURES = 2;

/** Takes what is left of the work off the branch and out of the index, unless a person is busy there. */
async function leaveInFolder(
  finished: FinishedCall,
  { candidate, interruption }: Validation,
): Promise<{ candidate: Candidate; notes: string[] }> {
  const { workDir, iteration } = finished;
  const handsOff = !hasGit(workDir) || interruption?.ending || (await currentSurprise(workDir));
  const left = handsOff ? candidate : await revertPublished(workDir, candidate);
  if (!handsOff) await unstage(workDir, left);
  leaveWork(workDir, left, iteration.assignment.task);
  const note = 'The agent had published this work, so a commit reverts it. That commit is not pushed yet.';
  return { candidate: left, notes: left === candidate ? [] : [note] };
}

/** Keeps the call, so that the task's next iteration takes its work up and buys no other. */
async function keepCall(finished: FinishedCall, validation: Validation, candidate: Candidate): Promise<string | null> {
  const { run, iteration, workDir, workplace, call } = finished;
  const { task } = iteration.assignment;
  const { origin, commit, own } = candidate;
  const label = { name: `unlanded-${iteration.name}`, subject: `Not landed yet: ${task.title}`, title: task.title };
  const ref = hasGit(workDir) ? await keepCandidate(workDir, candidate, label) : null;
  // After a person's switch of branch, the folder no longer has what the agent had committed.
  const committed = hasGit(workDir) && own && own.base !== origin ? [{ from: own.base, to: own.tip }] : [];
  const ownRef =
    hasGit(workDir) && own && committed.length > 0
      ? await keepCommit(workDir, `commits-${iteration.name}`, own.tip)
      : null;
  const patches = [...committed, ...(commit ? [{ from: origin, to: commit }] : [])];
  const { plan, progressNotes } = validation;
  setKeptCall(run.ref.loop, task.title, {
    title: task.title,
    ref: ref ?? ownRef,
    patches,
    planEdit: plan.edit,
    progressNotes,
    finalText: call.finalText,
  });
  await workplace.hold(candidate, task);
  return ref ?? ownRef;
}

export async function afterInterruption(finished: FinishedCall, validation: Validation): Promise<Conclusion> {
  const { iteration, state, call } = finished;
  const { key } = iteration.assignment.task;
  const { interruption, changed, claimed } = validation;
  const { candidate, notes } = await leaveInFolder(finished, validation);
  const isWhole = call.cut !== 'stop' && (claimed || (changed && !wasInterrupted(finished)));
  const ref = isWhole ? await keepCall(finished, validation, candidate) : null;
  const where = ref ? ` Its work ${describeSaved({ ref, paths: candidate.work.paths })}` : '';
  const kept = isWhole ? ` The next start takes this task's work up with no new call.${where}` : '';
  const { ending = null, trouble = null } = interruption ?? {};
  return {
    verdict: 'interrupted',
    summary: interruption?.summary ?? describeFailure(call) ?? 'Stopped before the work was checked.',
    state: withFeedback(state, key, state.feedback[key] ?? CUT_SHORT),
    ending: ending && { ...ending, reason: ending.reason + kept },
    changed,
    ref,
    notes: [...validation.notes, ...notes],
    reviewTrouble: trouble,
  };
}

/** An agent that fails the same way twice is stuck on its own approach, so the next one starts from a clean folder. */
async function startAfresh(finished: FinishedCall, candidate: Candidate): Promise<string> {
  const { workDir, iteration } = finished;
  const diff = await diffOf(workDir, candidate, OLD_DIFF_CHARS);
  const saved = await parkLeftover(workDir, {
    name: `rejected-${iteration.name}`,
    subject: `Rejected: ${iteration.assignment.task.title}`,
  });
  return saved
    ? `\n\nTwo attempts failed in this same way, so their work has been taken out, and you start afresh. It was this, should any of it help:\n\n${diff}`
    : '';
}

/** The runner's own notes are in the next prompt, and stay out of other tasks' commits. */
function passOnNotes({ location, state }: FinishedCall, { progressNotes }: Validation): void {
  if (state.progressFile) addEntry(resolve(location.dir, state.progressFile), progressNotes);
}

function markedAsHeld({ state, iteration, before }: FinishedCall, { plan }: Validation): string | null {
  const tasks = track(state.taskFile, before.tasks, plan.edit.wanted, iteration.name);
  const hold = tasksByKey(state.taskFile, tasks).get(iteration.assignment.task.key)?.hold;
  return hold ? `the agent marked it as ${hold}` : null;
}

export async function afterRejection(
  finished: FinishedCall,
  validation: Validation,
  { summary, feedback, cause }: Objection,
): Promise<Conclusion> {
  const { run, iteration, state, workDir } = finished;
  const { key, title } = iteration.assignment.task;
  const { changed, findings, expectationChange } = validation;
  const { candidate, notes } = await leaveInFolder(finished, validation);
  const label = { name: `rejected-${iteration.name}`, subject: `Rejected: ${title}`, title };
  const ref = hasGit(workDir) ? await keepCandidate(workDir, candidate, label) : null;
  passOnNotes(finished, validation);

  const earlier = attemptsAt(state, key);
  const repeats = earlier.failure === cause ? earlier.repeats + 1 : 1;
  const isLast = earlier.count + 1 === run.settings()['max-attempts'];
  const afresh = repeats >= LIKE_FAILURES && !isLast && findings === null && cause !== MESSAGE_CAUSE;
  const told = withFeedback(state, key, feedback + (afresh ? await startAfresh(finished, candidate) : ''));
  return {
    verdict: 'rejected',
    summary,
    changed,
    ref,
    attempt: true,
    byReview: findings !== null,
    state: withAttempts(told, key, {
      failure: cause,
      repeats: afresh ? 0 : repeats,
      expectationChange,
      findings: findings ?? earlier.findings,
    }),
    notes: [...validation.plan.flags, ...validation.notes, ...notes],
    needsHuman: markedAsHeld(finished, validation),
  };
}

/** Nothing changed, or a lane's task is not finished yet. */
export async function afterWaiting(finished: FinishedCall, validation: Validation): Promise<Conclusion> {
  const { iteration, state, call } = finished;
  const { key } = iteration.assignment.task;
  const { changed } = validation;
  const { notes } = await leaveInFolder(finished, validation);
  passOnNotes(finished, validation);
  const unfinished =
    'Your work passed the checks, but the task is not marked as done. If it is finished, mark it and change nothing else.';
  return {
    verdict: changed ? 'progress' : 'no-change',
    summary: changed
      ? acceptedSummary(validation)
      : (describeFailure(call) ?? `Nothing changed. ${lastWords(call)}`.trim()),
    state: changed
      ? withAttempts(withFeedback(state, key, unfinished), key, { expectationChange: validation.expectationChange })
      : state,
    changed,
    notes: [...validation.plan.flags, ...validation.notes, ...notes],
    attempt: key !== FREE_KEY,
    needsHuman: markedAsHeld(finished, validation),
  };
}
