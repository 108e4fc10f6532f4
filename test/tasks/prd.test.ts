import { describe, expect, test } from '@jest/globals';
import { howToMark, markTask, parsePlan } from '../../src/tasks/registry.js';
import { dependencies, drive, isComplete, json, lines, PRD, sketch } from './reading.js';

const STORIES = [
  { id: 'A', title: 'List', passes: true },
  { id: 'B', title: 'Lend', passes: false },
];

describe('shapes', () => {
  test.each([
    ['stories', { stories: STORIES }],
    ['userStories', { project: 'Library', userStories: STORIES }],
    ['user_stories', { user_stories: STORIES }],
    ['tasks', { tasks: STORIES }],
    ['features', { features: STORIES }],
    ['a bare array', STORIES],
    ['a wrapper', { prd: { stories: STORIES } }],
    ['phases', { phases: STORIES.map((story) => ({ name: story.id, tasks: [story] })) }],
    ['two lists', { stories: STORIES.slice(0, 1), bugs: STORIES.slice(1) }],
  ])('stories are found in %s', (_, value) => {
    expect(sketch(json(value), PRD)).toEqual(['done: List', 'open: Lend']);
  });

  test.each(['', '[]', '{}', '{"stories": []}', '[{"title": "TBD", "passes": false}]'])(
    '%j is not planned yet',
    (text) => {
      expect(parsePlan(PRD, text).reading).toBe('empty');
    },
  );

  test.each([
    ['{"name": "Library"}', /^prd\.json:1: no task list was recognised/],
    ['42', /^prd\.json:1: no task list was recognised/],
    ['[\n{"title": "List"}\n{"title": "Lend"}]', /^prd\.json:3: not valid JSON \(comma expected\)/],
    ['{"stories": [\n{"title": "Le', /^prd\.json:2: not valid JSON/],
    ['[\n{"size": "large", "passes": false}]', /^prd\.json:2: this task has no name/],
  ])('%j is refused with its line', (text, message) => {
    expect(() => parsePlan(PRD, text)).toThrow(message);
  });

  test('a list of strings is free-form, since it cannot hold a status', () => {
    expect(parsePlan(PRD, json({ tasks: ['List', 'Lend'] }))).toMatchObject({
      reading: 'free-form',
      problems: [expect.stringMatching(/^prd\.json:3: /)],
    });
  });

  test('an open story inside a finished epic is not hidden', () => {
    expect(isComplete(json([{ title: 'Loans', passes: true, stories: STORIES }]), PRD)).toBe(false);
  });
});

describe('status', () => {
  test.each([
    [{ passes: true }, 'done'],
    [{ done: true }, 'done'],
    [{ completed: 'yes' }, 'done'],
    [{ isComplete: 1 }, 'done'],
    [{ completed: '2026-03-01' }, 'done'],
    [{ status: 'done' }, 'done'],
    [{ status: 'COMPLETED' }, 'done'],
    [{ state: '✅ Passed' }, 'done'],
    [{}, 'open'],
    [{ passes: 'false' }, 'open'],
    [{ passes: null }, 'open'],
    [{ status: 'in_progress' }, 'open'],
    [{ status: 'in review' }, 'open'],
    [{ passes: false, status: 'done' }, 'open'],
    [{ status: 'blocked' }, 'blocked'],
    [{ passes: false, blocked: true }, 'blocked'],
    [{ passes: false, hitl: true }, 'manual'],
    [{ passes: false, hitl: false }, 'open'],
    [{ passes: false, optional: true }, 'optional'],
    [{ status: 'cancelled' }, 'optional'],
  ])('%j is %s, and can be marked either way', (fields, state) => {
    const text = json([{ id: 'A', title: 'Lend', ...fields }]);
    expect(sketch(text, PRD)).toEqual([`${state}: Lend`]);
    const done = markTask(PRD, text, 'A', true);
    expect(sketch(done, PRD)).toEqual(['done: Lend']);
    expect(isComplete(markTask(PRD, done, 'A', false), PRD)).toBe('optional' in fields);
  });
});

describe('order', () => {
  test.each([[[10, 2, undefined]], [['P1', 'P0', 'P2']], [['medium', 'High', 'low']]])(
    'the priorities %j put the second story first',
    (priorities) => {
      const text = json(
        priorities.map((priority, index) => ({ id: index + 1, title: 'Lend', priority, passes: false })),
      );
      expect(drive(text, PRD).batches.flat()).toEqual(['2', '1', '3']);
    },
  );

  test.each(['dependsOn', 'depends_on', 'dependencies', 'blockedBy'])('%s goes before priority', (key) => {
    const text = json([
      { id: 1, title: 'Lend', priority: 1, [key]: [2], passes: false },
      { id: 2, title: 'List', priority: 2, [key]: [], passes: false },
    ]);
    expect(dependencies(text, PRD)).toEqual({ 1: ['2'], 2: [] });
    expect(drive(text, PRD).batches.flat()).toEqual(['2', '1']);
  });

  test('a cycle and an unknown dependency are named', () => {
    const text = lines('[{"id": "S1", "dependsOn": ["S2"]},', '{"id": "S2", "dependsOn": ["S1", "S7"]}]');
    expect(parsePlan(PRD, text).problems).toEqual([
      'prd.json:2: S2 depends on S7, which is not in the plan',
      'prd.json:1: dependency cycle: S1 → S2 → S1',
    ]);
  });
});

describe('steps', () => {
  const story = (done: boolean): string =>
    json([
      { id: 'A', title: 'Lend', description: 'At the desk.', steps: ['Scan', { text: 'Stamp', done }], passes: done },
    ]);

  test('go into the details, which do not depend on the verdict', () => {
    for (const done of [true, false]) {
      expect(parsePlan(PRD, story(done)).tasks[0]?.details).toBe('At the desk.\nsteps:\n- Scan\n- Stamp');
    }
  });

  test('follow the verdict', () => {
    expect(markTask(PRD, story(false), 'A', true)).toBe(story(true));
    expect(markTask(PRD, story(true), 'A', false)).toBe(story(false));
  });
});

describe('marking', () => {
  test('keeps comments, trailing commas, extra fields and odd spacing', () => {
    const text = '\uFEFF// mine\r\n{"tasks":[ {"id":"A", "n":1.50,"title":"L\\u00e9", "passes" :false,},\r\n],}';
    expect(markTask(PRD, text, 'A', true)).toBe(text.replace('false', 'true'));
  });

  test("uses the file's own word for done", () => {
    const text = json([
      { id: 'A', status: 'shipped' },
      { id: 'B', status: 'todo' },
    ]);
    expect(markTask(PRD, text, 'B', true)).toBe(text.replace('todo', 'shipped'));
    expect(howToMark(PRD, text, 'B')).toBe('Set `"status": "shipped"` in the entry that starts on line 6 of prd.json.');
  });

  test('gives a story with no flag the one its neighbours have', () => {
    const first = { id: 'A', done: true };
    expect(markTask(PRD, json([first, { id: 'B' }]), 'B', true)).toBe(json([first, { id: 'B', done: true }]));
  });
});
