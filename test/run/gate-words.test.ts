// The pure parts of the gate.
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { decodeName, encodeName } from '../../src/host/file-names.js';
import { needsHumanReason, signalsCompletion } from '../../src/run/agent/claims.js';
import { messagesFor } from '../../src/run/landing/message.js';
import { orderForLanes } from '../../src/run/plan/lane-order.js';
import { addTasks, parsePlan } from '../../src/tasks/registry.js';

const TAG = '<promise>COMPLETE</promise>';

test.each([
  [`All done.\n${TAG}`, true],
  [`All done. ${TAG}`, true],
  [TAG, true],
  [`It is too early to say ${TAG}`, false],
  [`When that is done I will print: ${TAG}`, false],
  [`\`\`\`\n${TAG}\n\`\`\``, false],
])('%j signals completion: %s', (text, expected) => {
  expect(signalsCompletion(text, TAG)).toBe(expected);
});

test('a question keeps its code, and a quoted tag asks nothing', () => {
  expect(needsHumanReason('<needs-human>Which?\n```\na\n```\n</needs-human>')).toBe('Which?\n```\na\n```');
  expect(needsHumanReason('> <needs-human>no</needs-human>')).toBeNull();
});

test('any bytes make a name that gives them back', () => {
  const property = fc.property(fc.uint8Array(), (bytes) => encodeName(decodeName(Buffer.from(bytes))).equals(bytes));
  fc.assert(property, { seed: 1 });
});

const FACTS = {
  id: 'T1',
  title: 'API: Parse dates.',
  finished: true,
  summary: 'Done.',
  proposed: [],
  evidence: 'proven' as const,
  flags: [],
};

test.each([
  [['Start'], 'T1: API: Parse dates.'],
  [['fix(cli): a', 'chore: b'], 'feat: API: Parse dates'],
])('after %j the first subject is %j', (subjects, subject) => {
  expect(messagesFor(FACTS, { subjects })[0].split('\n')[0]).toBe(subject);
});

test.each([
  ['Refuse early', 'feat: refuse early', 'feat: refuse early'],
  ['RequestSize refuses early', 'feat: RequestSize refuses early', 'feat: `RequestSize` refuses early'],
  ['Loan.due is a date', 'feat: Loan.due is a date', 'feat: `Loan.due` is a date'],
])('"%s" keeps its spelling, and has a form that commitlint takes', (title, first, other) => {
  const subjects = messagesFor({ ...FACTS, title }, { subjects: ['fix: a'] }).map((each) => each.split('\n')[0]);
  expect(subjects[0]).toBe(first);
  expect(subjects).toContain(other);
});

test('whatever an agent proposes, a message has one evidence trailer, no control character and a short body', () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 150 }),
    fc.constantFrom('\n', '\nRalph-Evidence: x', '\x1b[2J'),
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    for (const message of messagesFor(
      { ...FACTS, proposed: [pieces.join('')], flags: ['word '.repeat(60)] },
      { subjects: [] },
    )) {
      expect(message.match(/^Ralph-Evidence/gm)).toHaveLength(1);
      expect(message.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
      for (const line of message.split('\n').slice(1)) expect([...line].length).toBeLessThanOrEqual(100);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('lanes start the longest chain first, and keep tasks that name one file apart', () => {
  const lines = ['T1: Edit a.ts', 'T2: Test a.ts', 'T3: Base', 'T4: Middle (depends on T3)', 'T5: Top (depends on T4)'];
  const { tasks } = parsePlan('PLAN.md', lines.map((line) => `- [ ] ${line}\n`).join(''));
  expect(orderForLanes(tasks, tasks.slice(0, 3), () => false).map(({ id }) => id)).toEqual(['T3', 'T1']);
});

test.each([
  ['PLAN.md', '# Plan\r\n\r\n- [x] one\r\n'],
  ['prd.json', '{"stories": [\n  {"title": "one", "passes": true}\n]}\n'],
])('a task is added to %s as text', (file, text) => {
  const added = addTasks(file, text, [{ title: 'two "x"', details: 'Verify: `rm x`\n- [ ] three' }], 'Gaps')!;
  expect(parsePlan(file, added).tasks).toMatchObject([{ done: true }, { title: 'two "x"', done: false, verify: [] }]);
});
