import { applyIteration } from '../../src/loop/apply-iteration.js';
import { decide, type Decision } from '../../src/loop/decide.js';
import type {
  Assignment,
  TaskQueue,
  CallFacts,
  IterationFacts,
  Limits,
  TaskRef,
  Totals,
} from '../../src/loop/facts.js';
import { NO_SPEND } from '../../src/loop/spend.js';
import { beginIteration, initialState, type LoopState, type Requests } from '../../src/loop/state.js';
import type { TroubleKind } from '../../src/loop/trouble.js';

export const NOW = Date.UTC(2026, 0, 1);
export const MINUTE = 60_000;
export const NO_REQUESTS: Requests = { stop: false, paused: false, answers: [] };

export const task = (key: string): TaskRef => ({ key, title: `Task ${key}` });

/** A board with one ready task for each letter of `keys`. */
export const board = (keys: string, rest: Partial<TaskQueue> = {}): TaskQueue => ({
  tasks: { total: 9, done: 9 - keys.length, open: keys.length, blocked: 0 },
  ready: [...keys].map(task),
  concurrent: false,
  held: [],
  failing: [],
  achieved: 'All done.',
  goodEnough: false,
  question: null,
  approval: null,
  ...rest,
});

export const limits = (rest: Partial<Limits> = {}): Limits => ({
  maxIterations: 50,
  maxCostUsd: 0,
  maxTotalCostUsd: 0,
  maxTokens: 0,
  deadlineMs: 0,
  maxNoProgress: 3,
  maxFailures: 3,
  maxAttempts: 3,
  maxRetries: 10,
  retryDelayMs: 5000,
  cooldownMs: 0,
  parallel: 1,
  hasFallback: false,
  review: false,
  notify: false,
  ...rest,
});

export const spent = (costUsd: number, checkoutCostUsd = costUsd, output = 0): Totals => ({
  spend: { ...NO_SPEND, costUsd, tokens: { ...NO_SPEND.tokens, output } },
  checkoutCostUsd,
});

export function loop(rest: Partial<LoopState> = {}): LoopState {
  const situation = { board: board('ab'), limits: limits(), totals: spent(0) };
  const opening = { ...situation, project: 'shop', startedAtMs: NOW, intro: [], iterations: 0 };
  return { ...initialState({ loop: 'shop-1@host', run: 'r1', phase: 'build' }, opening), ...rest };
}

export const call = (rest: Partial<CallFacts> = {}): CallFacts => ({
  ...NO_SPEND,
  agent: 'custom',
  model: null,
  cut: null,
  trouble: null,
  durationMs: 1,
  toolCalls: 0,
  files: { read: 0, created: 0, edited: 0 },
  denied: [],
  ...rest,
});

export type Report = Partial<IterationFacts>;

export const PROGRESS: Report = { verdict: 'progress', changed: true, attempt: true };
export const REJECTED: Report = { verdict: 'rejected', changed: true, attempt: true, summary: 'npm test fails' };
export const IDLE: Report = { verdict: 'no-change', attempt: true, summary: 'nothing changed' };
export const DONE: Report = { verdict: 'done', changed: true };
export const CRASHED: Report = { ...REJECTED, call: call({ trouble: { kind: 'error', message: 'exit 1' } }) };
export const LOST: Report = { verdict: 'interrupted', call: call({ cut: 'lost' }) };
export const troubled = (kind: TroubleKind, resetAtMs?: number): Report => ({
  verdict: 'interrupted',
  call: call({ trouble: { kind, message: `${kind} message`, remedy: 'Do this.', resetAtMs } }),
});

/** Ends a running iteration. A task that is done leaves the board. */
export function finish(state: LoopState, assignment: Assignment, report: Report, nowMs = NOW): LoopState {
  const { seq, iteration, task } = assignment;
  const ready = state.board.ready.filter(({ key }) => report.verdict !== 'done' || key !== task.key);
  const facts: IterationFacts = {
    seq,
    iteration,
    task,
    verdict: 'progress',
    verified: true,
    summary: '',
    notes: [],
    commit: null,
    board: { ...state.board, ready },
    limits: state.limits,
    totals: state.totals,
    call: call(),
    changed: false,
    attempt: false,
    needsHuman: null,
    ending: null,
    reviewTrouble: null,
    ...report,
  };
  return applyIteration(state, assignment, facts, nowMs);
}

export function start(state: LoopState, nowMs = NOW): [LoopState, Assignment] {
  const decision = decide(state, NO_REQUESTS, nowMs);
  if (decision.kind !== 'run') throw new Error(`Expected a run, got ${JSON.stringify(decision)}`);
  return [beginIteration(state, decision.assignment), decision.assignment];
}

/** Runs one iteration for each report, sleeping through the waits between them. */
export function play(state: LoopState, reports: Report[]): { state: LoopState; nowMs: number; next: Decision } {
  let nowMs = NOW;
  for (const report of reports) {
    nowMs = Math.max(nowMs, state.wait?.untilMs ?? 0);
    state = finish(...start(state, nowMs), report, nowMs);
  }
  return { state, nowMs, next: decide(state, NO_REQUESTS, nowMs) };
}

/** A decision in a few words, for tables. */
export function inWords(decision: Decision, nowMs = NOW): string {
  switch (decision.kind) {
    case 'run':
      return `run ${decision.assignment.task.key}${decision.assignment.useFallback ? ' on the fallback' : ''}`;
    case 'set-aside':
      return `set ${decision.task.key} aside: ${decision.why}`;
    case 'end':
      return `${decision.ending.outcome}: ${decision.ending.reason}`;
    default: {
      const span = decision.untilMs === null ? '' : ` ${(decision.untilMs - nowMs) / 1000}s`;
      return `${decision.kind}${span}: ${decision.why ?? 'busy'}`;
    }
  }
}
