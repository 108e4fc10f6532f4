import { expect, test } from '@jest/globals';
import { messageOf, RalphError } from '../../src/loop/errors.js';
import { clip, commandLabel, formatCost, formatDuration } from '../../src/loop/format.js';
import { makeSerial } from '../../src/loop/serial.js';
import { addSpend, NO_SPEND, type Spend } from '../../src/loop/spend.js';

test.each([
  ['npm test', 'npm test'],
  ['npm run lint -- --fix', 'npm run lint …'],
  ['TOKEN=secret npm test', 'npm test'],
  [`A="my secret words" B='more secret words' npm test`, 'npm test'],
  ['deploy --token=secret', 'deploy …'],
  ['TOKEN=secret', '…'],
])('The label of `%s` is `%s`', (command, label) => {
  expect(commandLabel(command)).toBe(label);
});

test('Durations carry over into the next unit', () => {
  expect([1240, 59_600, 90_000, 3_599_600, 5_400_000].map(formatDuration)).toEqual([
    '1.2s',
    '1m',
    '1m 30s',
    '1h',
    '1h 30m',
  ]);
});

test('Clipping never leaves half a character', () => {
  expect([clip('a😀b', 3), clip('a😀b', 4)]).toEqual(['a…', 'a😀b']);
});

test('Ten dimes make a dollar, and one unknown cost makes the total a lower bound', () => {
  const total = Array<Spend>(10)
    .fill({ ...NO_SPEND, costUsd: 0.1 })
    .reduce(addSpend);
  expect(total.costUsd).toBe(1);
  expect(formatCost(addSpend(total, { ...NO_SPEND, costBasis: 'unknown' }))).toBe('at least $1.00');
});

test('The message of a wrapped error is that of our own error inside it', () => {
  const ours = new RalphError('Install git.', { cause: new Error('ENOENT') });
  expect(messageOf(new Error('Activity failed', { cause: ours }))).toBe('Install git.');
});

test('Serial work keeps its order and goes on after a failure', async () => {
  const serial = makeSerial();
  const order: string[] = [];
  const failing = serial(async () => {
    await new Promise(setImmediate);
    order.push('first');
    throw new Error('no');
  });
  await serial(async () => order.push('second'));
  await expect(failing).rejects.toThrow('no');
  expect(order).toEqual(['first', 'second']);
});
