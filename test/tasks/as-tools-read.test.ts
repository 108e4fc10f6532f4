// Plans are read and marked as the tools that own them do, and as people write them.
import { describe, expect, test } from '@jest/globals';
import { surveyChosen } from '../../src/run/phases/build/only.js';
import { findTaskFile, findUsualTaskFile, readTaskText } from '../../src/run/plan/task-source.js';
import { resolveSettings } from '../../src/settings/resolve.js';
import { addTasks, markTask, parsePlan } from '../../src/tasks/registry.js';
import { scratch, write, type Files } from '../support/scratch.js';
import { dependencies, json, lines, PLAN, sketch } from './reading.js';

function found(files: Files, flags = {}, find = findTaskFile) {
  const dir = write(scratch(), files);
  const file = find({ dir, settings: resolveSettings(dir, flags, { HOME: dir }).settings, env: {}, branch: 'main' })!;
  return { file, plan: parsePlan(file, readTaskText(dir, file)!) };
}

describe('beads', () => {
  const FILE = '.beads/issues.jsonl';
  const row = (more: object) => `${JSON.stringify({ id: 'x-1', title: 'Lend', status: 'open', ...more })}\n`;

  test.each([
    [{ defer_until: '2999-01-01T00:00:00Z' }, ['optional: Lend']],
    [{ defer_until: '2001-01-01T00:00:00Z' }, ['open: Lend']],
    [{ status: 'in_progress' }, ['open: Lend']],
    [{ status: 'draft' }, ['optional: Lend']],
    [{ status: 'review' }, ['manual: Lend']],
    [{ status: 'hooked' }, ['blocked: Lend']],
    [{ issue_type: 'merge-request' }, []],
  ])('an issue with %j reads as %j', (more, expected) => expect(sketch(row(more), FILE)).toEqual(expected));

  test('each mark is a whole second newer than the row was, so that an import takes it', () => {
    const open = row({ updated_at: '2025-03-01T12:00:00.25+02:00' });
    const closed = markTask(FILE, open, 'x-1', true);
    const time = '2025-03-01T10:00:02Z';
    expect(JSON.parse(closed)).toMatchObject({ status: 'closed', updated_at: time, closed_at: time });
    expect(markTask(FILE, open.replace('"open"', '"closed"'), 'x-1', true)).toBe(closed);
    expect(markTask(FILE, closed, 'x-1', true)).toBe(closed);
    const reopened = JSON.parse(markTask(FILE, closed, 'x-1', false));
    expect(reopened).toMatchObject({ status: 'open', updated_at: '2025-03-01T10:00:03Z', closed_at: null });
  });
});

test("Task Master: a subtask's bare id is a sibling's, or else a task's", () => {
  const task = (id: number, more = {}) => ({ id, title: `Step ${id}`, status: 'pending', ...more });
  const tasks = [task(1), task(2, { subtasks: [task(1), task(2, { dependencies: [1, 11] })] }), task(11)];
  expect(dependencies(json({ tasks }), '.taskmaster/tasks/tasks.json')['2.2']).toEqual(['2.1', '11']);
});

describe('Backlog.md', () => {
  const BOARD = {
    'backlog.config.yml': 'statuses: ["Next", "Shipped"]\r\nbacklog_directory: "planning/board"\r\n',
    'planning/board/tasks/task-1 - Lend.md': '---\nid: task-1\ntitle: Lend\nstatus: Shipped\n---\n',
  };
  test.each([{}, { 'task-file': 'planning/board' }, { 'task-file': 'planning/board/tasks/' }])(
    'a board in a folder of its own is read with %j',
    (flags) => {
      const { file, plan } = found(BOARD, flags);
      expect([file, plan.format, plan.tasks[0]!.done]).toEqual(['planning/board/tasks', 'backlog', true]);
    },
  );

  test('a plain file that is called tasks stays a file', () => {
    expect(found({ tasks: '- [ ] Lend\n' }, { 'task-file': 'tasks' }).plan.format).toBe('markdown');
  });
});

describe('OpenSpec', () => {
  const [OWN, NESTED] = ['openspec/changes/loans/tasks.md', 'openspec/changes/loans/backend/tasks.md'];

  test('every box counts', () => {
    const text = lines('## 1. Optional', '- [ ] 1.1 Lend', '## 2. More', '- [ ] 2.1 Renew (optional)');
    expect(sketch(text, OWN)).toEqual(['open: Lend', 'open: Renew (optional)']);
  });

  test("a change's other list is named while its own is open, and is the plan after that", () => {
    const files = { [OWN]: '- [ ] 1.1 Agree\n', [NESTED]: '- [ ] 1.1 Lend\n' };
    expect(found(files)).toMatchObject({ file: OWN, plan: { problems: [expect.stringContaining(NESTED)] } });
    expect(found({ ...files, [OWN]: '- [x] 1.1 Agree\n' }).file).toBe(NESTED);
  });
});

