import { describe, expect, test } from '@jest/globals';
import { howToMark, markTask, parsePlan } from '../../src/tasks/registry.js';
import { survey } from '../../src/tasks/select.js';
import { isComplete, lines, PLAN, sketch } from './reading.js';

describe('checkboxes', () => {
  test.each(['- ', '* ', '+ ', '1. ', '12) ', '-\t', '-', '', '    - ', '\t- ', '> - ', '• '])(
    'a box after %j is a task',
    (marker) => {
      expect(sketch(lines(`${marker}[x] List the books`, `${marker}[ ] Lend a book`))).toEqual([
        'done: List the books',
        'open: Lend a book',
      ]);
    },
  );

  test.each([
    ['[x]', 'done'],
    ['[X]', 'done'],
    ['[✓]', 'done'],
    ['[✔]', 'done'],
    ['[✅]', 'done'],
    ['[ x]', 'done'],
    ['[ ]', 'open'],
    ['[]', 'open'],
    ['[~]', 'open'],
    ['[/]', 'open'],
    ['[-]', 'open'],
    ['[?]', 'open'],
    ['[!]', 'blocked'],
  ])('%s is %s', (box, state) => {
    expect(sketch(`- ${box} Lend a book`)).toEqual([`${state}: Lend a book`]);
  });

  test.each(['[P]', '[w]', '[→]', '[🔶]', '[WIP]', '[in review]'])('the unknown mark %s is never done', (box) => {
    expect(isComplete(lines('- [x] List the books', `- ${box} Loans of books`))).toBe(false);
  });

  test('boxes at any depth are tasks, and a nested one waits for its parent', () => {
    const { tasks } = parsePlan(PLAN, lines('- [ ] Loans', '  - [x] Lend', '    - [ ] Renew'));
    expect(tasks.map(({ id, done, dependsOn }) => [id, done, dependsOn])).toEqual([
      ['loans', false, []],
      ['lend', true, ['loans']],
      ['renew', false, ['lend']],
    ]);
  });

  test('a link is not a box', () => {
    expect(sketch(lines('- [x](https://example.com/x) is the site', '- [ ] Lend a book'))).toEqual([
      'open: Lend a book',
    ]);
  });

  test('a task has its line, its section and the lines indented under it', () => {
    const text = lines('# Plan', '## Loans', '### Desk', '- [ ] T1: **Lend** a book', '  Two weeks.', '  - No fee');
    expect(parsePlan(PLAN, text).tasks).toMatchObject([
      { id: 'T1', title: 'Lend a book', line: 4, section: 'Loans > Desk', details: 'Two weeks.\n- No fee' },
    ]);
  });

  test.each([
    ['T1: Lend a book', 'T1', 'Lend a book'],
    ['**2.3** Lend a book', '2.3', 'Lend a book'],
    ['Task 4 - Lend a book', 'Task 4', 'Lend a book'],
    ['[LIB-12] Lend a book', 'LIB-12', 'Lend a book'],
    ['#7 Lend a book', '#7', 'Lend a book'],
    ['S3 upload of covers', 's3-upload-of-covers', 'S3 upload of covers'],
    ['Prêter un livre', 'preter-un-livre', 'Prêter un livre'],
    ['借书', '借书', '借书'],
    ['ガイド 추가', 'ガイド-추가', 'ガイド 추가'],
  ])('%j has the id %j', (written, id, title) => {
    expect(parsePlan(PLAN, `- [ ] ${written}`).tasks).toMatchObject([{ id, title }]);
  });

  test.each(['Filter by status: done', 'Fixed: width of the list', 'TODO list for members', 'Mark a loan as DONE'])(
    'the words in %j do not overrule its box',
    (title) => expect(sketch(`- [ ] ${title}`)).toEqual([`open: ${title}`]),
  );

  test.each(['Show loans (pending)', 'Order status - Completed', 'Archive loans that are DONE'])(
    'an open box before %j is open',
    (title) => expect(sketch(`- [ ] ${title}`)[0]).toMatch(/^open: /),
  );
});

