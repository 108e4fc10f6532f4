// The third step: a fresh agent compares finished work with its task.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { pathsOf } from '../../../host/git/trees.js';
import { once } from '../../../host/records.js';
import type { Candidate, Verified } from '../../../loop/facts.js';
import { listSome } from '../../../loop/format.js';
import { describeFailure } from '../../agent/call-ending.js';
import { callAgent } from '../../agent/call.js';
import { reviewVerdict } from '../../agent/claims.js';
import type { TaskWork } from '../../landing/plan-files.js';
import { isFinished } from '../../landing/task-change.js';
import { limitsOf } from '../../store/budget.js';
import { candidateRecordOf, isOver } from '../../store/call-record.js';
import { callDirOf, callSpecSchema, type CallResult } from '../../store/calls.js';
import { BEFORE_FILE, type Iteration } from '../../store/iteration.js';
import { contextOf, type PhaseContext } from '../../store/phase-state.js';
import { snapshotSchema } from '../../store/work.js';
import { supplyFor } from '../../verify/check-commit.js';
import { inCheckWorktree } from '../../verify/check-worktrees.js';
import { interruptedBy, readVerdict, REVIEWED_VERDICT_FILE } from '../../verify/verdicts.js';
import { asReviewed, hasPassed, verdictSchema, type Verdict } from '../../verify/verify.js';
import { takeSnapshot } from '../../workspace/snapshot.js';
import { undoChanges } from '../../workspace/undo-changes.js';
import { workDirAt, workDirOf, type WorkDir } from '../../workspace/work-dir.js';
import { interruptionOf, reviewingAgent, untrackedFilesOf, waitForQuota } from '../second-agent.js';
import { NOT_VERIFIED, summariseVerdict } from '../verified.js';
import { reviewSpec } from './review-spec.js';

/** The reviewer gets a worktree that holds the commit, so whatever it changes there is gone afterwards. */
async function callReviewer(
  context: PhaseContext,
  work: TaskWork,
  verdict: Verdict,
): Promise<{ call: CallResult; notes: string[] }> {
  const { iteration, candidate } = work;
  const dir = callDirOf(iteration.dir, 'review');
  async function callIn(folder: WorkDir): Promise<CallResult> {
    const { spec } = await once(join(dir, BEFORE_FILE), z.object({ spec: callSpecSchema }), async () => ({
      spec: await reviewSpec(context, work, verdict, folder),
    }));
    return callAgent(context, folder, iteration.assignment, dir, spec);
  }
  const commit = verdict.checked?.commit;
  if (!commit) {
    const folder = workDirOf(context);
    const before = await once(join(dir, 'files.json'), snapshotSchema, () => takeSnapshot(folder));
    const call = await callIn(folder);
    return { call, notes: await undoChanges(folder, before, { dir, name: `review-${iteration.name}` }) };
  }
  const supply = await supplyFor(context, candidate);
  const extra = await untrackedFilesOf(workDirAt(context, supply.dependencies.root), candidate);
  const job = { logDir: join(dir, 'worktree'), commit, purpose: 'review' as const, supply, extra };
  const { result, written } = await inCheckWorktree(context, job, (worktree) => callIn(worktree.folder));
  const note = `The reviewer changed ${listSome(pathsOf(written))}, which it may not do. None of that is kept.`;
  return { call: result, notes: written.length > 0 ? [note] : [] };
}

async function review(context: PhaseContext, work: TaskWork, verdict: Verdict): Promise<Verdict> {
  const { run } = context;
  const waiting = waitForQuota(run, reviewingAgent(run, 'review'), callDirOf(work.iteration.dir, 'review'), 'review');
  if (waiting) return { ...verdict, interruption: waiting };
  const { call, notes: own } = await callReviewer(context, work, verdict);
  const notes = [...verdict.notes, ...own];
  const findings = reviewVerdict(call.finalText);
  const interruption = findings === null && interruptionOf(run, call, 'review');
  if (interruption) return { ...verdict, notes, interruption };
  if (findings === null)
    return {
      ...verdict,
      notes: [...notes, `Not reviewed. ${describeFailure(call) ?? 'The reviewer gave no verdict.'}`],
    };
  if (findings === '') return { ...asReviewed(verdict), notes };
  const feedback = `The checks passed, but a review found this:\n\n${findings}`;
  return {
    ...verdict,
    notes,
    findings,
    objection: { summary: `The review found: ${findings}`, feedback, cause: 'review' },
  };
}

export async function reviewStep(iteration: Iteration, candidate: Candidate | null): Promise<Verified> {
  if (!candidate || isOver(iteration)) return NOT_VERIFIED;
  const context = contextOf(iteration.run);
  const verdict = readVerdict(iteration);
  const work = { iteration, candidate: candidateRecordOf(iteration, candidate), omitsOwnLine: verdict.omitsOwnLine };
  const { isReviewed, isAccepted } = work.candidate;
  const isDue =
    limitsOf(context.run).review &&
    hasPassed(verdict) &&
    isFinished(work, verdict.checked) &&
    !isReviewed &&
    !isAccepted;
  if (!isDue) return summariseVerdict(context, work, verdict);
  const reviewed = await once(iteration.path(REVIEWED_VERDICT_FILE), verdictSchema, () =>
    review(context, work, verdict).catch((error: unknown) => interruptedBy(context, verdict, error)),
  );
  return summariseVerdict(context, work, reviewed);
}
