import { expect, test } from '@jest/globals';
import { markTask, parsePlan } from '../../src/tasks/registry.js';
import { drive, isComplete, lines, SPECKIT } from './reading.js';

const TEXT = lines(
  '# Tasks: Loans',
  '',
  '## Format: `[ID] [P?] [Story] Description`',
  '',
  '- **[P]**: may run beside its neighbours',
  '',
  '## Phase 1: Setup',
  '',
  '- [ ] T001 Create the project',
  '- [ ] T002 [P] Add the linter',
  '- [ ] T003 [P] Add the formatter',
  '',
  '## Phase 2: User Story 1 - Borrow (Priority: P1)',
  '',
  '### Tests for User Story 1 (OPTIONAL - only if tests requested)',
  '',
  '> Write these tests first, and make sure they fail.',
  '',
  '- [ ] T004 [P] [US1] Contract test for POST /loans',
  '',
  '### Implementation for User Story 1',
  '',
  '- [ ] T005 [P] [US1] Loan model',
  '- [ ] T006 [P] [US1] Member model',
  '- [ ] T007 [P] [US1] Loan service (depends on T005, T006)',
  '- [ ] T008 [US1] Loan endpoint',
  '',
  '**Checkpoint**:',
  '- [ ] A member can borrow a book',
);
const plan = parsePlan(SPECKIT, TEXT);
const idsWith = (key: 'parallel' | 'testsFirst'): string[] =>
  plan.tasks.filter((task) => task[key]).map(({ id }) => id);

test('a task has its id, its phase, its dependencies and a title without tags', () => {
  expect(plan).toMatchObject({ format: 'speckit', problems: [] });
  expect(plan.tasks[6]).toMatchObject({
    id: 'T007',
    title: 'Loan service',
    section: 'Phase 2: User Story 1 - Borrow (Priority: P1) > Implementation for User Story 1',
    dependsOn: ['T005', 'T006'],
  });
});

test('boxes without ids are not tasks, and do not block completion', () => {
  expect(plan.tasks).toHaveLength(8);
  const { text } = drive(TEXT, SPECKIT);
  expect(text).toBe(TEXT.replaceAll('[ ] T', '[x] T'));
  expect(isComplete(text, SPECKIT)).toBe(true);
});

test('only neighbours marked [P] run together, and never past a section or a dependency', () => {
  expect(idsWith('parallel')).toEqual(['T002', 'T003', 'T004', 'T005', 'T006', 'T007']);
  expect(drive(TEXT, SPECKIT, true).batches).toEqual([
    ['T001'],
    ['T002', 'T003'],
    ['T004'],
    ['T005', 'T006'],
    ['T007'],
    ['T008'],
  ]);
});

test('a section that asks for failing tests makes its tasks tests-first, and not optional', () => {
  expect(idsWith('testsFirst')).toEqual(['T004']);
  expect(plan.tasks[3]?.hold).toBeNull();
});

test.each([
  ['Write failing tests for loans', true],
  ['Add loan tests (must fail)', true],
  ['Write loan tests and confirm they fail', true],
  ['Fix the failing tests', false],
  ['Verify that tests fail when the database is down', false],
])('%j is tests-first: %s', (title, testsFirst) => {
  expect(parsePlan(SPECKIT, `- [ ] T001 ${title}`).tasks).toMatchObject([{ testsFirst }]);
});

test('a task inserted with a letter after its number is a task', () => {
  const text = lines('- [x] T001 List', '- [ ] T001a Sort');
  expect(markTask(SPECKIT, text, 'T001a', true)).toBe(lines('- [x] T001 List', '- [x] T001a Sort'));
});

test('a tasks.md in which few boxes have ids is an ordinary plan', () => {
  const text = lines('- [x] T001 List', '- [ ] Lend', '- [ ] Renew', '- [ ] Return', '- [ ] Fine');
  expect(parsePlan(SPECKIT, text)).toMatchObject({ format: 'markdown', tasks: { length: 5 } });
});

test('an open box without an id among finished tasks is not taken for complete', () => {
  const text = lines('## Phase 1', '- [x] T001 List', '- [x] T002 Lend', '- [ ] Fix the due date');
  expect(isComplete(text, SPECKIT)).toBe(false);
});
