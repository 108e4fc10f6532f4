import { describe, expect, test } from '@jest/globals';
import { packFolder, withSetting } from '../../src/tasks/bundle.js';
import { howToMark, markTask, parsePlan } from '../../src/tasks/registry.js';
import { dependencies, drive, isComplete, json, lines, PLAN, sketch } from './reading.js';

describe('Kiro', () => {
  const file = '.kiro/specs/loans/tasks.md';
  const text = lines(
    '- [ ] 1. Books',
    '  - Keep them by ISBN',
    '  - [ ] 1.1 List them',
    '  - [ ]* 1.2 Test the list',
    '  - [-] 1.3 Search them',
    '- [ ] 2. Loans',
    '  - [ ]* 2.1 Test loans',
  );

  test('subtasks go one at a time, and a parent is ticked with its last required one', () => {
    const run = drive(text, file, true);
    expect(run.batches).toEqual([['1.1'], ['1.3'], ['2']]);
    expect(run.text).toBe(text.replace(/\[[ -]\] /g, '[x] '));
    expect(sketch(markTask(file, run.text, '1.1', false), file).slice(0, 2)).toEqual([
      'open: Books',
      'open: List them',
    ]);
  });

  test('a subtask is told what its parent says', () => {
    expect(parsePlan(file, text).tasks[1]?.details).toBe('This is a part of "Books".\nKeep them by ISBN');
  });
});

describe('Task Master', () => {
  const file = '.taskmaster/tasks/tasks.json';
  const task = (id: number, more = {}) => ({ id, title: `Task ${id}`, status: 'pending', ...more });
  const tagged = (...tasks: object[]): string => json({ master: { tasks } });

  test('subtasks wait for their siblings and for what their parent waits for', () => {
    const subtasks = [task(1, { dependencies: [2] }), task(2), task(3, { dependencies: ['1.1'] })];
    const run = drive(tagged(task(1, { subtasks, dependencies: ['2'], priority: 'high' }), task(2)), file);
    expect(run.batches.flat()).toEqual(['2', '1.2', '1.1', '1.3']);
    expect(run.text).not.toContain('pending');
  });

  test('what it would not offer is held, and nothing waits for a cancelled task', () => {
    const text = tagged(
      task(1, { status: 'review' }),
      task(2, { status: 'deferred', subtasks: [task(1)] }),
      task(3, { status: 'cancelled' }),
      task(4, { status: 'done', subtasks: [task(1)] }),
      task(5, { dependencies: [3] }),
    );
    expect(drive(text, file).batches).toEqual([['5']]);
  });

  test('a file from before tags is read, and a tag that is not there is refused', () => {
    expect(sketch(json({ tasks: [task(1)] }), file)).toEqual(['open: Task 1']);
    expect(() => parsePlan(file, withSetting(tagged(task(1)), 'loans'))).toThrow(/"loans".*it has: master/);
  });
});

describe('beads', () => {
  const file = '.beads/issues.jsonl';
  const issue = (id: string, more = {}, links: Record<string, string> = {}): string =>
    JSON.stringify({
      id,
      title: id,
      status: 'open',
      ...more,
      dependencies: Object.entries(links).map(([other, type]) => ({ issue_id: id, depends_on_id: other, type })),
    });

  test('priority and blocking links give the order, and an epic closes with its last child', () => {
    const text = lines(
      issue('epic', { issue_type: 'epic', priority: 1 }, { b: 'blocks' }),
      issue('a', { priority: 0 }, { epic: 'parent-child', b: 'blocks' }),
      issue('b', {}, { epic: 'parent-child', c: 'related' }),
      issue('c', { priority: 0 }, { epic: 'Blocks' }),
      issue('d', { priority: 0 }, { gone: 'blocks' }),
      issue('gone', { status: 'tombstone' }),
    );
    const run = drive(text, file);
    expect(run.batches.flat()).toEqual(['d', 'b', 'a', 'c']);
    expect(run.text).toBe(text.replaceAll('"open"', '"closed"'));
  });

  test('an issue that is opened again loses its closing date', () => {
    const text = issue('a', { status: 'closed', closed_at: '2025-03-01T09:00:00Z' });
    expect(JSON.parse(markTask(file, text, 'a', false))).toMatchObject({ status: 'open', closed_at: null });
  });

  test('parents in a circle are plain tasks', () => {
    const text = lines(issue('a', {}, { b: 'parent-child' }), issue('b', {}, { a: 'parent-child' }));
    expect(drive(text, file).batches).toEqual([['a'], ['b']]);
  });

  test('a broken line is named, and so is a database', () => {
    expect(() => parsePlan(file, lines(issue('a'), '{"id":'))).toThrow('issues.jsonl:2: not valid JSON');
    expect(parsePlan(file, withSetting(issue('a'), 'database')).problems).toEqual([
      expect.stringContaining('bd import'),
    ]);
  });
});