describe('lines that are not tasks', () => {
  test.each([
    ['a code fence', ['```markdown', '- [ ] Example', '```']],
    ['a tilde fence', ['~~~', '- [ ] Example', '~~~']],
    ['a fence inside a longer one', ['````', '```', '- [ ] Example', '```', '````']],
    ['a fence inside quoted Markdown', ['```markdown', '```sh', 'ls', '```', '- [ ] Example', '```']],
    [
      'a script inside quoted Markdown, after a bare fence',
      ['```markdown', 'It prints:', '```', 'ok', '```', '```sh', 'cat <<EOF', '- [ ] Example', 'EOF', '```', '```'],
    ],
    ['a comment', ['<!--', '- [ ] Example', '-->']],
    ['front matter', ['---', 'format: "- [ ] Example"', '---']],
    ['a legend', ['## Legend', '- [ ] Not started', '- [~] In progress', '- [x] Done', '## Loans']],
    ['a legend without a heading', ['- [ ] = to do', '- [x] = done', '']],
    ['a legend on one line', ['Legend: [ ] open, [x] done', '']],
    ['a legend in code spans', ['**Key:**', '- `[ ]` pending', '- `[x]` completed', '']],
  ])('boxes in %s do not count', (_, above) => {
    const text = lines(...above, '- [x] List the books', '- [ ] Lend a book');
    expect(sketch(text)).toEqual(['done: List the books', 'open: Lend a book']);
    expect(isComplete(markTask(PLAN, text, 'lend-a-book', true))).toBe(true);
  });

  test.each([
    ['to the end', ['```sh', 'npm test', '', '- [ ] Lend a book']],
    ['before a labelled fence', ['```sh', 'npm test', '', '- [ ] Lend a book', '', '```js', 'lend()', '```']],
    ['before a bare fence', ['```', 'npm test', '', '- [ ] Lend a book', '', '```', 'lend()', '```']],
    ['inside a task', ['  ```', '  npm test', '- [ ] Lend a book', '  ```', '  lend()', '  ```']],
  ])('a fence left open %s hides no task and is reported', (_, below) => {
    const text = lines('- [x] List the books', ...below);
    expect(sketch(text)).toEqual(['done: List the books', 'open: Lend a book']);
    expect(parsePlan(PLAN, text).problems).toEqual([expect.stringMatching(/^PLAN\.md:2: .* never closed/)]);
  });

  test('a comment left open hides no task', () => {
    expect(sketch(lines('<!-- later', '- [ ] Lend a book'))).toEqual(['open: Lend a book']);
  });
});

describe('plans without boxes', () => {
  test.each([
    ['Lend a book - DONE', 'done'],
    ['Lend a book (completed)', 'done'],
    ['Lend a book **[COMPLETE]**', 'done'],
    ['[DONE] Lend a book', 'done'],
    ['DONE: Lend a book', 'done'],
    ['~~Lend a book~~', 'done'],
    ['✅ Lend a book', 'done'],
    ['Lend a book ✅', 'done'],
    ['Lend a book ✅ Partial', 'open'],
    ['Lend a book - in progress', 'open'],
    ['TODO: Lend a book', 'open'],
    ['🚧 Lend a book', 'open'],
    ['❌ Lend a book', 'open'],
    ['Lend a book', 'open'],
    ['⛔ Lend a book', 'blocked'],
    ['Lend a book (cancelled)', 'optional'],
  ])('the item %j is %s', (item, state) => {
    expect(sketch(lines('- List the books - DONE', `- ${item}`))[1]).toBe(`${state}: Lend a book`);
  });

  test.each([
    ['Status: Done', 'done'],
    ['**Status**: ✅ Complete', 'done'],
    ['- **Status:** `completed`', 'done'],
    ['**Priority:** High | **Status:** Done', 'done'],
    ['Status: Not started', 'open'],
    ['Status: Not done', 'open'],
    ['Status: Incomplete', 'open'],
    ['Status: Done, except for renewals', 'open'],
    ['Status: Waiting for review', 'open'],
    ['Status: Blocked', 'blocked'],
    ['Status: Deferred', 'optional'],
  ])('a heading above %j is %s', (status, state) => {
    expect(sketch(lines('# Plan', '## Lend a book', status))).toEqual([`${state}: Lend a book`]);
  });

  test('items under Completed are done and items under Remaining are open', () => {
    const text = lines(
      '## Completed',
      '- List the books',
      '## Remaining work',
      '- Lend a book',
      '## Notes',
      '- Use UTC',
    );
    expect(sketch(text)).toEqual(['done: List the books', 'open: Lend a book']);
  });

  test('an open box stays open under Completed', () => {
    expect(sketch(lines('## Completed', '- [ ] Lend a book'))).toEqual(['open: Lend a book']);
  });

  test('"None" under Remaining is not a task', () => {
    expect(isComplete(lines('## Completed', '- List the books', '## Remaining', '- None'))).toBe(true);
  });
});

