import type { Assignment, TaskQueue, TaskRef } from './facts.js';
import { listSome, plural } from './format.js';
import { iterationLimit, spentLimit } from './limits.js';
import { STOPPED, type Ending } from './outcomes.js';
import { attemptsOf, type LoopState, type Requests } from './state.js';

export type Decision =
  | { kind: 'run'; assignment: Assignment }
  | { kind: 'set-aside'; task: TaskRef; why: string }
  /** Wait for a person's answer to the interview. */
  | { kind: 'ask'; why: string; untilMs: number | null }
  /** Wait until something changes, or `untilMs`. Without `why`, it is only for a running iteration. */
  | { kind: 'wait'; why: string | null; untilMs: number | null }
  /** Read the plan afresh and check the branch's tip, before ending `complete`. */
  | { kind: 'confirm' }
  | { kind: 'end'; ending: Ending };

export const WORKTREES_PER_LANE = 2;
const BUSY: Decision = { kind: 'wait', why: null, untilMs: null };

/** What the loop does next. The order of the rules is the order of precedence. */
export function decide(state: LoopState, requests: Requests, nowMs: number): Decision {
  const { board, limits, running } = state;
  const end = (ending: Ending): Decision => (running.length > 0 ? BUSY : { kind: 'end', ending });

  const verdict = running.length === 0 && state.toSetAside.length === 0 ? verdictOn(board) : null;
  // Finished work is complete even if a stop, a limit or a provider's error came with its last iteration.
  if (verdict?.outcome === 'complete' && state.ending?.outcome !== 'failed')
    return board.unconfirmed ? { kind: 'confirm' } : end(verdict);
  const broken = state.ending ?? breaker(state, nowMs);
  if (broken) return end(broken);

  const [aside] = state.toSetAside;
  if (aside) return { kind: 'set-aside', ...aside };
  if (verdict) return end(verdict);
  if (requests.stop) return end(STOPPED);

  const needsCall = !board.question && !(board.approval && board.ready.length === 0);
  const assignment = assign(state, nowMs);
  const calling = running.filter(({ task }) => !task.hasKeptCall).length;
  const limit =
    spentLimit(limits, state.totals, nowMs) ??
    (assignment?.task.hasKeptCall ? null : iterationLimit(limits, state.iterations + calling));
  if (limit && ((needsCall && !assignment?.task.isAccepted) || (limits.deadlineMs > 0 && nowMs >= limits.deadlineMs))) {
    return end(
      board.goodEnough ? { outcome: 'complete', reason: board.achieved } : { outcome: 'limit', reason: limit },
    );
  }

  const deadlineMs = limits.deadlineMs || null;
  if (requests.paused) return { kind: 'wait', why: 'paused', untilMs: deadlineMs };
  if (board.question) return { kind: 'ask', why: board.approval ? 'approval' : 'an answer', untilMs: deadlineMs };
  if (board.approval) return { kind: 'wait', why: 'approval', untilMs: deadlineMs };
  if (state.wait && state.wait.untilMs > nowMs) {
    return { kind: 'wait', why: state.wait.why, untilMs: Math.min(state.wait.untilMs, deadlineMs ?? Infinity) };
  }
  return assignment ? { kind: 'run', assignment } : BUSY;
}

function verdictOn(board: TaskQueue): Ending | null {
  if (board.ready.length > 0 || board.question) return null;
  if (board.held.length > 0) {
    return { outcome: 'needs-human', reason: `What remains needs a person: ${listSome(board.held, 10, '; ')}` };
  }
  if (board.failing.length > 0) {
    return { outcome: 'stuck', reason: `No task is open, but these checks still fail: ${listSome(board.failing)}` };
  }
  return { outcome: 'complete', reason: board.achieved };
}

function breaker(state: LoopState, nowMs: number): Ending | null {
  const { limits, failures, noProgress } = state;
  // A call that a limit cut short is that limit's doing.
  if (spentLimit(limits, state.totals, nowMs)) return null;
  const last = state.recent.at(-1)?.summary ?? '';
  if (limits.maxFailures > 0 && failures >= limits.maxFailures) {
    return { outcome: 'stuck', reason: `The agent failed ${plural(failures, 'time')} in a row. Last: ${last}` };
  }
  if (limits.maxNoProgress > 0 && noProgress >= limits.maxNoProgress) {
    return { outcome: 'stuck', reason: `No progress in ${plural(noProgress, 'iteration')}. Last: ${last}` };
  }
  return null;
}

function assign(state: LoopState, nowMs: number): Assignment | null {
  const { board, running } = state;
  const lanes = board.concurrent ? state.limits.parallel : 1;
  if (running.filter(({ called }) => !called).length >= lanes) return null;
  // A task keeps its worktree while it waits to land. With one lane, each task builds on the one before.
  if (running.length >= (lanes > 1 ? WORKTREES_PER_LANE * lanes : 1)) return null;
  // Work in the checkout itself never shares it with the merge queue.
  if (running.some(({ lane }) => lane === null)) return null;
  const waiting = board.ready.filter(({ key }) => !running.some(({ task }) => task.key === key));
  const task =
    waiting.find(({ isAccepted }) => isAccepted) ??
    waiting.find(({ hasKeptCall }) => hasKeptCall) ??
    waiting.find(({ key }) => state.lanes.includes(key)) ??
    waiting[0];
  if (!task) return null;
  return {
    ...state.ref,
    seq: state.seq + 1,
    iteration: state.refunded[0] ?? state.iterations + running.length + 1,
    task,
    lane: board.concurrent ? laneFor(state, task) : null,
    useFallback: nowMs < state.primaryBackAtMs,
    attempts: attemptsOf(state, task),
  };
}

/** A task goes back to the lane that holds its work. Otherwise it takes the first lane that is not busy. */
function laneFor({ lanes, running }: LoopState, task: TaskRef): number {
  let lane = lanes.indexOf(task.key);
  if (lane >= 0) return lane;
  for (lane = 0; running.some((other) => other.lane === lane);) lane++;
  return lane;
}
