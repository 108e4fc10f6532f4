// Before a call: is it still wanted, what does it start from, and how do things stand?
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { statEntry } from '../../../host/entries.js';
import { sizeOf } from '../../../host/files.js';
import { pathsOf } from '../../../host/git/trees.js';
import { writeRecord } from '../../../host/records.js';
import { NeedsPerson } from '../../../loop/errors.js';
import { iterationLimit, spentLimit } from '../../../loop/limits.js';
import { endingOf, STOPPED, type Ending } from '../../../loop/outcomes.js';
import { reserveOf } from '../../agent/reserve.js';
import { tipOf } from '../../git/branch-and-index.js';
import { savedWorkOn } from '../../git/move-work.js';
import { inRunsTurn } from '../../landing/turn.js';
import { AFRESH, startingPointOf, type Resumed, type StartingPoint } from '../../phases/build/starting-point.js';
import { PHASE_RULES } from '../../phases/registry.js';
import { stopFileEnding } from '../../plan/stop-file.js';
import { readTaskText } from '../../plan/task-source.js';
import { hasPool } from '../../pool/pool.js';
import { isPastDeadline, iterationsUsed, limitsOf, totalsOf } from '../../store/budget.js';
import { candidateRecordSchema, type CandidateRecord } from '../../store/candidates.js';
import { pendingGuidance } from '../../store/control-requests.js';
import { isHalted } from '../../store/halt.js';
import { beforeSchema, type Iteration, type PreCallSnapshot, type Skip } from '../../store/iteration.js';
import { ASSIGNMENT_FILE } from '../../store/iterations.js';
import { contextOf, withWarnings, writePhaseState, type PhaseContext } from '../../store/phase-state.js';
import { inTurn } from '../../store/turns.js';
import { claimCheckout } from '../../workspace/claim.js';
import { readCheckoutFiles } from '../../workspace/outside-writes.js';
import { NOTHING_OWNED, readOwnership } from '../../workspace/ownership.js';
import { takeSnapshot } from '../../workspace/snapshot.js';
import { currentSurprise } from '../../workspace/surprise.js';
import { codeChanges } from '../../workspace/take-out.js';
import { hasGit, usersFolderOf, workDirOf } from '../../workspace/work-dir.js';
import { takeOutOtherWork, workplaceOf } from '../../workspace/workplace.js';
import { inputsOf, refreshed } from '../loop-inputs.js';
import { agentFor, callSpecFor } from './call-spec.js';

export const readySchema = z.union([beforeSchema, z.object({ saved: candidateRecordSchema })]);
/** With `saved`, the task's saved candidate is finished, and takes the place of a call. */
type Ready = z.infer<typeof readySchema>;

/** The worker holds the limits by itself, whatever a workflow asks of it. */
export function endingNow({ run, location }: PhaseContext, needs: Needs = 'call'): Ending | null {
  if (isHalted(run)) return STOPPED;
  const limits = limitsOf(run);
  const spent = needs === 'nothing' && !isPastDeadline(run) ? null : spentLimit(limits, totalsOf(run), Date.now());
  const reason = spent ?? (needs === 'call' ? iterationLimit(limits, iterationsUsed(run)) : null);
  return stopFileEnding(run, location.dir) ?? (reason ? { outcome: 'limit', reason } : null);
}

/** Finished work takes no iteration, and accepted work not even a review. */
type Needs = 'call' | 'review' | 'nothing';

async function whyNot(context: PhaseContext, { assignment: { task } }: Iteration, needs: Needs): Promise<Skip | null> {
  const surprise = await currentSurprise(workDirOf(context));
  const ending = endingNow(context, needs) ?? (surprise ? endingOf(new NeedsPerson(surprise)) : null);
  if (ending) return { why: ending.reason, ending };
  const { ready, approval } = inputsOf(context).board;
  if (approval) return { why: 'It waits for approval.', ending: null };
  const isReady = ready.some(({ key, title }) => key === task.key && title === task.title);
  return isReady ? null : { why: 'The task is no longer ready.', ending: null };
}

export const makesCandidates = ({ run, assignment }: Iteration): boolean =>
  PHASE_RULES[run.phase].judgeOf(assignment.task.key).makesCandidates;

