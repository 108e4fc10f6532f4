import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { PullFacts, Watch } from '../../src/loop/job.js';
import { afterAttempt, afterLook, mayMerge, nextMove, NO_WATCH } from '../../src/loop/next-move.js';

const GREEN: PullFacts = {
  head: 'a',
  base: 'main',
  mergeability: 'ready',
  hasChecks: true,
  isPending: false,
  failed: [],
  unallowed: [],
  missingCi: null,
  objection: null,
  request: null,
};
const RULES = { merges: true, maxAttempts: 3 };
const red = { id: '1', name: 'test', canRerun: false };
const secondLook: Watch = { ...NO_WATCH, head: 'a', looks: 1 };

test.each<[Partial<PullFacts>, string]>([
  [{}, 'merge'],
  [{ hasChecks: false }, 'wait'],
  [{ failed: [red], isPending: true }, 'wait'],
  [{ failed: [red] }, 'repair'],
  [{ failed: [{ ...red, canRerun: true }] }, 'rerun'],
  [{ unallowed: ['deploy'] }, 'give-up'],
  [{ mergeability: 'draft' }, 'wait'],
  [{ mergeability: 'queued' }, 'wait'],
  [{ mergeability: 'unapproved' }, 'wait'],
  [{ mergeability: 'checking' }, 'wait'],
  [{ mergeability: 'behind' }, 'catch-up'],
  [{ mergeability: 'conflict', request: 'a thread' }, 'catch-up'],
  [{ request: 'a thread', failed: [red] }, 'answer'],
])('on the second look at a request with %j, the move is %s', (change, kind) => {
  expect(nextMove({ ...GREEN, ...change }, secondLook, RULES).kind).toBe(kind);
});

test('the wait before a merge with no CI does not say that CI is running', () => {
  const move = nextMove({ ...GREEN, hasChecks: false }, secondLook, RULES);
  expect(move).toEqual({ kind: 'wait', why: expect.stringContaining('in case CI starts') });
});

test('a request that once had checks is not merged without them, however long they take', () => {
  const bare = { ...GREEN, head: 'b', hasChecks: false };
  const watch = { ...afterLook(afterLook(NO_WATCH, GREEN), bare), looks: 100 };
  expect(nextMove(bare, watch, RULES)).toMatchObject({ kind: 'wait', why: expect.stringContaining('earlier commit') });
});

test("a merge that keeps being refused ends with the forge's reason", () => {
  const watch = ['merge a', 'merge a', 'merge a'].reduce(afterAttempt, {
    ...secondLook,
    refusal: 'A rule forbids it.',
  });
  expect(nextMove(GREEN, watch, RULES)).toMatchObject({
    kind: 'give-up',
    why: expect.stringContaining('A rule forbids it.'),
  });
});

test('whatever a request shows, it is merged only when nothing stands in the way', () => {
  const seldom = <T>(value: T, usual: T) => fc.constantFrom(usual, usual, usual, value);
  const facts = fc.record({
    mergeability: fc.constantFrom(
      'ready',
      'ready',
      'ready',
      'checking',
      'behind',
      'draft',
      'queued',
      'unapproved',
      'blocked',
    ),
    hasChecks: fc.boolean(),
    isPending: seldom(true, false),
    failed: seldom([red], []),
    unallowed: seldom(['deploy'], []),
    missingCi: seldom('CI', null),
    objection: seldom('a person', null),
    request: seldom('a thread', null),
  });
  const property = fc.property(facts, fc.boolean(), (change, merges) => {
    const pull = { ...GREEN, ...change };
    const move = nextMove(pull, { ...secondLook, looks: 9 }, { ...RULES, merges });
    expect(move.kind === 'merge').toBe(merges && mayMerge(pull));
  });
  fc.assert(property, { seed: 24, numRuns: 1000 });
});
