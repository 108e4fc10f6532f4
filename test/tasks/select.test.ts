import { expect, test } from '@jest/globals';
import { parsePlan } from '../../src/tasks/registry.js';
import { survey, type SurveyOptions } from '../../src/tasks/select.js';
import { drive, lines, PLAN } from './reading.js';

function standing(tasks: string[], options?: SurveyOptions): Record<string, unknown> {
  const { ready, held, ...counts } = survey(parsePlan(PLAN, lines(...tasks)), options);
  return { ...counts, ready: ready.map(({ id }) => id), held: held.map(({ task, why }) => `${task.id}: ${why}`) };
}

test('the counts tell required work from optional work', () => {
  expect(standing(['- [x] T1 List', '- [ ] T2 Lend', '- [!] T3 Pay', '- [ ] T4 Themes (optional)'])).toEqual({
    total: 4,
    done: 1,
    open: 3,
    required: 2,
    blocked: 1,
    ready: ['T2'],
    held: ['T3: marked as blocked'],
  });
});

test('once the last task is done, nothing is ready or required', () => {
  expect(standing(['- [x] T1 List'])).toMatchObject({ ready: [], held: [], required: 0 });
});

test('a task that is set aside holds its dependants at any distance, and the rest goes on', () => {
  const tasks = ['- [ ] T1 List', '- [ ] T2 Lend (after T1)', '- [ ] T3 Renew (after T2)', '- [ ] T4 Register'];
  expect(standing(tasks, { setAside: new Map([['T1', 'failed 3 times']]) })).toMatchObject({
    ready: ['T4'],
    held: ['T1: failed 3 times', 'T2: depends on T1', 'T3: depends on T2'],
  });
});

test.each([
  ['Manual: buy a domain', 'T2: depends on T1 (manual)'],
  ['Buy a domain (optional)', 'T2: depends on T1 (optional)'],
])('a task that waits for %j is held, with the reason', (title, reason) => {
  expect(standing([`- [ ] T1 ${title}`, '- [ ] T2 Publish (depends on: T1)'])).toMatchObject({
    ready: [],
    held: expect.arrayContaining([reason]),
  });
});

test('tasks in a cycle are held until one of them is done', () => {
  const rest = ['- [ ] T2 Lend (depends on: T1)', '- [ ] T3 Register'];
  expect(standing(['- [ ] T1 List (depends on: T2)', ...rest])).toMatchObject({
    ready: ['T3'],
    held: ['T1: in a dependency cycle: T1 → T2 → T1', 'T2: in a dependency cycle: T1 → T2 → T1'],
  });
  expect(standing(['- [x] T1 List (depends on: T2)', ...rest])).toMatchObject({ ready: ['T2', 'T3'], held: [] });
});

test('"blocked by" a task ends when that task is done', () => {
  expect(drive(lines('- [!] T1 Lend (blocked by T2)', '- [ ] T2 List')).batches.flat()).toEqual(['T2', 'T1']);
});

test('with no dependencies stated, the tasks of one section run together', () => {
  const text = lines('## Books', '- [ ] T1 List', '- [ ] T2 Search', '## Loans', '- [ ] T3 Lend');
  expect(drive(text, PLAN, true).batches).toEqual([['T1', 'T2'], ['T3']]);
});

test('nesting alone does not let tasks of different sections run together', () => {
  const text = lines('## Books', '- [ ] T1 List', '  - [ ] T2 Sort', '## Loans', '- [ ] T3 Lend');
  expect(drive(text, PLAN, true).batches).toEqual([['T1'], ['T2'], ['T3']]);
});
