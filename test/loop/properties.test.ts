import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { decide, type Decision } from '../../src/loop/decide.js';
import { addUsd } from '../../src/loop/spend.js';
import { beginIteration, type LoopState } from '../../src/loop/state.js';
import {
  board,
  CRASHED,
  DONE,
  finish,
  IDLE,
  limits,
  loop,
  LOST,
  MINUTE,
  NO_REQUESTS,
  NOW,
  PROGRESS,
  REJECTED,
  spent,
  troubled,
} from './samples.js';

const REPORTS = [
  DONE,
  DONE,
  DONE,
  PROGRESS,
  REJECTED,
  IDLE,
  CRASHED,
  LOST,
  troubled('transient'),
  troubled('usage-limit'),
  troubled('usage-limit', NOW + 20 * MINUTE),
];

const scenario = fc.record({
  keys: fc.constantFrom('a', 'abc', 'abcdef'),
  own: fc.record({
    maxIterations: fc.nat(12),
    maxCostUsd: fc.constantFrom(0, 0.3, 1),
    deadlineMs: fc.constantFrom(0, NOW + 8 * MINUTE),
    maxAttempts: fc.nat(3),
    maxNoProgress: fc.nat(3),
    cooldownMs: fc.constantFrom(0, MINUTE),
    parallel: fc.integer({ min: 1, max: 4 }),
    hasFallback: fc.boolean(),
  }),
  events: fc.array(
    fc.record({
      report: fc.constantFrom(...REPORTS),
      which: fc.nat(3),
      concurrent: fc.constantFrom(true, true, false),
    }),
    { maxLength: 40, size: 'max' },
  ),
});

interface Step {
  state: LoopState;
  decision: Decision;
  nowMs: number;
  /** Tasks that no iteration has finished, whatever the board says. */
  open: Set<string>;
}

/** Drives loops to their ends, finishing lanes in any order. Once the events run out, every call succeeds. */
function forEveryStep(check: (step: Step) => void): void {
  const outcomes = new Set<string>();
  const property = fc.property(scenario, ({ keys, own, events }) => {
    let state = loop({ board: board(keys, { concurrent: true }), limits: limits(own) });
    const open = new Set(keys);
    for (let nowMs = NOW, used = 0, steps = 0; steps < 500; steps++) {
      const decision = decide(state, NO_REQUESTS, nowMs);
      check({ state, decision, nowMs, open });
      if (decision.kind === 'end') return void outcomes.add(decision.ending.outcome);
      if (decision.kind === 'run') state = beginIteration(state, decision.assignment);
      else if (decision.kind === 'set-aside') {
        const ready = state.board.ready.filter(({ key }) => key !== decision.task.key);
        state = { ...state, toSetAside: state.toSetAside.slice(1), board: { ...state.board, ready, held: ['aside'] } };
      } else if (state.running.length > 0) {
        const { report, which, concurrent } = events[used++] ?? { report: DONE, which: 0, concurrent: true };
        const assignment = state.running[which % state.running.length]!;
        if (report === DONE) open.delete(assignment.task.key);
        const totals = spent(addUsd(state.totals.spend.costUsd, 0.1));
        nowMs += MINUTE;
        state = finish({ ...state, board: { ...state.board, concurrent } }, assignment, { ...report, totals }, nowMs);
      } else {
        expect(decision.untilMs).toBeGreaterThan(nowMs);
        nowMs = decision.untilMs!;
      }
    }
    throw new Error('The loop did not end.');
  });
  fc.assert(property, { seed: 7, numRuns: 250 });
  expect([...outcomes].sort()).toEqual(['complete', 'limit', 'needs-human', 'stuck']);
}

test('No call starts beyond a limit or during a wait', () => {
  forEveryStep(({ state, decision, nowMs }) => {
    const { maxIterations, maxCostUsd, deadlineMs, maxAttempts } = state.limits;
    expect(state.iterations + state.running.length).toBeLessThanOrEqual(maxIterations || Infinity);
    if (decision.kind !== 'run') return;
    expect(state.totals.spend.costUsd).toBeLessThan(maxCostUsd || Infinity);
    expect(nowMs).toBeLessThan(deadlineMs || Infinity);
    expect(nowMs).toBeGreaterThanOrEqual(state.wait?.untilMs ?? 0);
    expect(state.attempts[decision.assignment.task.key] ?? 0).toBeLessThan(maxAttempts || Infinity);
  });
});

test('No task, lane or iteration number is in use twice, and the checkout is never shared', () => {
  forEveryStep(({ state: { running, limits }, decision }) => {
    const lanes = running.map(({ lane }) => lane);
    for (const values of [lanes, running.map(({ task }) => task.key), running.map(({ iteration }) => iteration)]) {
      expect(new Set(values).size).toBe(running.length);
    }
    expect(running.length).toBeLessThanOrEqual(lanes.includes(null) ? 1 : limits.parallel);
    if (decision.kind === 'set-aside') expect(lanes).not.toContain(decision.lane);
  });
});

test('A loop ends only when nothing runs, and is complete exactly when no work is open', () => {
  forEveryStep(({ state, decision, open }) => {
    if (decision.kind !== 'end') return;
    expect(state.running).toEqual([]);
    expect(decision.ending.outcome === 'complete').toBe(open.size === 0);
  });
});
