// Writes an iteration's record, and gives the workflow a short summary with no secrets.
import { flagsToAllow } from '../../../agents/permissions/index.js';
import { artifactsIn } from '../../../agents/scratch-folders.js';
import { statEntry } from '../../../host/entries.js';
import { endedAtMs } from '../../../host/process/call-folder.js';
import { RalphError } from '../../../loop/errors.js';
import { isRefundable, type CallFacts, type IterationFacts } from '../../../loop/facts.js';
import { clip, commandLabel } from '../../../loop/format.js';
import type { TimeSpent } from '../../../loop/time-spent.js';
import type { Trouble } from '../../../loop/trouble.js';
import { scratchOf } from '../../agent/command.js';
import { describeUnenforcedIn } from '../../agent/enforceable-limits.js';
import type { Conclusion, Judged } from '../../phases/types.js';
import { stopFileEnding } from '../../plan/stop-file.js';
import { listArtifacts, withinLimit, type Artifact } from '../../store/artifacts.js';
import { CALL_FILE, type CallRecord } from '../../store/call-record.js';
import { CALL_ROLES, callDirOf, type CallResult } from '../../store/calls.js';
import { markGuidanceUsed } from '../../store/control-requests.js';
import type { Iteration, Skip } from '../../store/iteration.js';
import { iterationRecordSchema, type IterationRecord } from '../../store/iterations.js';
import {
  contextOf,
  withWarnings,
  writePhaseState,
  type PhaseContext,
  type PhaseState,
} from '../../store/phase-state.js';
import type { Run } from '../../store/run.js';
import { REVIEWED_VERDICT_FILE, VERDICT_FILE } from '../../verify/verdicts.js';
import { pushBranch } from '../../forge/remote.js';
import { inputsOf, refreshed, withEdits } from '../loop-inputs.js';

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

export async function recordSkipped(
  { run, assignment }: Iteration,
  { why, ending, reserve }: Skip,
): Promise<IterationRecord> {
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
    reserve,
    ...inputsOf(lane === null && !ending ? await refreshed(contextOf(run)) : contextOf(run)),
  };
  return iterationRecordSchema.parse({ facts, endedAtMs: Date.now(), checks: [], ref: null });
}

function safeTrouble(run: Run, trouble: Trouble | null): Trouble | null {
  return (
    trouble && { ...trouble, message: run.safe(trouble.message), remedy: trouble.remedy && run.safe(trouble.remedy) }
  );
}

function callFacts(run: Run, call: CallResult, { spec, files: changed }: CallRecord): CallFacts {
  const { agent, model, host, cut, durationMs, toolCalls, tokens, costUsd, costBasis, files, denied } = call;
  return {
    agent,
    host,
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
      ...(changed ?? { created: files.created.length, edited: files.edited.length }),
    },
    denied: denied
      .slice(0, MOST_NOTES)
      .map((command) => run.safe(/^the \w+ tool/.test(command) ? command : commandLabel(command), 80)),
    allowWith:
      denied.length > 0 && spec.permission !== 'read' ? run.safe(flagsToAllow(denied, spec.permission)) : undefined,
  };
}

/** The times of the steps' own files tell it, whichever worker ran them. */
function timeSpentIn({ iteration, called }: Judged): TimeSpent {
  const nowMs = Date.now();
  const judgedAtMs = (statEntry(iteration.path(REVIEWED_VERDICT_FILE)) ?? statEntry(iteration.path(VERDICT_FILE)))
    ?.mtimeMs;
  const between = (fromMs: number, toMs: number): number => Math.max(0, Math.round(toMs - fromMs));
  const calledAtMs = Math.min(endedAtMs(iteration.dir), statEntry(iteration.path(CALL_FILE))?.mtimeMs ?? nowMs);
  const testedAtMs = endedAtMs(callDirOf(iteration.dir, 'test'));
  const waitForTesterMs = testedAtMs === Infinity ? 0 : between(calledAtMs, testedAtMs);
  return {
    agentsMs: (called.call?.durationMs ?? 0) + waitForTesterMs,
    checksMs: between(calledAtMs + waitForTesterMs, judgedAtMs ?? nowMs),
    landingMs: between(judgedAtMs ?? nowMs, nowMs),
  };
}

