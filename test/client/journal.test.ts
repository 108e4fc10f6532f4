import { expect, test } from '@jest/globals';
import type { Snapshot } from '../../src/service/cluster/snapshot.js';
import { Journal } from '../../src/client/views/journal.js';
import { doing, judged, running, snapshot, spent } from './snapshots.js';

const told = (journal: Journal, ...snapshots: Snapshot[]): string[] =>
  snapshots.flatMap((each) => journal.news(each).map(([text]) => text));

const current = [running(1)];
const ended = snapshot({ recent: [judged(1, 'done')] });
const story = [
  snapshot({ current }, [doing(1, ['Read a'])]),
  snapshot({ current }, [doing(1, ['Read a', 'Edit a'])]),
  ended,
  ended,
];
const verdict = [
  '#1 done: Task 1. Judged.',
  '   files: 2 read, 1 created, 0 edited · 3 tool calls · 50K tokens · $0.50 reported · 1m',
];

test('a pipe is told of each start, action and verdict once', () => {
  expect(told(new Journal(true), ...story)).toEqual([
    expect.stringMatching(/^#1 Task 1 \[/),
    '#1   Read a',
    '#1   Edit a',
    ...verdict,
  ]);
});

test('above the live view only the verdicts scroll', () => {
  expect(told(new Journal(false), ...story)).toEqual(verdict);
});

test("each run of an issue's loop has its verdict told, once", () => {
  const [first, second] = ['a', 'b'].map((run) => snapshot({ run, recent: [judged(1, 'done')] }));
  expect(told(new Journal(false), first, second, first, second)).toEqual([...verdict, ...verdict]);
});

test.each([
  ['CI', 'Waiting for CI.'],
  ['an issue labelled v1.2', 'Waiting for an issue labelled v1.2.'],
  ['The disk is full. Free some room', 'The disk is full. Free some room'],
])('a wait with the reason %j reads as a sentence', (reason, line) => {
  expect(told(new Journal(true), snapshot({ state: 'waiting', reason }))).toEqual([line]);
});

test('an agent that reports nothing gets no zeros', () => {
  const silent = judged(1, 'done', {
    ...spent(0),
    costBasis: 'unknown',
    toolCalls: 0,
    files: { read: 0, created: 1, edited: 2 },
  });
  expect(told(new Journal(false), snapshot({ recent: [silent] }))[1]).toBe('   files: 1 created, 2 edited · 1m');
});

test('an outage is told once each time it begins', () => {
  const down = snapshot({}, [], 'No answer.');
  expect(told(new Journal(true), down, down, snapshot({}), down)).toEqual(['No answer.', 'No answer.']);
});

test('a new phase counts its iterations afresh', () => {
  const plan = snapshot({ phase: 'plan', child: 'shop/plan', recent: [judged(1, 'done')] });
  expect(told(new Journal(false), plan, ended)).toEqual(['Phase: plan', ...verdict, 'Phase: build', ...verdict]);
});
