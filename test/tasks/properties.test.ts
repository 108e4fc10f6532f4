import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { RalphError } from '../../src/loop/errors.js';
import { matchTasks } from '../../src/tasks/identity.js';
import { markTask, parsePlan } from '../../src/tasks/registry.js';
import { survey } from '../../src/tasks/select.js';
import { lines, PLAN, PRD, SPECKIT, tasksOf } from './reading.js';
import { SAMPLES } from './samples.js';

const RUNS = { seed: 4, numRuns: 100 };

interface Item {
  title: string;
  done: boolean;
}

const word = fc.constantFrom('shelve', 'Books', 'café', '借书', '📚', '`a[x]`', '"false"', 'x', '$&', 'a\\b', '(v2)');
const title = fc.array(word, { minLength: 1, maxLength: 4 }).map((words) => `Sort ${words.join(' ')}`);
const items = fc.array(fc.record({ title, done: fc.boolean() }), { minLength: 1, maxLength: 8 });
const saving = fc.record({ bom: fc.constantFrom('', '\uFEFF'), eol: fc.constantFrom('\n', '\r\n', ' \n') });

const box = (done: boolean): string => (done ? '[x]' : '[ ]');
const status = (done: boolean): string => (done ? 'Done' : 'Pending');
const each =
  (write: (item: Item, number: number) => string, ...head: string[]) =>
  (all: Item[]) =>
    lines(...head, ...all.map((item, index) => write(item, index + 1)));
const stories = (flag: (done: boolean) => object) => (all: Item[]) =>
  JSON.stringify(
    { stories: all.map(({ title, done }) => ({ title, ...flag(done), steps: [{ text: 'a', done }] })) },
    null,
    1,
  );

const WRITERS: { name: string; file: string; write: (all: Item[]) => string }[] = [
  {
    name: 'checkboxes',
    file: PLAN,
    write: each(({ title, done }) => `- ${box(done)} ${title}\n  See [ ] below.`, '```', '- [ ] no', '```'),
  },
  { name: 'status words', file: PLAN, write: each(({ title, done }, n) => `${n}. ${title} - ${status(done)}`) },
  { name: 'emoji', file: PLAN, write: each(({ title, done }) => `* ${done ? '✅' : '⬜'} ${title}`) },
  { name: 'status lines', file: PLAN, write: each(({ title, done }) => `## ${title}\n**Status:** ${status(done)}`) },
  { name: 'criteria', file: PLAN, write: each(({ title, done }, n) => `## Task ${n}: ${title}\n- ${box(done)} Works`) },
  {
    name: 'a table',
    file: PLAN,
    write: each(({ title, done }) => `| ${title} | ${status(done)} |`, '| Task | Status |', '|-|-|'),
  },
  { name: 'SpecKit', file: SPECKIT, write: each(({ title, done }, n) => `- ${box(done)} T00${n} [P] ${title}`) },
  { name: 'prd.json with flags', file: PRD, write: stories((passes) => ({ passes })) },
  { name: 'prd.json with words', file: PRD, write: stories((done) => ({ status: status(done) })) },
];

describe.each(WRITERS)('$name', ({ file, write }) => {
  test('what is written is read, and marking gives the bytes of a file written with that verdict', () => {
    const property = fc.property(items, saving, fc.nat(), fc.boolean(), (all, { bom, eol }, pick, done) => {
      const save = (some: Item[]): string => bom + write(some).replaceAll('\n', eol);
      const { tasks } = parsePlan(file, save(all));
      expect(tasks.map((task) => ({ title: task.title, done: task.done }))).toEqual(all);

      const index = pick % all.length;
      const { id, done: was } = tasks[index]!;
      const marked = markTask(file, save(all), id, done);
      expect(marked).toBe(save(all.with(index, { ...all[index]!, done })));
      expect(parsePlan(file, marked).tasks.map((task) => task.id)).toEqual(tasks.map((task) => task.id));
      expect(markTask(file, marked, id, was)).toBe(save(all));
    });
    fc.assert(property, RUNS);
  });
});

describe('lines of every style, mixed at random', () => {
  const pool = SAMPLES.filter(({ file }) => file !== PRD).flatMap(({ text }) => text.split('\n'));
  const mixed = fc.array(fc.constantFrom(...pool, '```', '## Optional', '  - [~] Renew', '<!--', '-->'), {
    maxLength: 14,
    size: 'max',
  });

  test('while work is required, a task is ready or held', () => {
    const property = fc.property(mixed, (all) => {
      const { required, ready, held } = survey(parsePlan(PLAN, lines(...all)), { parallel: true });
      expect(ready.length + held.length > 0).toBe(required > 0);
    });
    fc.assert(property, RUNS);
  });

  test('a task that is marked has that verdict, and no task is lost', () => {
    const property = fc.property(mixed, (all) => {
      const text = lines(...all);
      const before = tasksOf(parsePlan(PLAN, text));
      for (const { id, done } of before) {
        const after = tasksOf(parsePlan(PLAN, markTask(PLAN, text, id, !done)));
        expect(after.find((task) => task.id === id)?.done).toBe(!done);
        expect(after.map((task) => task.id)).toEqual(expect.arrayContaining(before.map((task) => task.id)));
      }
    });
    fc.assert(property, { ...RUNS, numRuns: 300 });
  });
});

test('any text is read, or refused with file and line', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.json(),
    fc.string({ unit: fc.constantFrom(...'-[]x #|`\n:*') }),
  );
  const property = fc.property(fc.constantFrom(PLAN, PRD, SPECKIT), text, (file, content) => {
    try {
      const { reading, tasks } = parsePlan(file, content);
      return tasks.length > 0 === (reading === 'tasks');
    } catch (error) {
      return error instanceof RalphError && /^\S+:\d+: /.test(error.message);
    }
  });
  fc.assert(property, { ...RUNS, numRuns: 500 });
});

test('every task is found again after a shuffle', () => {
  const read = (all: Item[]) => parsePlan(PLAN, each(({ title, done }) => `- ${box(done)} ${title}`)(all)).tasks;
  const shuffled = items.chain((all) =>
    fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
  );
  const property = fc.property(shuffled, ([olds, news]) => {
    const [before, after] = [read(olds), read(news)];
    const matches = matchTasks(before, after);
    const found = before.map((task) => after.find(({ id }) => id === matches.get(task.id)));
    expect(found).toMatchObject(olds);
  });
  fc.assert(property, RUNS);
});