describe('Backlog.md', () => {
  const file = 'backlog/tasks';
  const task = (number: string, status: string, ...more: string[]) => ({
    name: `task-${number} - Sort.md`,
    text: lines(
      '---',
      `id: TASK-${number}`,
      `title: Sort ${number}`,
      `status: ${status}`,
      ...more,
      '---',
      '- [ ] #1 Works',
    ),
  });

  test('ids match in any spelling, and a task that has left the folder is finished', () => {
    const text = packFolder([
      task('1', 'To Do', 'dependencies:', '  - task-02', '  - task-77'),
      task('2', 'In Progress'),
      task('2.1', 'To Do', 'parent_task_id: task-2'),
    ]);
    expect(dependencies(text, file)).toEqual({
      'TASK-1': ['TASK-2', 'TASK-2.1'],
      'TASK-2': ['TASK-2.1'],
      'TASK-2.1': [],
    });
    expect(howToMark(file, text, 'TASK-1')).toContain('backlog/tasks/task-1 - Sort.md');
  });

  test("a board's own statuses are read and written", () => {
    const board = (status: string): string => withSetting(packFolder([task('1', `'${status}'`)]), 'Offen\nFertig');
    expect(markTask(file, board('Offen'), 'TASK-1', true)).toBe(board('Fertig'));
    expect(isComplete(board('Fertig'), file)).toBe(true);
  });

  test('one file is one task, and a file that is none is reported', () => {
    const { name, text } = task('7', 'To Do');
    expect(sketch(text, `${file}/${name}`)).toEqual(['open: Sort 7']);
    expect(parsePlan(file, packFolder([{ name, text: '# Sort' }])).problems).toEqual([expect.stringContaining(name)]);
  });
});

describe('ralphy', () => {
  const file = 'tasks.yaml';

  test('only a group above 0 runs together', () => {
    const entries = [0, 0, 1, 1, 2].map((group, index) => `- {title: t${index}, parallel_group: ${group}}`);
    expect(drive(lines('tasks:', ...entries), file, true).batches).toEqual([['t0'], ['t1'], ['t2', 't3'], ['t4']]);
  });

  test.each([
    ['  - title: Lend # soon\n', '  - title: Lend # soon\n    completed: true\n'],
    [
      '- title: Lend\r\n  description: |\r\n    One\r\n\r\n',
      '- title: Lend\r\n  description: |\r\n    One\r\n  completed: true\r\n\r\n',
    ],
    ['- title: Lend\n  completed:\n', '- title: Lend\n  completed: true\n'],
    ['- title: Lend\n  steps:\n    - Scan', '- title: Lend\n  steps:\n    - Scan\n  completed: true'],
    ['  loans:\n    - title: Lend\n      status: "pending"\n', '  loans:\n    - title: Lend\n      status: "done"\n'],
  ])('%j is marked as %j', (before, after) => {
    const eol = before.includes('\r') ? '\r\n' : '\n';
    expect(markTask(file, `tasks:${eol}${before}`, 'lend', true)).toBe(`tasks:${eol}${after}`);
  });

  test.each([
    ['tasks:\n  - title: a: b\n', /^tasks\.yaml:2: not valid YAML/],
    ['tasks:\n  - title: Lend\n  - Renew\n', /^tasks\.yaml:3: this task has no title/],
  ])('%j is refused', (text, message) => expect(() => parsePlan(file, text)).toThrow(message));
});

describe('any Markdown plan', () => {
  test('a parent whose subtasks are done is done, until one of them is opened', () => {
    const text = lines(
      '- [ ] Books',
      '  - [x] List',
      '  - [ ] Sort (optional)',
      '- [ ] Manual: sign off',
      '  - [x] Print',
    );
    expect(sketch(text)).toMatchObject({ 0: 'done: Books', 3: 'manual: Manual: sign off' });
    expect(sketch(markTask(PLAN, text, 'list', false))[0]).toBe('open: Books');
  });

  test.each([
    ['Manual smoke test', 'manual'],
    ['Manual end-to-end test of the loan pages', 'manual'],
    ['Run a manual QA pass on staging', 'manual'],
    ['Manually verify the printed receipt', 'manual'],
    ['Test the scanner by hand', 'manual'],
    ['Manual entry form validation', 'open'],
    ['Manual test runner page', 'open'],
    ['Write the manual test plan', 'open'],
    ['Check that a loan can be closed manually', 'open'],
  ])('%j is %s', (title, state) => expect(sketch(`- [ ] ${title}`)).toEqual([`${state}: ${title}`]));

  test.each([
    [['## Phase 1', '### Step 1: List', '## Phase 2', '### Lending', '1. Add the form', '### Step 2: Remind'], 4],
    [['## Phase 1', '- [ ] List', '## Phase 2', '- Loan form'], 3],
    [['## Books', '- [ ] List', '## Loans', '- Add the form', '## Fines', '- [ ] Charge'], 3],
  ])('%j reports the section on line %i, and is never complete', (all, line) => {
    expect(parsePlan(PLAN, lines(...all)).problems).toEqual([
      expect.stringContaining(`PLAN.md:${line}: nothing in this`),
    ]);
    expect(isComplete(drive(lines(...all)).text)).toBe(false);
  });

  test.each(['a/', 'a ', '(dep ', '`', '[', 'T1-', ' '])('a line of a million characters of %j is read', (unit) => {
    const long = `${unit.repeat(1_000_000 / unit.length)}x`;
    expect(parsePlan(PLAN, lines(`- [ ] Lend ${long}`, `  Depends on: T1${long}`)).tasks).toHaveLength(1);
  });
});
