// The last step: the work is accepted or rejected, and the iteration goes on record.
import { rmSync } from 'node:fs';
import { flagsToAllow } from '../../agents/permissions/index.js';
import { statEntry } from '../../host/entries.js';
import { once } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import { isRefundable, type CallFacts, type IterationFacts } from '../../loop/facts.js';
import { clip, commandLabel } from '../../loop/format.js';
import type { TimeSpent } from '../../loop/time-spent.js';
import type { Trouble } from '../../loop/trouble.js';
import { endedAtMs, type FinishedCall } from '../agent/finished-call.js';
import { readLeftover } from '../workspace/leftover.js';
import { push } from '../workspace/push.js';
import { conclusionSchema, type Conclusion, type Judge } from '../phases/types.js';
import { stopFileEnding } from '../plan/stop-file.js';
import { markGuidanceUsed } from '../store/control-requests.js';
import { BEFORE_FILE, type Iteration, type Skip } from '../store/iteration.js';
import { iterationRecordSchema, RECORD_FILE, type IterationRecord } from '../store/iterations.js';
import { contextOf, withWarnings, writePhaseState, type PhaseContext, type PhaseState } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { inTurn } from '../store/turns.js';
import { REVIEW_FILE } from '../verify/review.js';
import { VALIDATION_FILE } from '../verify/validate.js';
import { inputsOf, refreshed, withEdits } from './loop-inputs.js';

export interface Judged {
  finished: FinishedCall;
  judge: Judge;
  found: unknown;
}

const CONCLUSION_FILE = 'concluded.json';
/** These hold the task file and lists of files, and are of no use once the iteration is over. */
const WORKING_FILES = [BEFORE_FILE, 'seen.json', VALIDATION_FILE, REVIEW_FILE, 'after.json', CONCLUSION_FILE];
const MOST_NOTES = 5;
const TEXT_CHARS = 8000;

const UNREMARKABLE = {
  verified: false,
  notes: [],
  commit: null,
  attempt: false,
  needsHuman: null,
  reviewTrouble: null,
};

async function skipped({ run, assignment }: Iteration, { why, ending }: Skip): Promise<IterationRecord> {
  const { seq, iteration, task, lane } = assignment;
  const facts: IterationFacts = {
    ...UNREMARKABLE,
    seq,
    iteration,
    task,
    verdict: 'skipped',
    summary: why,
    changed: false,
    call: null,
    ending,
    ...inputsOf(lane === null && !ending ? await refreshed(contextOf(run)) : contextOf(run)),
  };
  return iterationRecordSchema.parse({ facts, endedAtMs: Date.now(), checks: [], ref: null });
}

function safeTrouble(run: Run, trouble: Trouble | null): Trouble | null {
  return (
    trouble && { ...trouble, message: run.safe(trouble.message), remedy: trouble.remedy && run.safe(trouble.remedy) }
  );
}

function callFacts({ run, call, before }: FinishedCall, conclusion: Conclusion): CallFacts {
  const { agent, model, cut, durationMs, toolCalls, tokens, costUsd, costBasis, files, denied } = call;
  return {
    agent,
    cut,
    durationMs,
    toolCalls,
    tokens,
    costUsd,
    costBasis,
    model: model && run.safe(model, 80),
    trouble: safeTrouble(run, call.trouble),
    // The tree knows better than the agent what was written.
    files: {
      read: files.read.length,
      ...(conclusion.files ?? { created: files.created.length, edited: files.edited.length }),
    },
    denied: denied
      .slice(0, MOST_NOTES)
      .map((command) => run.safe(/^the \w+ tool/.test(command) ? command : commandLabel(command), 80)),
    allowWith:
      denied.length > 0 && before.spec.permission !== 'read'
        ? run.safe(flagsToAllow(denied, before.spec.permission))
        : undefined,
  };
}

/** The times of the steps' own files tell it, whichever worker ran them. */
function timeSpentIn({ iteration, before, call }: FinishedCall): TimeSpent {
  const nowMs = Date.now();
  const judgedAtMs = (statEntry(iteration.path(REVIEW_FILE)) ?? statEntry(iteration.path(VALIDATION_FILE)))?.mtimeMs;
  const between = (fromMs: number, toMs: number): number => Math.max(0, Math.round(toMs - fromMs));
  return {
    agentsMs: before.kept ? 0 : call.durationMs,
    checksMs: between(endedAtMs(iteration.dir), judgedAtMs ?? nowMs),
    landingMs: between(judgedAtMs ?? nowMs, nowMs),
  };
}

