// The third step: a fresh, read-only agent compares finished work with its task.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { describePermission } from '../../../agents/permissions/index.js';
import { readText } from '../../../host/files.js';
import { pathsOf } from '../../../host/git/trees.js';
import { once } from '../../../host/records.js';
import type { Candidate, Verified } from '../../../loop/facts.js';
import { listSome } from '../../../loop/format.js';
import { describeFailure, wasInterrupted } from '../../agent/call-ending.js';
import { callVariablesOf, placeholdersOf } from '../../agent/call-variables.js';
import { callAgent } from '../../agent/call.js';
import { chooseAgent } from '../../agent/choice.js';
import { reviewVerdict } from '../../agent/claims.js';
import { promptSourceOf } from '../../agent/prompt-source.js';
import { bullets, compose, specsPointer } from '../../agent/prompt-text.js';
import { diffOf } from '../../agent/work-diff.js';
import type { TaskWork } from '../../landing/plan-files.js';
import { isFinished } from '../../landing/task-change.js';
import { describeTask } from '../../plan/tracking.js';
import { limitsOf } from '../../store/budget.js';
import { candidateRecordOf, isOver } from '../../store/call-record.js';
import { callSpecSchema, type CallResult, type CallSpec } from '../../store/calls.js';
import { BEFORE_FILE, type Iteration } from '../../store/iteration.js';
import { attemptsAt, contextOf, type PhaseContext } from '../../store/phase-state.js';
import { snapshotSchema } from '../../store/work.js';
import { checksFor } from '../../verify/baseline.js';
import { supplyFor } from '../../verify/check-commit.js';
import { inCheckWorktree } from '../../verify/check-worktrees.js';
import { interruptedBy, readVerdict, REVIEWED_VERDICT_FILE } from '../../verify/verdicts.js';
import { hasPassed, verdictSchema, type Verdict } from '../../verify/verify.js';
import { listLocalFiles } from '../../workspace/local-files.js';
import { takeSnapshot } from '../../workspace/snapshot.js';
import { undoChanges } from '../../workspace/undo-changes.js';
import { workDirAt, workDirOf, type WorkDir } from '../../workspace/work-dir.js';
import { NOT_VERIFIED, summariseVerdict } from '../verified.js';

const DIFF_CHARS = 200_000;

async function reviewSpec(context: PhaseContext, work: TaskWork, { flags }: Verdict): Promise<CallSpec> {
  const { run, location, state } = context;
  const { iteration, candidate } = work;
  const { task } = iteration.assignment;
  const source = promptSourceOf(run, 'review');
  const allowedCommands = checksFor(state, candidate).flatMap(({ command, hidden }) => (hidden ? [] : command));
  const asked = candidate.task
    ? describeTask(candidate.task)
    : (readText(iteration.path('stdin')) ?? promptSourceOf(run).body);
  const prompt = compose(source.body, [
    ['The task', asked],
    ['Specs', specsPointer(location.dir, run.settings())],
    ['What you may do', describePermission('read', allowedCommands)],
    ['What the runner noticed', bullets(flags)],
    ['What an earlier review found', attemptsAt(state, task.key).findings],
    ['The change', await diffOf(workDirOf(context), candidate, DIFF_CHARS)],
  ]);
  const values = placeholdersOf(context, candidate.task ?? { id: task.key, title: task.title }, iteration.assignment);
  return {
    role: 'review',
    agent: chooseAgent(run.settings(source.settings), 'review', run.env, run.record.dir),
    rung: null,
    prompt,
    permission: 'read',
    allowedCommands,
    variables: { ...callVariablesOf(run, values, 'review'), GIT_REFLOG_ACTION: iteration.label('review') },
    interactive: false,
  };
}

/** The reviewer gets a worktree that holds the commit, so whatever it changes there is gone afterwards. */
async function callReviewer(
  context: PhaseContext,
  work: TaskWork,
  verdict: Verdict,
): Promise<{ call: CallResult; notes: string[] }> {
  const { iteration, candidate } = work;
  const dir = iteration.path('review');
  const { spec } = await once(join(dir, BEFORE_FILE), z.object({ spec: callSpecSchema }), async () => ({
    spec: await reviewSpec(context, work, verdict),
  }));
  const callIn = (folder: WorkDir): Promise<CallResult> =>
    callAgent(context.run, folder, iteration.assignment, dir, spec);
  const commit = verdict.checked?.commit;
  if (!commit) {
    const folder = workDirOf(context);
    const before = await once(join(dir, 'files.json'), snapshotSchema, () => takeSnapshot(folder));
    const call = await callIn(folder);
    return { call, notes: await undoChanges(folder, before, { dir, name: `review-${iteration.name}` }) };
  }
  const supply = await supplyFor(context, candidate);
  // The agent's own settings are often in a file that git does not track.
  const folder = workDirAt(context, supply.dependencies.root);
  const local = folder ? await listLocalFiles(folder, candidate) : [];
  const paths = pathsOf(
    local.filter(({ kind, isTracked }) => !isTracked && (kind === 'ignored' || kind === 'uncommitted')),
  );
  const extra = folder && paths.length > 0 ? { root: folder.root, paths } : undefined;
  const job = { logDir: join(dir, 'worktree'), commit, purpose: 'review' as const, supply, extra };
  const { result, written } = await inCheckWorktree(context, job, (worktree) => callIn(worktree.folder));
  const note = `The reviewer changed ${listSome(pathsOf(written))}, which it may not do. None of that is kept.`;
  return { call: result, notes: written.length > 0 ? [note] : [] };
}

async function review(context: PhaseContext, work: TaskWork, verdict: Verdict): Promise<Verdict> {
  const { call, notes: own } = await callReviewer(context, work, verdict);
  const notes = [...verdict.notes, ...own];
  const findings = reviewVerdict(call.finalText);
  if (findings === null && wasInterrupted({ run: context.run, call })) {
    const trouble =
      call.trouble ?? (call.cut === 'lost' ? { kind: 'transient' as const, message: 'the review was killed' } : null);
    const summary = `The review did not finish. ${describeFailure(call)}`;
    return { ...verdict, notes, interruption: { summary, trouble, ending: null } };
  }
  if (findings === null)
    return {
      ...verdict,
      notes: [...notes, `Not reviewed. ${describeFailure(call) ?? 'The reviewer gave no verdict.'}`],
    };
  if (findings === '') return { ...verdict, notes, isReviewed: true };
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
