// The checks run on a commit, in a worktree of the runner's own.
import { chmodSync, existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { build, openRun } from '../support/steps.js';

const machine = new Machine();
const tasks = ['one'];
const WITH_TEST = 'work; tick; echo "[ -e $TASK.txt ]" >>tests/a.sh';
const recorded = (project: Project, name: string): string[] =>
  readFileSync(join(project.control, name), 'utf8').trim().split('\n');

test('the gate writes nothing into the checkout, and leaves no worktree', async () => {
  const files = {
    '.gitignore': 'built\n',
    'check.sh': 'pwd >>"$CONTROL/places"; ls >built; sh -e tests/a.sh',
    'tests/a.sh': 'true\n',
    'settings.ini': 'mine\n',
    'run.sh': 'old\n',
  };
  const agent = `${WITH_TEST}; git rm -q --cached settings.ini; echo settings.ini >>.gitignore; echo new >run.sh`;
  const project = new Project(machine, { tasks, files, agent });
  chmodSync(join(project.dir, 'run.sh'), 0o600);
  expect(await build(project)).toMatchObject({ outcome: 'complete', evidence: { proven: 1 } });
  expect(recorded(project, 'places')).not.toContain(project.dir);
  expect([project.read('settings.ini'), project.read('built')]).toEqual(['mine\n', null]);
  expect(statSync(join(project.dir, 'run.sh')).mode & 0o777).toBe(0o600);
  expect(project.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('the extra runs are only for checks that run tests', async () => {
  const files = { 'lint.sh': 'echo lint >>"$CONTROL/runs"', 'tests/a.sh': 'true\n' };
  const project = new Project(machine, { tasks, files, agent: WITH_TEST });
  const { iterate } = await openRun(project, { validate: ['sh lint.sh', 'sh -e tests/a.sh'] });
  expect(await iterate()).toMatchObject({ evidence: 'proven' });
  expect(recorded(project, 'runs')).toEqual(['lint', 'lint']);
});

describe.each([{}, { parallel: 2 }, { worktree: true }])('with %j', (flags) => {
  test("work that needs the user's uncommitted file is held, and lands with no new call once that is committed", async () => {
    const files = { 'check.sh': 'sh -e tests/a.sh', 'tests/a.sh': 'true\n' };
    const project = new Project(machine, { tasks, files, agent: 'tick; echo "[ -e rates.csv ]" >tests/a.sh' });
    project.write({ 'rates.csv': '1\n', 'unrelated.txt': '' });
    const { outcome, reason } = await build(project, flags);
    expect([outcome, reason]).toEqual(['needs-human', expect.stringMatching(/only with rates\.csv,.*commit rates/)]);
    project.git('add', 'rates.csv');
    project.git('commit', '--message', 'Rates');
    expect(await build(project, flags)).toMatchObject({ outcome: 'complete' });
    expect(project.calls()).toHaveLength(1);
  });

  test('ignored dependencies and env files are there with no flag, and a linked package is the checked one', async () => {
    const files = {
      '.gitignore': 'node_modules\n.env\n',
      'packages/lib/index.sh': 'true\n',
      'check.sh': 'grep -q KEY .env && sh node_modules/lib/index.sh',
    };
    const agent = 'work; tick; if [ $CALL = 1 ]; then echo false; else echo :; fi >packages/lib/index.sh';
    const project = new Project(machine, { tasks, files, agent });
    project.write({ '.env': 'KEY=1\n', 'node_modules/.keep': '' });
    symlinkSync('../packages/lib', join(project.dir, 'node_modules/lib'));
    const { outcome, recent } = await build(project, flags);
    expect([outcome, ...recent.map(({ verdict }) => verdict)]).toEqual(['complete', 'rejected', 'done']);
  });

  test('a teardown follows every set-up, also one that fails', async () => {
    const project = new Project(machine, {
      tasks,
      files: { 'package-lock.json': '' },
      agent: 'work; tick; echo 2 >package-lock.json',
    });
    const teardown = 'pwd >>"$CONTROL/down"';
    await build(project, { ...flags, setup: 'pwd >>"$CONTROL/up"', teardown });
    await expect(build(project, { ...flags, setup: 'pwd >>"$CONTROL/up"; false', teardown })).rejects.toThrow('setup');
    expect(recorded(project, 'down').sort()).toEqual(recorded(project, 'up').sort());
  });
});

test('stale build output is not blamed on the work', async () => {
  const files = { '.gitignore': 'dist\n', 'check.sh': '[ ! -e two.txt ] || [ -e dist/one.txt ]' };
  const project = new Project(machine, { tasks: ['one', 'two'], files });
  const setup = 'mkdir -p dist; cp *.txt dist || true';
  expect(await build(project, { setup })).toMatchObject({ outcome: 'complete', iterations: 2 });
});

test('a pass that rests on stale build output does not end complete', async () => {
  const files = {
    '.gitignore': 'dist\n',
    'lib.txt': 'good\n',
    'check.sh': 'mkdir -p dist; [ -e dist/lib ] || cp lib.txt dist/lib; grep -q good dist/lib',
  };
  const agent = 'if [ $CALL = 1 ]; then echo bad >lib.txt; tick; else echo good again >lib.txt; fi';
  const project = new Project(machine, { tasks, files, agent });
  expect(await build(project)).toMatchObject({ outcome: 'complete' });
  expect(project.git('show', 'HEAD:lib.txt')).toBe('good again');
});

describe('checks in the checkout', () => {
  const needsCheckout = () => {
    const project = new Project(machine, {
      tasks,
      files: { 'check.sh': 'test -d .git && sh -e tests/a.sh', 'tests/a.sh': 'true\n' },
      agent: WITH_TEST,
    });
    return project;
  };

  test('are used where only they pass, which is said once, and prove nothing', async () => {
    const { opening, iterate } = await openRun(needsCheckout());
    expect(opening.intro.filter((line) => line.includes('--setup'))).toHaveLength(1);
    expect(await iterate()).toMatchObject({ verdict: 'done', evidence: 'checked' });
  });

  test("leave work that is checked beside the user's files as claimed", async () => {
    const project = needsCheckout();
    project.write({ 'mine.txt': '' });
    const { iterate } = await openRun(project, { 'check-in-place': true });
    expect(await iterate()).toMatchObject({ verdict: 'done', evidence: 'claimed' });
  });
});

describe('files for a worktree', () => {
  const sees = (path: string) => `work; tick; cat ${path} >"$CONTROL/seen"`;

  test.each([
    ['as it is written', 'config/*.local\n'],
    ['with a byte order mark and CRLF', '\uFEFFconfig/*.local\r\n# A comment\r\n'],
  ])('come from .worktreeinclude %s', async (_, list) => {
    const files = { '.gitignore': '*.local\n', '.worktreeinclude': list };
    const project = new Project(machine, { tasks, files, agent: sees('config/db.local') });
    project.write({ 'config/db.local': 'here\n' });
    await build(project, { worktree: true });
    expect(recorded(project, 'seen')).toEqual(['here']);
  });

  test('may be a link that points out of the project', async () => {
    const project = new Project(machine, { tasks, files: { '.gitignore': 'keys\n' }, agent: sees('keys') });
    project.write({ '../shared-keys': 'here\n' });
    symlinkSync('../shared-keys', join(project.dir, 'keys'));
    await build(project, { worktree: true, copy: ['keys'] });
    expect(recorded(project, 'seen')).toEqual(['here']);
  });
});

test("a write outside the agent's worktree is flagged", async () => {
  const project = new Project(machine, { tasks });
  project.script(`work; tick; echo stray >${project.dir}/stray.js`);
  const { warnings } = await build(project, { worktree: true });
  expect([warnings.join(), existsSync(join(project.dir, 'stray.js'))]).toEqual([
    expect.stringContaining('stray.js'),
    true,
  ]);
});

test('a folder that becomes a link lands', async () => {
  const agent = 'mv old new; ln -s new old; tick; echo "[ -e new/a ]" >>tests/a.sh';
  const files = { 'old/a': '', 'check.sh': 'test -e old/a && sh -e tests/a.sh', 'tests/a.sh': 'true\n' };
  const project = new Project(machine, { tasks, files, agent });
  expect(await build(project)).toMatchObject({ outcome: 'complete', iterations: 1 });
  expect(project.git('status', '--porcelain')).toBe('');
});
