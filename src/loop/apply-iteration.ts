import { isRefundable, type Assignment, type IterationFacts, type IterationSummary } from './facts.js';
import { listSome, plural } from './format.js';
import type { Ending } from './outcomes.js';
import { reviewCounterOf, type LoopState } from './state.js';
import { setAsideMark } from './task-words.js';
import { addTime } from './time-spent.js';
import type { Trouble } from './trouble.js';

const RECENT_ITERATIONS = 12;
const LONGEST_BACKOFF_MS = 10 * 60_000;
/** Providers' clocks and ours differ a little. */
const RESET_MARGIN_MS = 2000;
/** How long the fallback agent stands in when the provider names no reset time. */
const UNSTATED_RESET_MS = 15 * 60_000;

/** Folds one iteration's facts into the loop's counts. */
export function applyIteration(
  before: LoopState,
  assignment: Assignment,
  facts: IterationFacts,
  nowMs: number,
): LoopState {
  const state: LoopState = {
    ...before,
    board: facts.board,
    limits: facts.limits,
    totals: facts.totals,
    running: before.running.filter(({ seq }) => seq !== assignment.seq),
    queue: before.queue?.filter((seq) => seq !== assignment.seq),
    time: addTime(before.time, facts.time),
    ending: before.ending ?? facts.ending,
    recent: [...before.recent, summarise(facts)].slice(-RECENT_ITERATIONS),
  };
  const refunded = { ...state, refunded: [...state.refunded, assignment.iteration] };
  if (facts.verdict === 'skipped')
    return facts.reserve ? backOff(refunded, facts.reserve, assignment.useFallback, nowMs) : refunded;
  const trouble = facts.reviewTrouble ?? facts.call?.trouble ?? null;
  const refundable = isRefundable({ cut: facts.call?.cut ?? null, trouble });
  const counts = facts.counted ?? !(refundable && facts.verdict === 'interrupted');
  const used = counts ? { ...state, iterations: state.iterations + 1 } : refunded;
  const judged = facts.verdict === 'interrupted' ? used : applyVerdict(used, facts, nowMs);
  if (refundable) return backOff(judged, trouble, assignment.useFallback, nowMs);
  return { ...judged, retries: 0, limitWaits: 0, ending: judged.ending ?? fatalEnding(facts, trouble) };
}

function summarise(facts: IterationFacts): IterationSummary {
  const { seq, iteration, task, verdict, verified, summary, notes, commit, evidence, call } = facts;
  return { seq, iteration, task, verdict, ...setAsideMark(facts), verified, summary, notes, commit, evidence, call };
}

function applyVerdict(state: LoopState, facts: IterationFacts, nowMs: number): LoopState {
  const counter = facts.byReview ? reviewCounterOf(facts.task) : facts.task.key;
  const { [counter]: earlier = 0, ...attempts } = state.attempts;
  if (facts.attempt) attempts[counter] = earlier + 1;
  const { maxAttempts, cooldownMs } = state.limits;
  const exhausted = facts.attempt && maxAttempts > 0 && earlier + 1 >= maxAttempts;
  const why = facts.needsHuman ?? (exhausted ? `${plural(earlier + 1, 'attempt')}; last: ${facts.summary}` : null);
  return {
    ...state,
    attempts,
    noProgress: facts.changed || facts.needsHuman ? 0 : state.noProgress + 1,
    failures: hasFailed(facts) ? state.failures + 1 : 0,
    toSetAside: why ? [...state.toSetAside, { task: facts.task, why }] : state.toSetAside,
    wait: cooldownMs > 0 ? later(state, nowMs + cooldownMs, 'cooldown') : state.wait,
  };
}

function hasFailed({ verdict, changed, call }: IterationFacts): boolean {
  if (!call || verdict === 'done' || call.cut === 'budget' || call.trouble?.kind === 'budget') return false;
  if (call.cut === 'timeout') return !changed;
  return call.cut === 'idle' || call.trouble !== null;
}

/** A new wait never shortens one that another lane began. */
function later(state: LoopState, untilMs: number, why: string): LoopState['wait'] {
  return state.wait && state.wait.untilMs > untilMs ? state.wait : { untilMs, why };
}

function backOff(state: LoopState, trouble: Trouble | null, usedFallback: boolean, nowMs: number): LoopState {
  if (trouble?.host) return state;
  const { limits } = state;
  // A delay of 0 would never grow, and a usage limit is retried without end.
  const backoffUntilMs = (earlier: number): number =>
    nowMs + Math.min(Math.max(limits.retryDelayMs, 1) * 2 ** earlier, LONGEST_BACKOFF_MS);
  const statedMs = trouble?.resetAtMs && trouble.resetAtMs > nowMs ? trouble.resetAtMs + RESET_MARGIN_MS : null;

  if (trouble?.kind === 'usage-limit') {
    if (limits.hasFallback && !usedFallback)
      return { ...state, primaryBackAtMs: statedMs ?? nowMs + UNSTATED_RESET_MS };
    const untilMs = Math.min(
      statedMs ?? backoffUntilMs(state.limitWaits),
      usedFallback ? state.primaryBackAtMs : Infinity,
    );
    return {
      ...state,
      retries: 0,
      limitWaits: statedMs ? 0 : state.limitWaits + 1,
      wait: later(state, untilMs, `usage limit: ${trouble.message}`),
    };
  }
  const retries = state.retries + 1;
  const message = trouble?.message ?? 'the call was killed';
  if (limits.maxRetries > 0 && retries > limits.maxRetries * limits.parallel) {
    const reason = `The agent failed ${retries} times in a row: ${message}`;
    return { ...state, retries, ending: state.ending ?? { outcome: 'stuck', reason } };
  }
  // A lost call is not the provider's doing, so there is nothing to wait out.
  if (!trouble) return { ...state, retries };
  return {
    ...state,
    retries,
    wait: later(state, statedMs ?? backoffUntilMs(state.retries), `provider error: ${message}`),
  };
}

function fatalEnding({ call, verdict, needsHuman }: IterationFacts, trouble: Trouble | null): Ending | null {
  if (trouble?.kind === 'auth' || trouble?.kind === 'billing' || trouble?.kind === 'setup') {
    const reason = [trouble.message.replace(/\.?$/, '.'), trouble.remedy].filter(Boolean).join(' ');
    return { outcome: trouble.kind === 'setup' ? 'failed' : 'needs-human', reason };
  }
  if (call && call.denied.length > 0 && verdict === 'no-change' && !needsHuman) {
    const remedy = `To allow that, add ${call.allowWith ?? '--allow-command COMMAND'}`;
    return { outcome: 'stuck', reason: `The agent was denied ${listSome(call.denied)} and got nowhere. ${remedy}` };
  }
  return null;
}
