import { expect, test } from '@jest/globals';
import { RalphError } from '../../src/loop/errors.js';
import { markTask, MAX_TASK_FILE_BYTES, parsePlan } from '../../src/tasks/registry.js';
import { survey } from '../../src/tasks/select.js';
import { lines, PLAN, PRD } from './reading.js';

test.each([
  ['PLAN.md', '- [ ] Lend', 'markdown'],
  ['todo.txt', '[ ] Lend', 'markdown'],
  ['tasks.md', '- [ ] Lend', 'markdown'],
  ['tasks.md', '- [ ] T001 Lend', 'speckit'],
  ['work.md', '- [ ] T1 [P] Lend', 'speckit'],
  ['PRD.JSON', '[{"title": "Lend"}]', 'prd'],
  ['backlog', '[{"title": "Lend"}]', 'prd'],
])('%s with %j is read as %s', (file, text, format) => {
  expect(parsePlan(file, text)).toMatchObject({ format, reading: 'tasks' });
});

test.each([
  ['UTF-16', PLAN, Buffer.from('- [ ] Lend', 'utf16le').toString(), /^PLAN\.md:1: .*save it as UTF-8/],
  ['YAML', 'tasks.yaml', '- title: Lend', /^tasks\.yaml:1: .*use Markdown or JSON/],
  [
    'a merge conflict',
    PLAN,
    lines('# Plan', '<<<<<<< ours', '- [x] Lend', '=======', '- [ ] Lend', '>>>>>>> theirs'),
    /^PLAN\.md:2: .*merge conflict/,
  ],
  ['JSON nested without end', PRD, '['.repeat(100_000), /^prd\.json:1: /],
])('%s is refused with file and line', (_, file, text, message) => {
  expect(() => parsePlan(file, text)).toThrow(message);
  expect(() => parsePlan(file, text)).toThrow(RalphError);
});

test('a file at the size limit is read, and one byte more is refused', () => {
  const text = '[{"title": "Lend"}]'.padEnd(MAX_TASK_FILE_BYTES);
  expect(parsePlan(PRD, text).tasks).toHaveLength(1);
  expect(() => parsePlan(PRD, `${text} `)).toThrow('prd.json:1: a task file may be at most 16 MB');
  expect(() => markTask(PRD, `${text} `, 'lend', true)).toThrow('at most 16 MB');
});

test('the size limit counts bytes, not characters', () => {
  expect(() => parsePlan(PLAN, 'é'.repeat(MAX_TASK_FILE_BYTES / 2 + 1))).toThrow('at most 16 MB');
});

test('a chain of 10,000 tasks is read, and a hold at its head reaches its end', () => {
  const chain = Array.from({ length: 9_999 }, (_, index) => `- [ ] T${index + 2}: Shelve (depends on: T${index + 1})`);
  expect(survey(parsePlan(PLAN, lines('- [!] T1: Buy shelves', ...chain)))).toMatchObject({
    total: 10_000,
    blocked: 10_000,
  });
});

test('a plan whose ranges multiply into millions of dependencies is refused', () => {
  const tasks = Array.from({ length: 3_000 }, (_, index) => `- [ ] T${index + 1}: Shelve (depends on: T1-T3000)`);
  expect(() => parsePlan(PLAN, lines(...tasks))).toThrow(/^PLAN\.md:\d+: the plan states too many dependencies/);
});