describe('headings that are tasks', () => {
  test('its boxes are criteria, and it is done when all are ticked', () => {
    const text = lines('## Task 1: List', '- [x] Sorted', '## Task 2: Lend', '- [x] One copy', '- [ ] Due date');
    expect(sketch(text)).toEqual(['done: List', 'open: Lend']);
    expect(parsePlan(PLAN, text).tasks[1]?.details).toBe('- [x] One copy\n- [ ] Due date');
  });

  test('a heading with only acceptance criteria under it is a task', () => {
    expect(sketch(lines('## Lend a book', '**Acceptance criteria:**', '- [ ] Due date', '- [ ] One copy'))).toEqual([
      'open: Lend a book',
    ]);
  });

  test('a done status overrules unticked criteria, but not an unticked step', () => {
    const heading = ['## Task 1: Lend', 'Status: Done'];
    expect(sketch(lines(...heading, 'Acceptance criteria:', '- [ ] Due date'))).toEqual(['done: Lend']);
    expect(sketch(lines(...heading, '- [ ] Set the due date'))).toEqual(['open: Lend']);
  });

  test('a phase is a section, and a tick on it does not close its boxes', () => {
    expect(sketch(lines('## Phase 1: Loans ✅', '- [x] Lend', '- [ ] Renew'))).toEqual(['done: Lend', 'open: Renew']);
  });

  test('a heading may have the box itself', () => {
    expect(sketch(lines('## [x] List', 'Sorted.', '## [ ] Lend', 'Two weeks.'))).toEqual(['done: List', 'open: Lend']);
  });
});

describe('status tables', () => {
  const table = (...rows: string[]): string => lines('| # | Task | Priority | Status |', '|---|---|---|---|', ...rows);

  test('rows are tasks, taken by priority, with the other columns as details', () => {
    const { tasks } = parsePlan(PLAN, table('| 1 | Renew | Low | ⬜ |', '| 2 | Lend | High | ✅ Done |'));
    expect(tasks).toMatchObject([
      { id: '2', title: 'Lend', done: true, details: 'Priority: High' },
      { id: '1', title: 'Renew', done: false },
    ]);
  });

  test('a row with an empty or missing status is open', () => {
    expect(sketch(table('| 1 | List | High | Done |', '| 2 | Lend | High | |'))).toEqual(['done: List', 'open: Lend']);
    expect(isComplete(table('| 1 | List | High | Done |', '| 2 | Lend | High |'))).toBe(false);
  });

  test('a blank line in a table hides no row', () => {
    expect(isComplete(table('| 1 | List | High | Done |', '', '| 2 | Lend | High | Todo |'))).toBe(false);
  });

  test('a table that sums up the headings gives their status and adds no task', () => {
    const text = table(
      '| T1 | List | High | Done |',
      '| T2 | Lend | High | Todo |',
      '## T1: List',
      'Sorted.',
      '## T2: Lend',
    );
    expect(sketch(text)).toEqual(['done: List', 'open: Lend']);
    expect(markTask(PLAN, text, 'T2', true)).toBe(text.replace('Todo', 'Done'));
  });
});

describe('holds', () => {
  test.each([
    ['Manual: print the cards', 'manual'],
    ['[HITL] Print the cards', 'manual'],
    ['Print the cards (needs human)', 'manual'],
    ['Print the cards\n  - hitl: true', 'manual'],
    ['Print the cards\n  Manual: yes', 'manual'],
    ['BLOCKED: print the cards', 'blocked'],
    ['Print the cards (blocked: no printer)', 'blocked'],
    ['Print the cards (blocked by the printer vendor)', 'blocked'],
    ['Print the cards\n  - **Blocked:** no printer', 'blocked'],
    ['Print the cards (optional)', 'optional'],
    ['Nice to have: print the cards', 'optional'],
    ['~~Print the cards~~', 'optional'],
    ['Add a manual override', null],
    ['List blocked members', null],
    ['Make the subtitle optional', null],
    ['Print the cards\n  - hitl: false', null],
    ['Print the cards\n  - Blocked: no', null],
    ['Print the cards\n  - Manual: open the page and look', null],
  ])('%j has the hold %s', (task, hold) => {
    expect(parsePlan(PLAN, `- [ ] ${task}`).tasks.map((found) => found.hold)).toEqual([hold]);
  });

  test.each([
    ['Optional', 'optional'],
    ['Future work', 'optional'],
    ['Phase 4: Polish (optional)', 'optional'],
    ['Manual steps', 'manual'],
    ['Blocked', 'blocked'],
    ['Manual entry form', null],
    ['Optional fields', null],
  ])('tasks under %j have the hold %s', (heading, hold) => {
    expect(parsePlan(PLAN, lines(`## ${heading}`, '- [ ] Print the cards')).tasks[0]?.hold).toBe(hold);
  });

  test('an open Optional section does not block completion', () => {
    expect(isComplete(lines('- [x] Lend a book', '## Optional', '- [ ] Dark mode', '- Add themes'))).toBe(true);
  });

  test('when only manual tasks remain, none is ready and each is listed', () => {
    const { ready, held } = survey(parsePlan(PLAN, lines('- [x] Lend a book', '- [ ] T2: Manual: set up DNS')));
    expect(ready).toEqual([]);
    expect(held).toMatchObject([{ task: { id: 'T2' }, why: 'needs a person' }]);
  });
});