function nextState(
  { run, iteration, called }: Judged,
  { state, verdict, notes = [] }: Conclusion,
  allowWith?: string,
): PhaseState {
  const stepping = run.settings().step && verdict !== 'interrupted' && run.phase !== 'specs';
  const warnings = notes.map((note) => run.safe(`${iteration.assignment.task.title}: ${note}`, 500));
  return {
    ...withWarnings(state, [...warnings, ...(called.call ? describeUnenforcedIn(run, called.call) : [])]),
    gate: stepping ? { id: iteration.name, text: `Go on after iteration ${iteration.assignment.iteration}.` } : null,
    allowWith: [...new Set([...state.allowWith, ...(allowWith ? [allowWith] : [])])].slice(-MOST_NOTES),
  };
}

const AUTHORS = { work: 'builder', test: 'tester', review: 'reviewer' } as const;

/** The runner's own screenshots come first, so that the limit never takes one: other attempts may show it too. */
function artifactsOf({ dir }: Iteration, { artifacts = [] }: Conclusion): Artifact[] {
  const isScreenshot = ({ source }: Artifact): number => Number(source === 'before' || source === 'after');
  const ofAgents = CALL_ROLES.flatMap((role) =>
    listArtifacts(artifactsIn(scratchOf(callDirOf(dir, role))), AUTHORS[role]),
  );
  return withinLimit([...artifacts.toSorted((a, b) => isScreenshot(b) - isScreenshot(a)), ...ofAgents]);
}

/** A plan that a person has half saved is read, and its fault named, before the next call. */
function withReadableEdits(context: PhaseContext): Promise<PhaseContext> {
  return withEdits(context).catch((error: unknown) => {
    if (error instanceof RalphError) return context;
    throw error;
  });
}

/** Returns why the push failed, or null. The run's end tries again. */
async function push({ run, location: { repo, remote }, iteration }: Judged): Promise<string | null> {
  if (!repo?.branch || !remote) return null;
  try {
    await pushBranch(run, { remote, branch: repo.branch, logDir: iteration.path('push') });
    return null;
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    return error.message;
  }
}

export async function recordIteration(judged: Judged, conclusion: Conclusion): Promise<IterationRecord> {
  const { run, location, iteration, called } = judged;
  const { call } = called;
  const { seq, task } = iteration.assignment;
  const { verdict, changed, commit = null, evidence, byReview, needsHuman = null, ending = null } = conclusion;
  const unpushed = commit && run.settings().push ? await push(judged) : null;
  const notes = [...(conclusion.notes ?? []), ...(unpushed ? [unpushed] : [])].slice(0, MOST_NOTES);

  const ofCall = call && callFacts(run, call, called);
  if (call && !isRefundable(call)) markGuidanceUsed(run.ref, called.guidance);
  const context = await withReadableEdits({ run, location, state: nextState(judged, conclusion, ofCall?.allowWith) });
  writePhaseState(run.ref, context.state);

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
    counted: call !== null && !isRefundable(call),
    time: timeSpentIn(judged),
    summary: run.safe(conclusion.summary),
    notes: notes.map((note) => run.safe(note, 400)),
    needsHuman: needsHuman && run.safe(needsHuman),
    reviewTrouble: safeTrouble(run, conclusion.reviewTrouble ?? null),
    ending: ending
      ? { ...ending, reason: run.safe(ending.reason, 1200) }
      : (called.stopFile ?? stopFileEnding(run, location.dir)),
    ...inputsOf(context),
  };
  const whole = (text: string | null | undefined): string | null => (text ? clip(run.redact(text), TEXT_CHARS) : null);
  return {
    facts,
    endedAtMs: Date.now(),
    checks: conclusion.checks ?? [],
    ref: conclusion.ref ?? null,
    commits: conclusion.commits,
    taskId: conclusion.taskId ?? null,
    flags: (conclusion.flags ?? []).map(run.redact),
    shown: (conclusion.shown ?? []).map(run.redact),
    artifacts: artifactsOf(iteration, conclusion),
    rung: called.spec.rung,
    question: needsHuman && run.redact(needsHuman),
    hookOutput: whole(conclusion.hookOutput),
    closingMessage: whole(call?.finalText.trim().slice(-TEXT_CHARS)) ?? '',
  };
}