function nextState(
  { run, iteration }: FinishedCall,
  { state, verdict, notes = [] }: Conclusion,
  allowWith?: string,
): PhaseState {
  const stepping = run.settings().step && verdict !== 'interrupted' && run.phase !== 'specs';
  const warnings = notes.map((note) => run.safe(`${iteration.assignment.task.title}: ${note}`, 500));
  return {
    ...withWarnings(state, warnings),
    gate: stepping ? { id: iteration.name, text: `Go on after iteration ${iteration.assignment.iteration}.` } : null,
    allowWith: [...new Set([...state.allowWith, ...(allowWith ? [allowWith] : [])])].slice(-MOST_NOTES),
  };
}

/** A plan that a person has half saved is read, and its fault named, before the next call. */
function withReadableEdits(context: PhaseContext): Promise<PhaseContext> {
  return withEdits(context).catch((error: unknown) => {
    if (error instanceof RalphError) return context;
    throw error;
  });
}

async function conclude({ finished, judge, found }: Judged): Promise<IterationRecord> {
  const { run, location, iteration, workDir, before, call } = finished;
  const { seq, task } = iteration.assignment;
  const conclusion = await once(iteration.path(CONCLUSION_FILE), conclusionSchema, () =>
    judge.conclude(finished, found),
  );
  const { verdict, changed, commit = null, evidence, byReview, needsHuman = null, ending = null } = conclusion;
  const unpushed = commit && run.settings().push ? await push(run, location, iteration.path('push')) : null;
  const notes = [...(conclusion.notes ?? []), ...(unpushed ? [unpushed] : [])].slice(0, MOST_NOTES);

  const ofCall = before.kept ? null : callFacts(finished, conclusion);
  if (!isRefundable(call)) markGuidanceUsed(run.ref, before.guidance);
  const context = await withReadableEdits({ run, location, state: nextState(finished, conclusion, ofCall?.allowWith) });
  writePhaseState(run.ref, context.state);
  if (workDir.kind !== 'lane') workDir.copies.prune([...before.base.users, ...readLeftover(workDir).unlanded.shared]);

  const facts: IterationFacts = {
    seq,
    iteration: iteration.assignment.iteration,
    task,
    verdict,
    changed,
    commit,
    evidence,
    byReview,
    verified: conclusion.verified ?? false,
    attempt: conclusion.attempt ?? false,
    call: ofCall,
    counted: ofCall !== null && !isRefundable(call),
    time: timeSpentIn(finished),
    summary: run.safe(conclusion.summary),
    notes: notes.map((note) => run.safe(note, 400)),
    needsHuman: needsHuman && run.safe(needsHuman),
    reviewTrouble: safeTrouble(run, conclusion.reviewTrouble ?? null),
    ending: ending ? { ...ending, reason: run.safe(ending.reason, 1200) } : stopFileEnding(run, workDir.dir),
    ...inputsOf(context),
  };
  const whole = (text: string | null | undefined): string | null => (text ? clip(run.redact(text), TEXT_CHARS) : null);
  return {
    facts,
    endedAtMs: Date.now(),
    checks: conclusion.checks ?? [],
    ref: conclusion.ref ?? null,
    taskId: conclusion.taskId ?? null,
    flags: (conclusion.flags ?? []).map(run.redact),
    rung: before.spec.rung,
    question: needsHuman && run.redact(needsHuman),
    hookOutput: whole(conclusion.hookOutput),
    closingMessage: whole(call.finalText.trim().slice(-TEXT_CHARS)) ?? '',
  };
}

export async function commit(iteration: Iteration, judged: Judged | Skip): Promise<IterationRecord> {
  const { run } = iteration;
  const record = await once(iteration.path(RECORD_FILE), iterationRecordSchema, () =>
    // The state is read again once it is this iteration's turn.
    inTurn(run.ref.loop, () =>
      'why' in judged
        ? skipped(iteration, judged)
        : conclude({ ...judged, finished: { ...judged.finished, ...contextOf(run) } }),
    ),
  );
  for (const name of WORKING_FILES) rmSync(iteration.path(name), { force: true });
  return record;
}
