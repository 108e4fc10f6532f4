import { json, lines, PLAN, PRD, SPECKIT } from './reading.js';

/** The same three tasks in every format: the first is done, the other two are open. */
export const EXPECTED = ['done: List the books', 'open: Lend a book', 'open: Send reminders'];

export const SAMPLES = [
  {
    name: 'checkboxes',
    file: PLAN,
    text: lines(
      '## Loans',
      '',
      '- [x] T1: List the books (depends on: none)',
      '  Sorted by author.',
      '- [ ] T2: Lend a book (depends on: T1)',
      '  - One copy for each member.',
      '- [ ] T3: Send reminders (depends on: T1, T2)',
    ),
  },
  {
    name: 'status words',
    file: PLAN,
    text: lines('## Tasks', '', '1. List the books - DONE', '2. Lend a book - In progress', '3. Send reminders'),
  },
  {
    name: 'emoji',
    file: PLAN,
    text: lines('## Loans', '', '- ✅ List the books', '- 🚧 Lend a book', '- ⬜ Send reminders'),
  },
  {
    name: 'status lines',
    file: PLAN,
    text: lines(
      '## Task 1: List the books',
      '**Status:** Complete',
      '',
      '## Task 2: Lend a book',
      '**Status:** In progress',
      '**Depends on:** Task 1',
      '',
      '## Task 3: Send reminders',
      '**Status:** Not started',
    ),
  },
  {
    name: 'headings with criteria',
    file: PLAN,
    text: lines(
      '### Task 1: List the books',
      '- [x] Sorted by author',
      '',
      '### Task 2: Lend a book',
      '- [x] One copy for each member',
      '- [ ] A due date is set',
      '',
      '### Task 3: Send reminders',
      '- [ ] Once a week',
    ),
  },
  {
    name: 'a status table',
    file: PLAN,
    text: lines(
      '| ID | Task | Status | Depends on |',
      '| --- | --- | --- | --- |',
      '| L-1 | List the books | Done | - |',
      '| L-2 | Lend a book | In progress | L-1 |',
      '| L-3 | Send reminders | Todo | L-2 |',
    ),
  },
  {
    name: 'sections',
    file: PLAN,
    text: lines('## Completed', '', '- List the books', '', '## Remaining', '', '- Lend a book', '- Send reminders'),
  },
  {
    name: 'prd.json',
    file: PRD,
    text: json({
      userStories: [
        { id: 'US-001', title: 'List the books', priority: 1, passes: true },
        { id: 'US-002', title: 'Lend a book', priority: 2, dependsOn: ['US-001'], passes: false },
        { id: 'US-003', title: 'Send reminders', priority: 3, passes: false },
      ],
    }),
  },
  {
    name: 'SpecKit',
    file: SPECKIT,
    text: lines(
      '## Phase 1: Setup',
      '',
      '- [x] T001 List the books',
      '',
      '## Phase 2: User Story 1',
      '',
      '- [ ] T002 [P] [US1] Lend a book',
      '- [ ] T003 [US1] Send reminders (depends on T002)',
      '',
      '**Checkpoint**:',
      '- [ ] A member can borrow',
    ),
  },
];
