// Before a call: is it still wanted, and how do things stand?
import { resolve } from 'node:path';
import { statEntry } from '../../host/entries.js';
import { sizeOf } from '../../host/files.js';
import { writeRecord } from '../../host/records.js';
import { NeedsPerson } from '../../loop/errors.js';
import { iterationLimit, spentLimit } from '../../loop/limits.js';
import { endingOf, STOPPED, type Ending } from '../../loop/outcomes.js';
import { claimCheckout } from '../workspace/claim.js';
import { NO_LEFTOVER, readLeftover } from '../workspace/leftover.js';
import { takeSnapshot } from '../workspace/snapshot.js';
import { currentSurprise } from '../workspace/surprise.js';
import { workDirOf } from '../workspace/work-dir.js';
import { workplaceOf } from '../workspace/workplace.js';
import { PHASE_RULES } from '../phases/registry.js';
import { stopFileEnding } from '../plan/stop-file.js';
import { readTaskText } from '../plan/task-source.js';
import { iterationsUsed, limitsOf, totalsOf } from '../store/budget.js';
import { pendingGuidance } from '../store/control-requests.js';
import { isHalted } from '../store/halt.js';
import type { Iteration, PreCallSnapshot, Skip } from '../store/iteration.js';
import { ASSIGNMENT_FILE } from '../store/iterations.js';
import { findKeptCall } from '../store/kept-calls.js';
import { contextOf, withWarnings, writePhaseState, type PhaseContext } from '../store/phase-state.js';
import { inTurn } from '../store/turns.js';
import { callSpecFor } from './call-spec.js';
import { takeUp } from './kept-call.js';
import { restoreKeptWork } from './kept-work.js';
import { inputsOf, refreshed } from './loop-inputs.js';

/** The worker holds the limits by itself, whatever a workflow asks of it. */
export function endingNow({ run, location }: PhaseContext, needsCall = true): Ending | null {
  if (isHalted(run)) return STOPPED;
  const limits = limitsOf(run);
  const reason =
    spentLimit(limits, totalsOf(run), Date.now()) ?? (needsCall ? iterationLimit(limits, iterationsUsed(run)) : null);
  return stopFileEnding(run, location.dir) ?? (reason ? { outcome: 'limit', reason } : null);
}

async function whyNot(
  context: PhaseContext,
  { assignment: { task } }: Iteration,
  needsCall: boolean,
): Promise<Skip | null> {
  const surprise = await currentSurprise(workDirOf(context));
  const ending = endingNow(context, needsCall) ?? (surprise ? endingOf(new NeedsPerson(surprise)) : null);
  if (ending) return { why: ending.reason, ending };
  const { ready, approval } = inputsOf(context).board;
  if (approval) return { why: 'It waits for approval.', ending: null };
  const isReady = ready.some(({ key, title }) => key === task.key && title === task.title);
  return isReady ? null : { why: 'The task is no longer ready.', ending: null };
}

async function snapshotFor(
  context: PhaseContext,
  iteration: Iteration,
  agentsSinceMs?: number,
): Promise<PreCallSnapshot> {
  const { run, state } = context;
  const { keepsWork } = PHASE_RULES[run.phase];
  const workDir = workplaceOf(context, iteration.assignment.lane).workDir();
  const leftover = keepsWork ? readLeftover(workDir) : NO_LEFTOVER;
  const label = iteration.label('call');
  const guidance = pendingGuidance(run.ref);
  const spec = callSpecFor(
    context,
    iteration.assignment,
    leftover.unlanded,
    guidance.map(({ text }) => text),
  );
  return {
    base: await takeSnapshot(workDir, { leftover, label, agentsSinceMs }),
    tasks: keepsWork ? state.tasks : { text: readTaskText(workDir.dir, state.taskFile), keys: {} },
    progressBytes: state.progressFile ? sizeOf(resolve(workDir.dir, state.progressFile)) : 0,
    spec: { ...spec, variables: { ...spec.variables, GIT_REFLOG_ACTION: label } },
    guidance: guidance.map(({ id }) => id),
    kept: null,
  };
}

export async function getReady(iteration: Iteration): Promise<PreCallSnapshot | Skip> {
  const { run, assignment } = iteration;
  const { task, lane } = assignment;
  const { keepsWork } = PHASE_RULES[run.phase];
  writeRecord(iteration.path(ASSIGNMENT_FILE), assignment);
  // The call was made and its snapshot is damaged. The files' times still tell the agent's work from the user's.
  const calledAtMs = statEntry(iteration.path('stdin'))?.mtimeMs;
  if (calledAtMs) return snapshotFor(contextOf(run), iteration, calledAtMs);

  // A lane must not wait for the merge queue, which reads the checkout's task file by itself.
  const context = lane === null ? await inTurn(run.ref.loop, () => refreshed(contextOf(run))) : contextOf(run);
  const kept = keepsWork ? findKeptCall(run.ref.loop, task.title) : null;
  const skip = await whyNot(context, iteration, kept === null);
  if (skip) return skip;

  claimCheckout(run, context.location.claim);
  const workplace = workplaceOf(context, lane);
  const notes = keepsWork ? await workplace.begin(task) : [];
  if (keepsWork && !kept) notes.push(...(await restoreKeptWork(context, workplace.workDir(), task)));
  if (notes.length > 0)
    await inTurn(run.ref.loop, () => writePhaseState(run.ref, withWarnings(contextOf(run).state, notes)));
  const before = await snapshotFor(context, iteration);
  return kept ? takeUp(workplace.workDir(), before, kept, run.ref.loop) : before;
}
