// A fresh, read-only agent compares finished work with its task.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { describePermission } from '../../agents/permissions/index.js';
import { once } from '../../host/records.js';
import { NeedsPerson } from '../../loop/errors.js';
import { clip } from '../../loop/format.js';
import { callAgent } from '../agent/call.js';
import { chooseAgent } from '../agent/choice.js';
import { reviewVerdict } from '../agent/claims.js';
import { assignedTask, describeFailure, wasInterrupted, type FinishedCall } from '../agent/finished-call.js';
import { promptSourceOf } from '../agent/prompt-source.js';
import { bullets, compose, fenced, specsPointer } from '../agent/prompt-text.js';
import { NO_LEFTOVER } from '../workspace/leftover.js';
import { takeSnapshot } from '../workspace/snapshot.js';
import type { WorkDir } from '../workspace/work-dir.js';
import { describeTask } from '../plan/tracking.js';
import { limitsOf } from '../store/budget.js';
import { callSpecSchema, type CallSpec } from '../store/calls.js';
import { attemptsAt } from '../store/phase-state.js';
import { snapshotSchema, type Candidate } from '../store/work.js';
import { undoStrays } from './strays.js';
import { hasPassed, interruptedBy, validationSchema, type Validation } from './validate.js';

export const REVIEW_FILE = 'reviewed.json';

const DIFF_CHARS = 200_000;

const beforeReviewSchema = z.object({ base: snapshotSchema, spec: callSpecSchema });

/** The work, for a prompt. */
export async function diffOf(
  { git }: WorkDir,
  { origin, commit, work }: Candidate,
  mostChars: number,
): Promise<string> {
  if (!git || !commit) return `There is no git here. These files changed:\n${bullets(work.paths)}`;
  const diff = await git.run([
    'diff',
    '--no-color',
    '--no-ext-diff',
    '--stat',
    '--patch',
    await git.treeish(origin),
    commit,
  ]);
  return fenced(clip(diff, mostChars));
}

async function reviewSpec(finished: FinishedCall, { candidate, flags, checks }: Validation): Promise<CallSpec> {
  const { run, location, iteration, state, before, workDir } = finished;
  const source = promptSourceOf(run, 'review');
  const task = assignedTask(finished);
  const allowedCommands = checks.flatMap(({ command, hidden }) => (hidden ? [] : command));
  const prompt = compose(source.body, [
    ['The task', task ? describeTask(task) : before.spec.prompt],
    ['Specs', specsPointer(location.dir, run.settings())],
    ['What you may do', describePermission('read', allowedCommands)],
    ['What the runner noticed', bullets(flags)],
    ['What an earlier review found', attemptsAt(state, iteration.assignment.task.key).findings],
    ['The change', await diffOf(workDir, candidate, DIFF_CHARS)],
  ]);
  const agent = chooseAgent(run.settings(source.settings), 'review', run.env, run.record.dir);
  const variables = { ...before.spec.variables, RALPH_ROLE: 'review', GIT_REFLOG_ACTION: iteration.label('review') };
  return {
    role: 'review',
    agent,
    rung: null,
    prompt,
    permission: 'read',
    allowedCommands,
    variables,
    interactive: false,
  };
}

async function ask(finished: FinishedCall, validation: Validation): Promise<Validation> {
  const { run, iteration, workDir } = finished;
  const dir = iteration.path('review');
  // All that is in the folder now is saved, so that whatever the reviewer changes can be put back.
  const { base, spec } = await once(join(dir, 'before.json'), beforeReviewSchema, async () => ({
    base: await takeSnapshot(workDir, { leftover: NO_LEFTOVER, label: iteration.label('review') }),
    spec: await reviewSpec(finished, validation),
  }));
  const call = await callAgent(run, workDir, iteration.assignment, dir, spec);
  const notes = [...validation.notes, ...(await undoStrays(finished, { base, dir, name: `review-${iteration.name}` }))];
  const findings = reviewVerdict(call.finalText);
  if (findings === null && wasInterrupted({ run, call })) {
    const trouble =
      call.trouble ?? (call.cut === 'lost' ? { kind: 'transient' as const, message: 'the review was killed' } : null);
    const summary = `The review did not finish. ${describeFailure(call)}`;
    return { ...validation, notes, interruption: { summary, trouble, ending: null } };
  }
  if (findings === null)
    return {
      ...validation,
      notes: [...notes, `Not reviewed. ${describeFailure(call) ?? 'The reviewer gave no verdict.'}`],
    };
  if (findings === '') return { ...validation, notes };
  const feedback = `The checks passed, but a review found this:\n\n${findings}`;
  return {
    ...validation,
    notes,
    findings,
    objection: { summary: `The review found: ${findings}`, feedback, cause: 'review' },
  };
}

export async function review(finished: FinishedCall, validation: Validation): Promise<Validation> {
  if (!limitsOf(finished.run).review || !hasPassed(validation) || !validation.claimed) return validation;
  return once(finished.iteration.path(REVIEW_FILE), validationSchema, () =>
    ask(finished, validation).catch((error: unknown) => {
      if (error instanceof NeedsPerson) return interruptedBy(validation, error);
      throw error;
    }),
  );
}
