import { join } from 'node:path';
import { statEntry } from '../../host/entries.js';
import { once } from '../../host/records.js';
import type { LoopInputs, PhaseRef, TaskRef } from '../../loop/facts.js';
import { findLane } from '../workspace/lanes.js';
import { parkLeftover } from '../workspace/save.js';
import { workDirOf } from '../workspace/work-dir.js';
import { checkoutTasks } from '../phases/build/checkout-tasks.js';
import { PHASE_RULES } from '../phases/registry.js';
import { tasksByKey } from '../plan/tracking.js';
import { wordingAt } from '../plan/wording.js';
import { maybeText } from '../store/fact-schemas.js';
import { ASSIGNMENT_FILE, listIterations, type StoredIteration } from '../store/iterations.js';
import { checkName } from '../store/paths.js';
import { contextOf, withFeedback, writePhaseState, type PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { noteSetAside, type SetAsideNote } from '../store/set-aside-notes.js';
import { inTurn } from '../store/turns.js';
import { inputsOf } from './loop-inputs.js';

export interface GivingUp extends PhaseRef {
  task: TaskRef;
  why: string;
  lane: number | null;
}

function noteOf(context: PhaseContext, { key }: TaskRef, last: StoredIteration | undefined): SetAsideNote {
  const { state } = context;
  const title = tasksByKey(state.taskFile, state.tasks).get(key)?.title;
  return {
    seq: last?.assignment.seq ?? 0,
    promptedAtMs: (last && statEntry(join(last.dir, ASSIGNMENT_FILE))?.mtimeMs) ?? Date.now(),
    wording: wordingAt(state, key),
    question: last?.record?.question ?? null,
    isInCheckout: checkoutTasks(context).some((task) => task.title === title),
  };
}

/** Gives up on a task: its work goes onto a ref, and the folder back to the last good commit. */
export function setAside(run: Run, { task, why, lane }: GivingUp): Promise<LoopInputs> {
  return inTurn(run.ref.loop, async () => {
    const context = contextOf(run);
    const name = checkName(`set-aside-${task.key}`);
    const workDir = lane === null ? workDirOf(context) : findLane(context, lane);
    const tried = listIterations(run.ref).filter(
      ({ assignment, record }) => assignment.task.key === task.key && record?.facts.verdict !== 'skipped',
    );
    const note = noteOf(context, task, tried.at(-1));
    // An answer brings a task back, so one run may set it aside several times.
    const ref = await once(run.path(name, `ref-${note.seq}.json`), maybeText, async () => {
      const saved =
        workDir && PHASE_RULES[run.phase].keepsWork
          ? await parkLeftover(workDir, { name, subject: `Set aside: ${task.title}` })
          : null;
      return saved?.ref ?? tried.findLast(({ record }) => record?.ref)?.record?.ref ?? null;
    });
    noteSetAside(run.ref, task.key, note);
    const aside = { ...context.state.setAside, [task.key]: { title: task.title, why: run.safe(why), ref } };
    const state = writePhaseState(run.ref, { ...withFeedback(context.state, task.key, null), setAside: aside });
    return inputsOf({ ...context, state });
  });
}
