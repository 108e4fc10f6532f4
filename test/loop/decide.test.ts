import { describe, expect, test } from '@jest/globals';
import { decide } from '../../src/loop/decide.js';
import type { LoopState, Requests } from '../../src/loop/state.js';
import { statusOf } from '../../src/loop/status.js';
import {
  board,
  DONE,
  finish,
  inWords,
  limits,
  loop,
  MINUTE,
  NO_REQUESTS,
  NOW,
  REJECTED,
  spent,
  start,
  task,
  troubled,
} from './samples.js';

const wait = { untilMs: NOW + MINUTE, why: 'cooldown' };
const toSetAside = [{ task: task('a'), why: 'hard' }];
const stop = { stop: true };
const paused = { paused: true };

// prettier-ignore
test.each<[string, Partial<LoopState>, Partial<Requests>, RegExp]>([
  ['The first ready task runs', {}, {}, /^run a$/],
  ['An empty board is complete', { board: board('') }, {}, /^complete: All done/],
  ['Held tasks need a person', { board: board('', { held: ['Sign up'], failing: ['lint'] }) }, {}, /^needs-human: .*Sign up/],
  ['Held tasks do not hold up ready ones', { board: board('b', { held: ['Sign up'] }) }, {}, /^run b/],
  ['A failing check rules out complete', { board: board('', { failing: ['lint'] }) }, {}, /^stuck: .*lint/],
  ['Finished work beats a stop, a limit and a breaker', { board: board(''), iterations: 50, failures: 3 }, stop, /^complete/],
  ['Finished work beats an expired login', { board: board(''), ending: { outcome: 'needs-human', reason: 'Log in' } }, {}, /^complete/],
  ['An error beats finished work', { board: board(''), ending: { outcome: 'failed', reason: 'Disk full' } }, {}, /^failed: Disk full/],
  ['A stop beats a limit', { iterations: 50 }, stop, /^stopped/],
  ['A stop cuts a wait and a pause short', { wait }, { ...stop, ...paused }, /^stopped/],
  ['A task is set aside before a stop ends the loop', { toSetAside }, stop, /^set a aside/],
  ['A task is set aside before the board is judged', { toSetAside, board: board('') }, {}, /^set a aside/],
  ['A breaker beats the iteration limit', { iterations: 50, noProgress: 3 }, {}, /^stuck: No progress in 3/],
  ['Failures are named before lack of progress', { failures: 3, noProgress: 3 }, {}, /^stuck: The agent failed 3/],
  ['A spent budget beats a breaker', { noProgress: 3, limits: limits({ maxCostUsd: 1 }), totals: spent(1) }, {}, /^limit: .*max-cost/],
  ['The last iteration allowed runs', { iterations: 49 }, {}, /^run a/],
  ['The iteration limit ends the loop without a last wait', { iterations: 50, wait }, paused, /^limit: .*max-iterations/],
  ['A cent under the cap runs', { limits: limits({ maxCostUsd: 1 }), totals: spent(0.99, 7) }, {}, /^run a/],
  ['Earlier runs count against the total cap', { limits: limits({ maxTotalCostUsd: 5 }), totals: spent(0, 5) }, {}, /^limit: .*max-total-cost/],
  ['Tokens run out', { limits: limits({ maxTokens: 9 }), totals: spent(0, 0, 9) }, {}, /^limit: .*max-tokens/],
  ['Time runs out', { limits: limits({ deadlineMs: NOW }) }, {}, /^limit: .*max-duration/],
  ['Zero is no limit', { limits: limits({ maxIterations: 0, maxFailures: 0, maxNoProgress: 0 }), iterations: 99, failures: 99, noProgress: 99, totals: spent(99) }, {}, /^run a/],
  ['A plan that is good enough is complete at the limit', { iterations: 50, board: board('a', { goodEnough: true }) }, {}, /^complete/],
  ['A pause beats a question and a wait', { wait, board: board('', { question: 'Why?' }) }, paused, /^wait: paused/],
  ['A pause lasts until the deadline', { limits: limits({ deadlineMs: NOW + MINUTE }) }, paused, /^wait 60s: paused/],
  ['A wait lasts until the deadline', { wait, limits: limits({ deadlineMs: NOW + 1000 }) }, {}, /^wait 1s: cooldown/],
  ['A wait that is over holds nothing up', { wait: { ...wait, untilMs: NOW } }, {}, /^run a/],
  ['A question is asked even when iterations are used up', { iterations: 50, board: board('', { question: 'Why?' }) }, {}, /^ask: an answer/],
  ['A question does not outlast the deadline', { limits: limits({ deadlineMs: NOW }), board: board('', { question: 'Why?' }) }, {}, /^limit/],
  ['Work waits for approval', { board: board('a', { approval: 'The plan' }) }, {}, /^wait: approval/],
])('%s', (_, state, requests, expected) => {
  expect(inWords(decide(loop(state), { ...NO_REQUESTS, ...requests }, NOW))).toMatch(expected);
});

