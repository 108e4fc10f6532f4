// Requests that are added beside a running build, through the built command.
import { existsSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { kill } from '../forge/kills.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { itemOf, reaches, requestOf } from '../support/requests.js';

const machine = new Machine();

test('three requests finish beside a running build and land, one after another, and a killed worker repeats no call', async () => {
  const agent = `case $TASK in
      one) work; hold build ;;
      'Grow apples') hold apples; work ;;
      'Bake pie') cp 'Grow apples.txt' pie.txt ;;
      'Pick colour') grep -q 'The answer: Green' "$PROMPT" || { echo '<needs-human>Which colour?</needs-human>'; exit; }; work ;;
    esac; tick`;
  const project = new Project(machine, {
    tasks: ['one'],
    agent,
    files: { 'hidden.sh': 'echo ran >>"$CONTROL/hidden"' },
  });
  const build = project.start('build', '--hidden-check', 'sh hidden.sh');
  await project.held('build');

  const first = await project.cli(['add', 'Grow apples\n\nUse <img alt="red"> <!-- and this -->', '--at-once', '1']);
  expect(first).toMatchObject({ exitCode: 0, stdout: 'grow-apples' });
  expect(await project.json('add', 'Bake pie', '--after', 'grow-apples')).toMatchObject({
    name: 'bake-pie',
    reason: 'grow-apples',
  });
  await project.cli(['add', '-'], { input: '\uFEFF# Pick colour\r\n' });
  await project.held('apples');
  expect(await project.json('status', 'pick-colour')).toMatchObject({ state: 'waiting', reason: 'its turn' });
  const watched = project.cli(['watch', 'bake-pie']);
  kill(machine, 'worker');
  project.release('apples');

  expect((await watched).exitCode).toBe(0);
  await reaches(project, 'pick-colour', 'question');
  expect(await itemOf(project, 'pick-colour')).toMatchObject({
    kind: 'question',
    text: 'Which colour?',
    command: 'ralph-client answer pick-colour TEXT',
  });
  expect((await project.cli(['answer', 'pick-colour', 'Green'])).stdout).toBe('Answered. pick-colour goes on.');
  expect(await reaches(project, 'pick-colour', 'ready')).toMatchObject({
    iterations: 2,
    flags: 0,
    evidence: { checked: 1 },
  });
  expect(project.commits()).toEqual([]);
  expect(await itemOf(project, 'bake-pie')).toMatchObject({
    kind: 'branch',
    branch: 'ralph/bake-pie',
    command: 'ralph-client land bake-pie',
  });
  expect((await project.cli(['diff', 'bake-pie'])).stdout).toMatch(/Grow apples\.txt[^]*pie\.txt/);
  expect((await project.cli(['land'])).stderr).toContain('These wait: grow-apples, bake-pie, pick-colour.');

  expect(await project.json('land', 'grow-apples')).toMatchObject({ landed: true, commits: 1 });
  expect(await project.json('land', 'bake-pie')).toMatchObject({ landed: true, commits: 1 });
  project.release('build');
  expect(await build).toMatchObject({ outcome: 'complete', iterations: 1, flags: 0 });
  expect(await project.json('land')).toMatchObject({ landed: true, branch: 'ralph/pick-colour' });

  expect(project.git('ls-files').split('\n')).toEqual(
    expect.arrayContaining(['Grow apples.txt', 'pie.txt', 'Pick colour.txt', 'one.txt']),
  );
  expect([project.git('status', '--porcelain'), project.git('branch', '--list', 'ralph/*')]).toEqual(['', '']);
  expect(project.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(
    project
      .calls()
      .map(({ task }) => task)
      .sort(),
  ).toEqual(['Bake pie', 'Grow apples', 'Pick colour', 'Pick colour', 'one']);
  expect(project.calls()[1]!.prompt).toContain('Use <img alt="red"> <!-- and this -->');
  const report = await project.json('report', 'grow-apples');
  expect(report.work[0].iterations[0].checks.map(({ command }) => command)).toEqual(['sh check.sh', 'a hidden check']);
  expect((await project.json('list')).requests.map(({ state }) => state)).toEqual(['landed', 'landed', 'landed']);
  expect([await itemOf(project, 'bake-pie'), (await requestOf(project, 'bake-pie')).outcome]).toEqual([
    undefined,
    'complete',
  ]);
});

test('a bad request or an unknown name gets a clear error, and leaves nothing behind', async () => {
  const own = new Machine();
  const project = new Project(own, { tasks: ['one'], files: { 'done.md': '- [x] all\n' } });
  const refusals: [string[], string][] = [
    [['add'], 'The request is empty.'],
    [['add', ' \n'], 'The request is empty.'],
    [['add', 'x'.repeat(50_001)], 'longer than the limit of 50000 characters'],
    [['add', 'Do it', '--after', 'no-such'], 'no request "no-such"'],
    [['add', 'Do it', '--at', '25:00'], '--at must be a 24-hour time'],
    [['add', 'Do it', '--max-cost', '1'], 'max-cost cannot be enforced'],
    [['add', '--file', 'none.md'], 'The plan none.md does not exist.'],
    [['add', '--file', 'done.md'], 'done.md has no open task'],
    [['drop', 'no-such'], 'There is no request "no-such".'],
  ];
  for (const [args, message] of refusals)
    expect(await project.cli(args)).toMatchObject({
      exitCode: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  expect(['checkouts', 'runtime'].filter((name) => existsSync(`${own.home}/${name}`))).toEqual([]);
  expect([project.git('status', '--porcelain'), project.git('for-each-ref').split('\n').length]).toEqual(['', 1]);
});