async function snapshotFor(
  context: PhaseContext,
  iteration: Iteration,
  agentsSinceMs?: number,
): Promise<PreCallSnapshot> {
  const { run, state } = context;
  const { keepsWork } = PHASE_RULES[run.phase];
  const workDir = workplaceOf(context, iteration.assignment.lane).workDir();
  const ownership = keepsWork ? readOwnership(workDir) : NOTHING_OWNED;
  const label = iteration.label('call');
  const guidance = pendingGuidance(run.ref);
  const spec = await callSpecFor(
    context,
    iteration.assignment,
    { workDir, waiting: ownership.unlanded },
    guidance.map(({ text }) => text),
  );
  const [base, checkoutFiles] = await Promise.all([
    takeSnapshot(workDir, { ownership, label, agentsSinceMs }),
    readCheckoutFiles(context, workDir),
  ]);
  // Only this call, and the work that waits, can need a copy of one of the user's files.
  if (iteration.assignment.lane === null)
    workDir.copies.prune([
      ...base.users,
      ...readOwnership(workDir).unlanded.shared,
      ...readOwnership(usersFolderOf(context)).unlanded.shared,
    ]);
  return {
    base,
    checkoutFiles,
    tasks: keepsWork ? state.tasks : { text: readTaskText(workDir.dir, state.taskFile), keys: {} },
    progressBytes: state.progressFile ? sizeOf(resolve(workDir.dir, state.progressFile)) : 0,
    spec: { ...spec, variables: { ...spec.variables, GIT_REFLOG_ACTION: label } },
    guidance: guidance.map(({ id }) => id),
  };
}

/** The saved candidate on the branch as it stands now. Null where that needs an agent after all. */
async function onTip(context: PhaseContext, { ref, record }: Resumed): Promise<CandidateRecord | null> {
  const workDir = workDirOf(context);
  if (!hasGit(workDir)) return record;
  const tip = await tipOf(workDir);
  const moved = ref ? await savedWorkOn(workDir.git, tip, ref) : { base: tip, commit: tip, conflicts: [] };
  if (!moved?.commit) return null;
  // Accepted work gets no call. The queue finds the same conflict, and names it.
  const stays =
    moved.conflicts.length > 0 && ref && (await savedWorkOn(workDir.git, await workDir.git.resolve(`${ref}^`), ref));
  if (stays && !record.isAccepted) return null;
  const { base, commit } = stays || moved;
  const own = record.own?.base === base && (await workDir.git.resolve(record.own.tip)) ? record.own : null;
  const paths = pathsOf(await codeChanges(workDir, base, commit));
  return { ...record, base, origin: base, commit, own, paths, published: [], dependencies: null, changed: true };
}

async function readyFolder(
  context: PhaseContext,
  iteration: Iteration,
  way: StartingPoint,
  notes: string[],
): Promise<Ready> {
  const { task, lane } = iteration.assignment;
  const workplace = workplaceOf(context, lane);
  if (!makesCandidates(iteration)) return snapshotFor(context, iteration);
  const start = { task, ref: way.kind === 'afresh' ? null : way.ref, isAfresh: way.kind === 'afresh' && way.isStuck };
  const saved = way.kind === 'land' ? await onTip(context, way) : null;
  if (way.kind === 'land' && way.record.isAccepted && !saved) {
    const why = `The work that you accepted is gone: ${way.ref} no longer exists.`;
    return { why, ending: { outcome: 'needs-human', reason: `${why} Retry the task.` } };
  }
  // Checks in place need the work in the folder. Otherwise its landing brings it there.
  if (!saved || context.state.checksInPlace) notes.push(...(await workplace.begin(start)));
  else if (workplace.isInPlace) notes.push(...(await takeOutOtherWork(workplace.workDir(), task.key)));
  return saved ? { saved } : snapshotFor(context, iteration);
}

export async function getReady(iteration: Iteration): Promise<Ready> {
  const { run, assignment } = iteration;
  const { task, lane } = assignment;
  writeRecord(iteration.path(ASSIGNMENT_FILE), assignment);
  // The call was made and its snapshot is damaged. The files' times still tell the agent's work from the user's.
  const calledAtMs = statEntry(iteration.path('stdin'))?.mtimeMs;
  if (calledAtMs) return snapshotFor(contextOf(run), iteration, calledAtMs);

  const notes: string[] = [];
  async function ready(context: PhaseContext): Promise<Ready> {
    const way = makesCandidates(iteration) ? startingPointOf(context, task) : AFRESH;
    const needs = way.kind !== 'land' ? 'call' : way.record.isAccepted ? 'nothing' : 'review';
    const skip = await whyNot(context, iteration, needs);
    if (skip) return skip;
    // Each host of a pool keeps the reserve of its own login.
    const drawsOnOwnLogin = needs === 'call' && !(lane !== null && hasPool(run));
    const reserve =
      drawsOnOwnLogin && run.settings()['keep-quota'] > 0 && reserveOf(run, agentFor(context, assignment).agent);
    if (reserve) return { why: `${reserve.message}.`, ending: null, reserve };
    claimCheckout(run, context.location.claim);
    return readyFolder(context, iteration, way, notes);
  }
  // A lane must not wait for the queue, which reads the checkout's task file by itself.
  const result = await (lane === null
    ? inRunsTurn(run, async () => ready(await refreshed(contextOf(run))))
    : ready(contextOf(run)));
  if (notes.length > 0)
    await inTurn(run.ref.loop, () => writePhaseState(run.ref, withWarnings(contextOf(run).state, notes)));
  return result;
}