test('The status of a timed wait gives its reason and its end', () => {
  const state = loop({ wait });
  expect(statusOf(state, decide(state, NO_REQUESTS, NOW), NO_REQUESTS)).toMatchObject({
    state: 'waiting',
    outcome: null,
    reason: 'cooldown',
    wakeAt: '2026-01-01T00:01:00.000Z',
  });
});

describe('lanes', () => {
  const next = (state: LoopState, requests = {}): string =>
    inWords(decide(state, { ...NO_REQUESTS, ...requests }, NOW));
  const parallel = (rest = {}): LoopState =>
    loop({ board: board('abc', { concurrent: true }), limits: limits({ parallel: 2, ...rest }) });
  const twoRunning = (rest = {}) => {
    const [one, a] = start(parallel(rest));
    const [state, b] = start(one);
    return { state, a, b };
  };

  test('Tasks fill the lanes, and the next takes the lane that frees up', () => {
    const { state, a, b } = twoRunning();
    expect([a, b]).toMatchObject([
      { lane: 0, seq: 1, task: task('a') },
      { lane: 1, seq: 2, task: task('b') },
    ]);
    expect(next(state)).toBe('wait: busy');
    expect(start(finish(state, b, DONE))[1]).toMatchObject({ lane: 1, task: task('c') });
  });

  test('An unfinished task goes first, back to the lane that holds its work', () => {
    const { state, a, b } = twoRunning();
    const idle = finish(finish(state, a, DONE), b, { ...REJECTED, board: board('cb', { concurrent: true }) });
    expect(start(idle)[1]).toMatchObject({ lane: 1, task: task('b') });
  });

  test('Running iterations count against the limit, and a refunded one frees its place', () => {
    const { state, a, b } = twoRunning({ maxIterations: 2, parallel: 3, hasFallback: true });
    expect(next(finish(state, a, DONE))).toBe('wait: busy');
    expect(next(finish(finish(state, a, DONE), b, DONE))).toMatch(/^limit/);
    expect(next(finish(state, a, troubled('usage-limit')))).toBe('run a on the fallback');
  });

  test('No ending comes while a lane runs', () => {
    const { state, a } = twoRunning();
    expect(next(finish(state, a, DONE), stop)).toBe('wait: busy');
    expect(next(finish(state, a, { ...DONE, board: board('') }))).toBe('wait: busy');
    expect(next(finish(state, a, troubled('auth')))).toBe('wait: busy');
  });

  test('Work in the checkout itself runs alone', () => {
    const [state, assignment] = start({ ...parallel(), board: board('abc') });
    expect(assignment.lane).toBeNull();
    expect(next({ ...state, board: board('abc', { concurrent: true }) })).toBe('wait: busy');
  });

  test('A task is set aside after its last attempt, in a lane or not', () => {
    const { state, a, b } = twoRunning({ maxAttempts: 2 });
    const once = finish(finish(state, a, DONE), b, REJECTED);
    const asideAfter = (from: LoopState) => decide(finish(...start(from), REJECTED), NO_REQUESTS, NOW);
    expect(asideAfter(once)).toMatchObject({ kind: 'set-aside', task: b.task });
    expect(asideAfter({ ...once, board: board('b') })).toMatchObject({ kind: 'set-aside', task: b.task });
  });

  test("One lane's cooldown does not shorten another's usage-limit wait", () => {
    const { state, a, b } = twoRunning({ cooldownMs: 1000 });
    const limited = finish(state, a, troubled('usage-limit', NOW + MINUTE));
    expect(next(finish(limited, b, DONE))).toMatch(/^wait 62s: usage limit/);
  });
});