describe('plans with no sure reading', () => {
  test.each([
    '',
    ' \n\n',
    '# Implementation plan\n',
    '# Plan\n\n<!-- The planner fills this in -->\n',
    '# Plan\n\nNo tasks yet.\n',
    '# Plan\n\n## Tasks\n\n## Completed\n',
    '- [ ] [Task description]\n- [ ] TBD\n',
  ])('%j is not planned yet', (text) => {
    expect(parsePlan(PLAN, text)).toMatchObject({ reading: 'empty', tasks: [] });
  });

  test.each([
    '# Plan\n\nBuild the catalogue first, then loans.\n',
    '# Plan\n\n- Catalogue\n- Loans\n',
    '```\n- [ ] Lend\n```\n',
  ])('%j is free-form, and a message says so', (text) => {
    expect(parsePlan(PLAN, text)).toMatchObject({
      reading: 'free-form',
      tasks: [],
      problems: [expect.stringMatching(/^PLAN\.md:1: no list of tasks was recognised/)],
    });
  });

  test.each([
    ['an order among the boxes', ['- Add renewals'], 2],
    ['a TODO line', ['', 'TODO: handle renewals'], 3],
    ['prose under Remaining', ['## Remaining', 'Renewals and fines.'], 3],
    ['a phase with no tasks', ['## Phase 2: Renewals', 'Members renew online.'], 2],
    ['a table under Remaining', ['## Remaining', '| Task | Notes |', '|---|---|', '| Renewals | Online |'], 5],
    ['a list of bugs', ['## Bugs', '- Due dates are a day late'], 3],
  ])('with every box ticked, %s makes the plan free-form', (_, below, line) => {
    const plan = parsePlan(PLAN, lines('- [x] Lend a book', ...below));
    expect(plan).toMatchObject({ reading: 'free-form', tasks: [], finished: [{ title: 'Lend a book', done: true }] });
    expect(plan.problems).toEqual([expect.stringMatching(`^PLAN.md:${line}: .* looks like open work`)]);
  });

  test.each([
    ['notes', ['## Notes', '- Dates are in UTC', '- Add an index if it gets slow']],
    ['a table with no rows', ['## Remaining', '| Task | Notes |', '|---|---|']],
    ['an all-clear', ['## Remaining', 'Nothing.']],
    ['details', ['  - Add the due date to the receipt']],
  ])('with every box ticked, the plan is complete despite %s', (_, below) => {
    expect(isComplete(lines('- [x] Lend a book', ...below))).toBe(true);
  });
});

describe('marking', () => {
  test.each([
    ['* [~]  T1: Lend  ', '* [x]  T1: Lend  ', 'box to `[x]` (line 1 of PLAN.md)'],
    ['- T1: Lend - TODO', '- T1: Lend - DONE', 'from `TODO` to `Done`'],
    ['- ⬜ T1: Lend', '- ✅ T1: Lend', 'from `⬜` to `✅`'],
    ['## T1: Lend\nStatus: in progress', '## T1: Lend\nStatus: done', 'from `in progress` to `Done`'],
    ['## T1: Lend\nStatus: In review', '## T1: Lend\nStatus: Done - In review', 'to `Done`'],
    ['## T1: Lend\n- [ ] Due date\n- [/] Fee', '## T1: Lend\n- [x] Due date\n- [x] Fee', 'Tick every box'],
    ['## Remaining\n- T1: Lend\n', '## Remaining\n- T1: Lend ✅\n', 'Add ` ✅`'],
  ])('%j becomes %j, and the agent is told so', (before, after, advice) => {
    expect(markTask(PLAN, before, 'T1', true)).toBe(after);
    expect(howToMark(PLAN, before, 'T1')).toContain(advice);
    expect(sketch(markTask(PLAN, after, 'T1', false))).toEqual(['open: Lend']);
  });

  test('a task filed under Completed can be reopened where it stands', () => {
    expect(sketch(markTask(PLAN, lines('## Completed', '- Lend'), 'lend', false))).toEqual(['open: Lend']);
  });

  test('of two tasks with one title, only the named one changes', () => {
    expect(markTask(PLAN, lines('- [ ] Test', '- [ ] Test'), 'test-2', true)).toBe(lines('- [ ] Test', '- [x] Test'));
  });

  test('reopening a struck-out task keeps the spaces in it as they are', () => {
    expect(markTask(PLAN, '- ~~Lend\u00A0a\tbook~~', 'lend-a-book', false)).toBe('- Lend\u00A0a\tbook');
  });

  test('an unknown id is refused by name', () => {
    expect(() => markTask(PLAN, '- [ ] Lend', 'T9', true)).toThrow('PLAN.md has no task T9');
  });
});
