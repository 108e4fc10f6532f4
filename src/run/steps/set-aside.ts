import { join } from 'node:path';
import { statEntry } from '../../host/entries.js';
import { once } from '../../host/records.js';
import type { LoopInputs, PhaseRef, TaskRef } from '../../loop/facts.js';
import { keepCommit } from '../git/refs.js';
import { inRunsTurn } from '../landing/turn.js';
import { checkoutTasks } from '../phases/build/checkout-tasks.js';
import { PHASE_RULES } from '../phases/registry.js';
import { tasksByKey } from '../plan/tracking.js';
import { fingerprintAt } from '../plan/task-fingerprint.js';
import { maybeText } from '../store/fact-schemas.js';
import { ASSIGNMENT_FILE, listIterations, type StoredIteration } from '../store/iterations.js';
import { checkName } from '../store/paths.js';
import { contextOf, withAttempts, withFeedback, writePhaseState, type PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { findSavedCandidate, needsNoCall, setSavedCandidate } from '../store/saved-candidates.js';
import { noteSetAside, type SetAsideNote } from '../store/set-aside-notes.js';
import { pathsHeldFor } from '../workspace/ownership.js';
import { takeOutWaitingWork } from '../workspace/take-out.js';
import { hasGit, workDirOf } from '../workspace/work-dir.js';
import { inputsOf } from './loop-inputs.js';

export interface GivingUp extends PhaseRef {
  task: TaskRef;
  why: string;
}

function noteOf(context: PhaseContext, { key }: TaskRef, last: StoredIteration | undefined): SetAsideNote {
  const { state } = context;
  const title = tasksByKey(state.taskFile, state.tasks).get(key)?.title;
  return {
    seq: last?.assignment.seq ?? 0,
    promptedAtMs: (last && statEntry(join(last.dir, ASSIGNMENT_FILE))?.mtimeMs) ?? Date.now(),
    wording: fingerprintAt(state, key),
    question: last?.record?.question ?? null,
    isInCheckout: checkoutTasks(context).some((task) => task.title === title),
  };
}

/** The ref that holds the task's work, which is then in no folder. */
async function saveWorkAside(context: PhaseContext, { key, title }: TaskRef, name: string): Promise<string | null> {
  const { loop } = context.run.ref;
  const workDir = workDirOf(context);
  if (!hasGit(workDir)) return null;
  const isThere = pathsHeldFor(workDir, key).length > 0;
  const takenOut = isThere ? await takeOutWaitingWork(workDir, { name, subject: `Set aside: ${title}` }) : null;
  const saved = findSavedCandidate(loop, key);
  if (!saved) return takenOut?.ref ?? null;
  const commit = saved.ref && (await workDir.git.resolve(saved.ref));
  const ref = commit && (await keepCommit(workDir, name, commit));
  setSavedCandidate(loop, key, { ...saved, ref, state: needsNoCall(saved) ? saved.state : 'set-aside' });
  return ref;
}

/** Gives up on a task: its work goes onto a ref, and the folder back to the last good commit. */
export function setAside(run: Run, { task, why }: GivingUp): Promise<LoopInputs> {
  return inRunsTurn(run, async () => {
    const context = contextOf(run);
    const name = checkName(`set-aside-${task.key}`);
    const tried = listIterations(run.ref).filter(
      ({ assignment, record }) => assignment.task.key === task.key && record?.facts.verdict !== 'skipped',
    );
    const note = noteOf(context, task, tried.at(-1));
    // An answer brings a task back, so one run may set it aside several times.
    const ref = await once(run.path(name, `ref-${note.seq}.json`), maybeText, () =>
      PHASE_RULES[run.phase].keepsWork ? saveWorkAside(context, task, name) : null,
    );
    noteSetAside(run.ref, task.key, note);
    const aside = { ...context.state.setAside, [task.key]: { title: task.title, why: run.safe(why), ref } };
    const state = writePhaseState(run.ref, {
      ...withFeedback(withAttempts(context.state, task.key, { repeats: 0 }), task.key, null),
      setAside: aside,
    });
    return inputsOf({ ...context, state });
  });
}
