import { expect, test } from '@jest/globals';
import { matchTasks } from '../../src/tasks/identity.js';
import { parsePlan } from '../../src/tasks/registry.js';
import { lines, PLAN, tasksOf } from './reading.js';

/** For each task of `before`, its position among the tasks of `after`; -1 when it vanished. */
function positions(before: string[], after: string[]): number[] {
  const read = (plan: string[]) =>
    tasksOf(parsePlan(PLAN, lines(...plan.map((line) => (/^[#-]/.test(line) ? line : `- [ ] ${line}`)))));
  const [olds, news] = [read(before), read(after)];
  const matches = matchTasks(olds, news);
  return olds.map((task) => news.findIndex(({ id }) => id === matches.get(task.id)));
}

test.each([
  'Add the overdue reminder e-mail',
  'add the **overdue** reminder e-mail',
  'Added overdue reminder e-mails',
  'Implement e-mail reminders for overdue loans',
  'Add the overdue reminder e-mail (sent daily from cron, see src/jobs/remind.ts for the schedule)',
])('a task keeps its identity when reworded to %j', (title) => {
  expect(positions(['List the books', 'Add the overdue reminder e-mail'], [title, 'List the books'])).toEqual([1, 0]);
});

test.each([
  ['reordered', ['List', 'Lend', 'Renew'], ['Renew', 'List', 'Lend'], [1, 2, 0]],
  ['joined by new ones', ['List', 'Lend'], ['Register', 'List', 'Search', 'Lend'], [1, 3]],
  ['renumbered', ['T1: List', 'T2: Lend'], ['T1: Register', 'T2: List', 'T3: Lend'], [1, 2]],
  ['given ids', ['List', 'Lend'], ['T1: List', 'T2: Lend'], [0, 1]],
  ['reworded under their ids', ['T1: Lend a book', 'T2: Fines'], ['T1: Lend copies to members', 'T2: Fines'], [0, 1]],
  [
    'renamed above the same id and details',
    ['T1: Lend\n  Two weeks, one copy.'],
    ['T1: Loans\n  Two weeks, one copy.'],
    [0],
  ],
  ['moved to Completed', ['List', 'Lend'], ['Lend', '## Completed', '- [x] List'], [1, 0]],
])('tasks are followed when %s', (_, before, after, expected) => {
  expect(positions(before, after)).toEqual(expected);
});

test.each([
  ['position', ['Test', 'Test'], ['Test', '- [x] Test'], [0, 1]],
  ['section', ['## Books', 'Test', '## Loans', 'Test'], ['## Loans', 'Test', '## Books', 'Test'], [1, 0]],
  ['details', ['Test\n  books', 'Test\n  loans'], ['Test\n  loans', 'Test\n  books'], [1, 0]],
  ['id', ['T1: Test', 'T2: Test'], ['T2: Test', 'T1: Test'], [1, 0]],
  ['section when one is added', ['## Loans', 'Test'], ['## Books', 'Test', '## Loans', 'Test'], [1]],
  ['section when one is deleted', ['## Books', 'Test', '## Loans', 'Test'], ['## Loans', 'Test'], [-1, 0]],
  ['status when the first is filed away', ['Test', 'Test'], ['Test', '## Completed', '- [x] Test'], [1, 0]],
])('repeated titles are told apart by %s', (_, before, after, expected) => {
  expect(positions(before, after)).toEqual(expected);
});

test.each([
  ['deleted', ['List', 'Lend'], ['List'], [0, -1]],
  ['replaced under its id', ['T1: List', 'T2: Lend a book'], ['T1: List', 'T2: Write the changelog'], [0, -1]],
  [
    'replaced by its like',
    ['Test the books API', 'Test the loans API'],
    ['Test the books API', 'Test the fines API'],
    [0, -1],
  ],
])('a task that is %s has vanished', (_, before, after, expected) => {
  expect(positions(before, after)).toEqual(expected);
});
