import { describe, expect, test } from '@jest/globals';
import { parsePlan } from '../../src/tasks/registry.js';
import { dependencies, drive, lines, PLAN } from './reading.js';

describe("the planner's form", () => {
  const text = lines(
    '# Implementation plan',
    '',
    '## Phase 1: Catalogue',
    '',
    '- [ ] T1: Lend a book (depends on: T2, T3)',
    '  Requires: 2 arguments, the member and the book.',
    '  Status: 409 when no copy is left.',
    '- [ ] T2: List the books (depends on: none)',
    '  Files: src/books.ts',
    '  Acceptance criteria:',
    '  - Sorted by author',
    '',
    '## Phase 2: Members',
    '',
    '- [ ] T3: Register a member (by e-mail) (depends on: none)',
    '  - Depends on the mail library.',
  );

  test('gives ids, clean titles, details and dependencies', () => {
    expect(parsePlan(PLAN, text)).toMatchObject({
      problems: [],
      tasks: [
        { id: 'T1', title: 'Lend a book', dependsOn: ['T2', 'T3'], hold: null },
        { id: 'T2', dependsOn: [], details: 'Files: src/books.ts\nAcceptance criteria:\n- Sorted by author' },
        { id: 'T3', title: 'Register a member (by e-mail)', dependsOn: [] },
      ],
    });
  });

  test('runs in the order of its dependencies, across sections', () => {
    expect(drive(text).batches.flat()).toEqual(['T2', 'T3', 'T1']);
    expect(drive(text, PLAN, true).batches).toEqual([['T2', 'T3'], ['T1']]);
  });

  test.each([
    ['T1', 'T2'],
    ['T001', 'T002'],
  ])('is scheduled by dependencies when %s and %s both say "none"', (first, second) => {
    const plan = lines(
      '## Phase 1',
      `- [ ] ${first}: List (depends on: none)`,
      '## Phase 2',
      `- [ ] ${second}: Register (depends on: none)`,
    );
    expect(parsePlan(PLAN, plan).schedule).toBe('dependencies');
    expect(drive(plan, PLAN, true).batches).toEqual([[first, second]]);
  });

  test.each([
    ['T1', 'T2', 'T3'],
    ['T001', 'T002', 'T003'],
  ])('keeps its schedule and every task when an agent adds some to %s, %s and %s', (first, second, third) => {
    const plan = lines(
      '## Phase 1',
      `- [ ] ${first}: List (depends on: none)`,
      '## Phase 2',
      `- [ ] ${second}: Register (depends on: none)`,
      `- [ ] ${third}: Renew`,
      '- [ ] Fix the due date',
    );
    expect(parsePlan(PLAN, plan).schedule).toBe('dependencies');
    expect(parsePlan(PLAN, plan).tasks).toHaveLength(4);
  });
});

describe('stated dependencies', () => {
  const above = ['## Phase 1', '- [ ] T1: List the books', '- [ ] T2: Register', '- [ ] T3: Search', '## Phase 2'];

  test.each([
    ['Lend (depends on T1 and T3)', ['T1', 'T3']],
    ['Lend (Depends On: t1; t02)', ['T1', 'T2']],
    ['Lend [deps: T1-T3]', ['T1', 'T2', 'T3']],
    ['Lend (depends on: T1 through T3)', ['T1', 'T2', 'T3']],
    ['Lend (after T2)', ['T2']],
    ['Lend (blocked by T2)', ['T2']],
    ['Lend - depends on T2', ['T2']],
    ['Lend (depends on: Phase 1)', ['T1', 'T2', 'T3']],
    ['Lend (depends on: all previous tasks)', ['T1', 'T2', 'T3']],
    ['Lend (depends on: List the books)', ['T1']],
    ['Lend (depends on: T1,\n  T2)', ['T1', 'T2']],
    ['Lend\n  - **Dependencies:** Task 1 (the list), #3', ['T1', 'T3']],
    ['Lend\n  - Depends on:\n    - T1: the list\n    - T2', ['T1', 'T2']],
    ['Lend (requires Node 20)', []],
    ['Lend\n  Dependencies: none', []],
    ['Parse `(depends on: T1)` in titles', []],
  ])('%j waits for %j', (task, expected) => {
    const plan = parsePlan(PLAN, lines(...above, `- [ ] T4: ${task}`));
    expect(plan.tasks[3]).toMatchObject({ dependsOn: expected, hold: null });
    expect(plan.problems).toEqual([]);
  });

  test('a number names an item of an ordered list', () => {
    expect(dependencies(lines('1. [ ] Lend (depends on: 2)', '2. [ ] List'))).toEqual({ lend: ['list'], list: [] });
  });

  test('an unknown dependency is named and holds nothing up', () => {
    const text = lines('- [ ] T1: List', '- [ ] T2: Lend (depends on: T9)');
    expect(parsePlan(PLAN, text).problems).toEqual(['PLAN.md:2: T2 depends on T9, which is not in the plan']);
    expect(drive(text).batches.flat()).toEqual(['T1', 'T2']);
  });

  test.each([
    [['- [ ] T1: List (depends on: T2)', '- [ ] T2: Lend (depends on: T1)'], 'T1 → T2 → T1'],
    [['- [ ] T1: List (depends on: T1)'], 'T1 → T1'],
  ])('the cycle in %j is named', (tasks, cycle) => {
    expect(parsePlan(PLAN, lines(...tasks)).problems).toEqual([`PLAN.md:1: dependency cycle: ${cycle}`]);
  });

  test('an id that is used twice is named, and both tasks are kept', () => {
    expect(parsePlan(PLAN, lines('- [ ] T1: List', '- [ ] T1: Lend'))).toMatchObject({
      tasks: [{ id: 'T1' }, { id: 'T1-2' }],
      problems: ['PLAN.md:2: T1 is used twice; this one is T1-2'],
    });
  });
});