test('a prd.json in any folder counts as a plan, unless there is a usual one or it is archived', () => {
  const prd = json({ userStories: [{ title: 'Lend', passes: false }] });
  expect(found({ 'tasks/prd.json': prd, 'archive/prd.json': prd }, {}, findUsualTaskFile).file).toBe('tasks/prd.json');
  expect(found({ 'tasks/prd.json': prd, [PLAN]: '- [ ] Lend\n' }).file).toBe(PLAN);
});

describe('a list of completed work', () => {
  const planWith = (tick: string) =>
    lines(
      '# Plan',
      '### Task 1.1: Lend a book',
      '- [ ] It works',
      '### Task 1.2: Renew',
      '- [ ] It works',
      '## Completed',
      tick,
    );

  test('finishes the task whose id it ticks, which can be opened again', () => {
    const text = planWith('- [x] Task 1.1: Lend a book');
    expect(sketch(text)).toEqual(['done: Lend a book', 'open: Renew']);
    expect(sketch(markTask(PLAN, text, 'Task 1.1', false))).toEqual(['open: Lend a book', 'open: Renew']);
  });

  test('says nothing of a task that only shares an id with older work', () => {
    expect(sketch(planWith('- [x] Task 1.1: Print fines'))[0]).toBe('open: Lend a book');
  });
});

test.each(['lib#T1', 'acme/lib#1', '../lib T1', 'docs/other.md T1', 'https://example.com/lib/issues/1'])(
  "a dependency on %s is reported, and is none of this plan's tasks",
  (name) => {
    const plan = parsePlan(PLAN, lines('- [ ] T1: Bump', `- [ ] T2: Use it (depends on: ${name})`));
    expect([plan.tasks[1]!.dependsOn, plan.problems]).toEqual([[], [expect.stringContaining(name)]]);
  },
);

test.each<[string, string[], boolean]>([
  ['Change the unit test (TDD — red)', [], true],
  ['[RED] Test late fees', [], true],
  ['Test late fees', ['Add a case', 'Run it — the test MUST fail'], true],
  ['Reproduce the crash', ['Run: `pytest`', 'Expected: FAIL', 'The other tests must pass'], true],
  ['Test late fees', ['Run it, the test must fail', 'Implement the fee'], false],
  ['Test and charge late fees', ['Confirm the test fails', 'Add the fee to loan.js', 'The tests must now pass'], false],
  ['Charge late fees', ['Write a failing test'], false],
  ['Paint the button (red)', [], false],
  ['Test bad input', ['The test must fail when the date is empty'], false],
])('"%s" with the steps %j is only about failing tests: %s', (title, steps, expected) => {
  const text = lines(`- [ ] ${title}`, ...steps.map((step) => `  - ${step}`));
  expect(parsePlan(PLAN, text).tasks[0]!.testsFirst).toBe(expected);
});

test.each([
  ['`grep -c old a.txt` returns 0', '! grep -c old a.txt'],
  ['`grep -rn old src` should show 0 matches', '! grep -rn old src'],
  ['`cd a && grep -ic old b` → `0`', '! (cd a && grep -ic old b)'],
  ['`grep -r old src | wc -l` prints 0', 'test $(grep -r old src | wc -l) -eq 0'],
  ['`grep -q new a.txt` returns 0', 'grep -q new a.txt'],
  ['`npm test` returns 0', 'npm test'],
])('Verify: %s is run as %s', (line, command) => {
  expect(parsePlan(PLAN, lines('- [ ] Remove it', `  - Verify: ${line}`)).tasks[0]!.verify).toEqual([command]);
});

test('choosing a task chooses all that is nested in it', () => {
  const plan = parsePlan(PLAN, lines('- [x] T1: Loans', '  - [x] T2: Lend', '    - [ ] T3: Log it', '- [ ] T4: Fines'));
  expect(surveyChosen(plan, ['t1'], {}).ready.map(({ id }) => id)).toEqual(['T3']);
});

test.each(['Check it (optional)', 'Manual: sort', 'T1: Sort', 'Sort (depends on: T9)'])(
  'a new task called "%s" is not added as it is',
  (title) => expect(addTasks(PLAN, '- [x] T1: Lend\n', [{ title, details: '' }], 'Gaps')).toBeNull(),
);

test('a task that is added to a list of SpecKit gets the next id', () => {
  const text = addTasks('specs/001-a/tasks.md', '- [x] T009 [P] Lend\n', [{ title: 'Renew', details: '' }], 'Gaps');
  expect(text).toContain('- [ ] T010 Renew');
});
