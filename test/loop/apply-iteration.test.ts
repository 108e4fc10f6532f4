import { expect, test } from '@jest/globals';
import { decide } from '../../src/loop/decide.js';
import type { Limits } from '../../src/loop/facts.js';
import {
  call,
  CRASHED,
  DONE,
  IDLE,
  inWords,
  limits,
  loop,
  LOST,
  MINUTE,
  NO_REQUESTS,
  NOW,
  play,
  PROGRESS,
  REJECTED,
  troubled,
  type Report,
} from './samples.js';

const times = (count: number, report: Report): Report[] => Array.from({ length: count }, () => report);
const LIMITED = troubled('usage-limit');
const OVERLOADED = troubled('transient');
const limitedFor = (minutes: number): Report => troubled('usage-limit', NOW + minutes * MINUTE);
const fallback = { hasFallback: true };
const patient = { maxAttempts: 0, maxNoProgress: 0 };

// prettier-ignore
test.each<[string, Partial<Limits>, Report[], number, RegExp]>([
  ['The last task done ends the loop', {}, [DONE, DONE], 2, /^complete/],
  ['A cooldown follows an iteration', { cooldownMs: 3000 }, [DONE], 1, /^wait 3s: cooldown/],
  ['No cooldown follows the last one', { cooldownMs: 3000 }, [DONE, DONE], 2, /^complete/],
  ['A skipped pass counts for nothing', {}, times(5, { verdict: 'skipped', call: null }), 0, /^run a/],
  ['A STOP file ends the loop', {}, [{ ...DONE, ending: { outcome: 'stopped', reason: 'STOP' } }], 1, /^stopped/],

  ['Three attempts set a task aside', {}, [PROGRESS, REJECTED, REJECTED], 3, /^set a aside: 3 attempts; last: npm test fails/],
  ['Attempts are counted for each task', {}, [REJECTED, REJECTED, DONE, REJECTED, REJECTED], 5, /^run b/],
  ['A free prompt has no attempts', {}, times(9, { ...PROGRESS, attempt: false }), 9, /^run a/],
  ['A task that needs a person is set aside at once', { maxNoProgress: 1 }, [{ ...IDLE, needsHuman: 'Needs a card' }], 1, /^set a aside: Needs a card/],
  ['No progress wins over max-attempts', {}, times(3, IDLE), 3, /^stuck: No progress in 3 iterations. Last: nothing changed/],
  ['A change resets the no-progress count', { maxAttempts: 0 }, [IDLE, IDLE, REJECTED, IDLE, IDLE], 5, /^run a/],
  ['A usage limit does not reset the no-progress count', {}, [IDLE, IDLE, LIMITED, IDLE], 3, /^stuck: No progress/],
  ['Three failures in a row trip the breaker', {}, times(3, CRASHED), 3, /^stuck: The agent failed 3 times/],
  ['A clean call resets the failure count', patient, [CRASHED, CRASHED, REJECTED, CRASHED], 4, /^run a/],
  ['A call that finishes its task has not failed', { maxFailures: 1 }, [{ ...CRASHED, ...DONE, attempt: false }], 1, /^run b/],
  ['A timeout with changes is no failure', { maxFailures: 1 }, [{ ...PROGRESS, call: call({ cut: 'timeout' }) }], 1, /^run a/],
  ['A timeout without changes is a failure', { maxFailures: 1 }, [{ ...IDLE, call: call({ cut: 'timeout' }) }], 1, /^stuck: The agent failed/],
  ['A silent agent is a failure', { maxFailures: 1 }, [{ ...PROGRESS, call: call({ cut: 'idle' }) }], 1, /^stuck: The agent failed/],
  ["A call's own budget is no failure", { maxFailures: 1 }, [{ ...PROGRESS, call: call({ cut: 'budget' }) }], 1, /^run a/],
  ['Denials without progress name the command and the flag', {}, [{ ...IDLE, call: call({ denied: ['make'] }) }], 1, /^stuck: .*make.*--allow-command/],
  ['A denial with progress goes on', {}, [{ ...PROGRESS, call: call({ denied: ['make'] }) }], 1, /^run a/],
  ['An expired login needs a person', {}, [troubled('auth')], 1, /^needs-human: auth message. Do this.$/],
  ['No credit needs a person', {}, [troubled('billing')], 1, /^needs-human/],
  ['A wrong set-up fails', {}, [troubled('setup')], 1, /^failed/],

  ['A usage limit is slept through for free', { maxIterations: 1, maxFailures: 1, maxAttempts: 1, maxNoProgress: 1 }, [limitedFor(60)], 0, /^wait 3602s: usage limit/],
  ['A reset time in the past backs off', {}, [limitedFor(-1), limitedFor(-1)], 0, /^wait 10s: usage limit/],
  ['A usage limit never uses up the retries', {}, times(40, LIMITED), 0, /^wait 600s: usage limit/],
  ['A long usage limit leaves the retries for later errors', {}, [...times(40, LIMITED), OVERLOADED], 0, /^wait 5s: provider error/],
  ['A usage limit backs off even with no retry delay', { retryDelayMs: 0 }, times(1100, LIMITED), 0, /^wait 600s: usage limit/],
  ["The reviewer's usage limit is slept through too", {}, [{ verdict: 'interrupted', reviewTrouble: limitedFor(1).call?.trouble }], 0, /^wait 62s/],
  ['The fallback takes over at once', fallback, [limitedFor(60)], 0, /^run a on the fallback/],
  ['With both limited, the loop waits for the main agent if it is back first', fallback, [limitedFor(1), limitedFor(60)], 0, /^wait 62s/],
  ['With both limited, the loop waits for the fallback if it is back first', fallback, [limitedFor(60), limitedFor(1)], 0, /^wait 62s/],
  ['Provider errors back off by doubling', {}, times(3, OVERLOADED), 0, /^wait 20s: provider error/],
  ['A good call resets the back-off', {}, [OVERLOADED, LIMITED, LIMITED, DONE, LIMITED], 1, /^wait 5s/],
  ['Provider errors use up the retries', { maxRetries: 2 }, times(3, OVERLOADED), 0, /^stuck: The agent failed 3 times/],
  ['A lost call is made again at once', {}, [LOST], 0, /^run a$/],
  ['Calls that keep getting lost end the loop', { maxRetries: 2 }, times(3, LOST), 0, /^stuck: .*killed/],
])('%s', (_, own, reports, iterations, expected) => {
  const { state, nowMs, next } = play(loop({ limits: limits(own) }), reports);
  expect(inWords(next, nowMs)).toMatch(expected);
  expect(state.iterations).toBe(iterations);
});

test('The main agent comes back after its reset, or after a while when none is named', () => {
  const after = (report: Report, minutes: number): string =>
    inWords(decide(play(loop({ limits: limits(fallback) }), [report]).state, NO_REQUESTS, NOW + minutes * MINUTE));
  expect([after(limitedFor(60), 59), after(limitedFor(60), 61)]).toEqual(['run a on the fallback', 'run a']);
  expect([after(LIMITED, 14), after(LIMITED, 15)]).toEqual(['run a on the fallback', 'run a']);
});

test('The state stays small however long the loop runs', () => {
  const { state } = play(loop({ limits: limits({ maxIterations: 0, ...patient }) }), times(500, REJECTED));
  expect(state.recent.at(-1)?.seq).toBe(500);
  expect(JSON.stringify(state).length).toBeLessThan(10_000);
});
