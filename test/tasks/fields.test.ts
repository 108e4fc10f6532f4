import { expect, test } from '@jest/globals';
import { parsePlan } from '../../src/tasks/registry.js';
import { json, lines, PLAN, PRD } from './reading.js';

const taskWith = (...notes: string[]) =>
  parsePlan(PLAN, lines('- [ ] T1: Lend a book', ...notes.map((note) => `  ${note}`), '- [ ] T2: Renew')).tasks[0];

test.each<[string[], string[]]>([
  [['Verify: `npm test -- loans`'], ['npm test -- loans']],
  [['- **Verify:** run `sh a.sh` and `sh b.sh`'], ['sh a.sh', 'sh b.sh']],
  [['- Verify: test -f loans.txt'], ['test -f loans.txt']],
  [['- Verify: grep -q "the loan is due" out.txt'], ['grep -q "the loan is due" out.txt']],
  [['- Verify: `[ -f loans.txt ]`'], ['[ -f loans.txt ]']],
  [['- Verify: `echo 7 | library lend`'], ['echo 7 | library lend']],
  [['- Verify: `cargo test loans` passes with no errors'], ['cargo test loans']],
  [['- Verify:', '  - `make lint`', '  - The page looks right'], ['make lint']],
  [['Verify:', '```sh', 'cd web', 'npm test', '```'], ['cd web && npm test']],
  [['Verify: the page looks right'], []],
  [['Verify: make sure it loads'], []],
  [['Verify: go to /loans'], []],
  [['Verify: test login flow'], []],
  [['Verify: `loans` has a `due` column'], []],
  [['Verify: the page served by `npm run e2e` looks right'], []],
  [['Verify: `node lend.js 0` exits with 2'], []],
  [['Verify: `npm run dev`'], []],
  [['Verify: `pytest <file>`'], []],
])('the notes %j give the check %j', (notes, verify) => expect(taskWith(...notes)?.verify).toEqual(verify));

test.each([
  ['Model: opus', 'opus'],
  ['- **Model:** Sonnet', 'sonnet'],
  ['- Model: `openai/gpt-5.1-codex` (it is hard)', 'openai/gpt-5.1-codex'],
  ['- Model: Loan', null],
  ['- Model: `src/models/loan.ts`', null],
  ['- Model: a loan has one book', null],
  ['- Model: --help', null],
])('the note %j gives the model %j', (note, model) => expect(taskWith(note)?.model).toBe(model));

test('a nested task keeps its check and its model to itself', () => {
  expect(taskWith('- [ ] Scan it', '  Verify: `make scan`', '  Model: opus')).toMatchObject({
    verify: [],
    model: null,
  });
});

test('a story has them as fields', () => {
  const stories = [{ title: 'Lend', verifyCommands: ['library lend 7'], model: 'haiku' }, { title: 'Renew' }];
  expect(parsePlan(PRD, json({ stories })).tasks).toMatchObject([
    { verify: ['library lend 7'], model: 'haiku' },
    { verify: [], model: null },
  ]);
});

test.each([
  ['Write failing tests for the fix', true],
  ['Write failing tests for loans before implementing them', true],
  ['Write failing tests for create, update and delete', true],
  ['Add failing loan tests, which stay red until T4 makes them pass', true],
  ['Write a failing test for loans, then implement it', false],
  ['Write a failing test for loans and make it pass', false],
  ['Add a failing test for the crash and fix it', false],
  ['Write failing tests for loans; add the loan form', false],
  ['Write failing tests for loans, then the implementation', false],
  ['Implement loans (write failing tests first)', false],
  ['Write a failing test for loans\n  - Then implement the form', false],
])('%j is only about failing tests: %s', (title, testsFirst) => {
  expect(parsePlan(PLAN, `- [ ] ${title}\n`).tasks).toMatchObject([{ testsFirst }]);
});
