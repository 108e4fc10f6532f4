import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { MergeQueue } from '../../src/loop/merge-queue.js';

function queueOf(count: number): MergeQueue {
  const queue = new MergeQueue();
  for (let seq = 1; seq <= count; seq++) queue.join(seq);
  return queue;
}

test('the first lands, and the others are checked on top of those ahead as far as there are slots', () => {
  const queue = queueOf(4);
  expect([1, 2, 3, 4].map((seq) => queue.next(seq, 3))).toMatchObject([
    { kind: 'land' },
    { kind: 'check', ahead: [1] },
    { kind: 'check', ahead: [1, 2] },
    { kind: 'wait' },
  ]);
});

test('when one fails, those behind it are checked again without it, and a landing changes nothing', () => {
  const queue = queueOf(3);
  queue.noteCheck(3, '', false);
  queue.noteCheck(2, '', false);
  expect(queue.next(3, 8)).toEqual({ kind: 'check', ahead: [1], without: '2' });
  queue.noteCheck(3, '2', true);
  queue.leave(1, true, 8);
  expect([queue.next(2, 8), queue.next(3, 8)]).toEqual([{ kind: 'land' }, { kind: 'wait' }]);
});

test('the window halves after a failure', () => {
  const queue = queueOf(8);
  queue.leave(1, false, 8);
  expect([5, 6].map((seq) => queue.next(seq, 8).kind)).toEqual(['check', 'wait']);
});

test('whatever the checks say, all leave in the order in which they came', () => {
  const steps = fc.array(fc.tuple(fc.nat(5), fc.boolean()), { maxLength: 60 });
  const property = fc.property(steps, (moves) => {
    const [queue, waiting] = [queueOf(6), [1, 2, 3, 4, 5, 6]];
    for (const [pick, passes] of moves) {
      const seq = waiting[pick % waiting.length];
      if (seq === undefined) return;
      const step = queue.next(seq, 4);
      expect(step.kind === 'land').toBe(seq === waiting[0]);
      if (step.kind === 'check') queue.noteCheck(seq, step.without, passes);
      if (step.kind === 'land') queue.leave(waiting.shift()!, passes, 4);
    }
  });
  fc.assert(property, { seed: 1 });
});
