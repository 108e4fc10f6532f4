// The merge queue's lander, and worktrees that behave like the checkout.
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { exitCodeOf, isClaimed } from '../../src/host/process/call-folder.js';
import { launch } from '../../src/host/process/supervise.js';
import { callStep } from '../../src/run/steps/call/index.js';
import { runAllSteps } from '../../src/run/steps/in-order.js';
import { checkAheadStep } from '../../src/run/steps/land/check-ahead.js';
import { landStep } from '../../src/run/steps/land/index.js';
import { verifyStep } from '../../src/run/steps/verify/index.js';
import { Machine } from '../support/machine.js';
import { CHECK, Project, type ProjectOptions } from '../support/project.js';
import { until, write } from '../support/scratch.js';
import { openRun, verified } from '../support/steps.js';

const machine = new Machine();
const tasks = ['one', 'two', 'three'];

/** Each task has been through its call and its own checks, in a lane of its own. */
async function queued(options: ProjectOptions, flags = {}, before?: (project: Project) => unknown) {
  const project = new Project(machine, { tasks, ...options });
  before?.(project);
  const steps = await openRun(project, { parallel: 3, ...flags });
  const iterations = [];
  for (const [lane, title] of (options.tasks ?? tasks).entries()) iterations.push(await steps.assign(title, lane));
  const candidates = [];
  for (const iteration of iterations) candidates.push((await verified(iteration)).candidate);
  const checkAhead = (index: number, ahead: number[]) => checkAheadStep(iterations[index], ahead, candidates[index]);
  return { ...steps, project, iterations, checkAhead };
}

test('work that was checked on top of what is ahead lands with no further check', async () => {
  const { project, iterations, checkAhead } = await queued({
    files: { 'check.sh': 'echo $(ls *.txt | grep -v progress) >>"$CONTROL/runs"' },
  });
  expect([await checkAhead(1, [1]), await checkAhead(2, [1, 2])]).toEqual([{ passed: true }, { passed: true }]);
  for (const iteration of iterations)
    expect(await runAllSteps(iteration)).toMatchObject({ verdict: 'done', verified: true });
  const runs = readFileSync(join(project.control, 'runs'), 'utf8').trim().split('\n');
  expect(runs).toEqual(['one.txt', 'two.txt', 'three.txt', 'one.txt two.txt', 'one.txt three.txt two.txt']);
});

test('work that failed only on top of work that never lands is not blamed', async () => {
  const files = { 'check.sh': '! ls one.txt two.txt && ! ls two.txt three.txt' };
  const { project, iterations, checkAhead } = await queued({ files });
  expect(await checkAhead(2, [1, 2])).toEqual({ passed: false });
  const verdicts = [];
  for (const iteration of iterations) verdicts.push((await runAllSteps(iteration)).verdict);
  expect([verdicts, project.commits()]).toEqual([
    ['done', 'rejected', 'done'],
    ['one', 'three'],
  ]);
});

test('the files that a lane holds after its call neither stop a landing nor reach its check', async () => {
  const { project, run, iterations, checkAhead } = await queued({ files: { 'check.sh': 'test ! -e stray.txt' } });
  await runAllSteps(iterations[0]);
  write(run.path('lanes', '2'), { 'two.txt': 'tw', 'stray.txt': '' });
  expect(await checkAhead(2, [2])).toEqual({ passed: true });
  for (const iteration of iterations.slice(1)) await runAllSteps(iteration);
  expect([project.commits(), project.git('show', 'HEAD:two.txt')]).toEqual([tasks, 'two']);
});

test("a lane's files stay as they are under a check ahead that outlived its worker", async () => {
  const { project, run, iterations, checkAhead } = await queued({});
  const [logDir, cwd] = [iterations[1].path('ahead-0', 'check-1'), run.path('lanes', '1')];
  const watch = 'for each in $(seq 50); do [ -e two.txt ] && [ ! -e one.txt ] || exit 1; sleep 0.02; done';
  const check = launch(logDir, { argv: ['sh', '-c', watch], cwd, env: project.machine.env, timeoutMs: 0 });
  await until(() => isClaimed(logDir));
  expect(await checkAhead(1, [1])).toEqual({ passed: true });
  await check;
  expect(exitCodeOf(logDir)).toBe(0);
});

test('only checks that take a while are worth running ahead', async () => {
  const { iterations } = await queued({ tasks: ['one'], files: { 'check.sh': 'sleep 0.2' } });
  expect(await verified(iterations[0])).toMatchObject({ passed: true, hasQuickChecks: false });
});

test('a lane is judged against its own base when a neighbour mends the baseline', async () => {
  const project = new Project(machine, {
    tasks,
    files: { broken: '' },
    agent: '[ $TASK = one ] && rm broken || hold a; work; tick',
  });
  const { assign } = await openRun(project, { parallel: 2 });
  const [one, two] = [await assign('one', 0), await assign('two', 1)];
  const slow = verified(two);
  await project.held('a');
  await runAllSteps(one);
  project.release('a');
  expect([await slow, await runAllSteps(two)]).toMatchObject([{ passed: true }, { verdict: 'done', verified: true }]);
});

test("a candidate is verified and lands after its lane's folder was deleted", async () => {
  const files = { 'check.sh': 'sh tests/a.sh', 'tests/a.sh': 'true\n' };
  const project = new Project(machine, { tasks, files, agent: 'work; tick; echo "[ -e one.txt ]" >>tests/a.sh' });
  const { assign, run } = await openRun(project, { parallel: 2 });
  const iteration = await assign('one', 0);
  const { candidate } = await callStep(iteration);
  rmSync(run.path('lanes'), { recursive: true });
  expect(await verifyStep(iteration, candidate)).toMatchObject({ passed: true, evidence: 'proven' });
  expect(await landStep(iteration, candidate)).toMatchObject({ verdict: 'done', evidence: 'proven' });
  expect([project.commits(), project.read('one.txt'), project.calls().length]).toEqual([['one'], 'one\n', 1]);
});

test('lanes have ports of their own', async () => {
  const { project } = await queued({ agent: 'echo $RALPH_LANE $RALPH_PORT >"$PROMPT"' });
  const [first, ...others] = project.calls().map(({ prompt }) => prompt.split(' ').map(Number));
  expect(others).toEqual([
    [2, first[1] + 10],
    [3, first[1] + 20],
  ]);
});

test('a lock file that conflicts is written again without an agent, and the set-up runs again', async () => {
  await machine.standIn('npm', 'cat *.dep >package-lock.json');
  const files = { '.gitignore': 'installed\n', 'package-lock.json': '', 'check.sh': 'cmp package-lock.json installed' };
  const agent = 'echo $TASK | tee $TASK.dep >package-lock.json; tick';
  const { project, iterations, end } = await queued(
    { tasks: ['one', 'two'], files, agent },
    { setup: 'cp package-lock.json installed' },
  );
  for (const iteration of iterations)
    expect(await runAllSteps(iteration)).toMatchObject({ verdict: 'done', verified: true });
  expect(project.git('show', 'HEAD:package-lock.json')).toBe('one\ntwo');
  expect((await end()).warnings).toEqual([expect.stringContaining('run `npm ci` there')]);
});

test.each([{ parallel: 2 }, { worktree: true }])(
  'with %j the set-up command is proposed from the lock file, when the dependencies are not enough',
  async (flags) => {
    const files = {
      '.gitignore': 'node_modules\n',
      'pnpm-lock.yaml': '',
      'check.sh': 'test "$PWD" = "$(cat node_modules/home)"',
    };
    const project = new Project(machine, { tasks, files });
    project.write({ 'node_modules/home': project.dir });
    await expect(openRun(project, flags)).rejects.toThrow("--setup 'pnpm install --frozen-lockfile'");
  },
);

test.each([{ parallel: 2 }, { worktree: true }])(
  'with %j work that breaks the set-up is rejected, and its next try mends it',
  async (flags) => {
    const agent = 'if [ $CALL = 1 ]; then echo torn; else echo whole; fi >package-lock.json; tick';
    const project = new Project(machine, { tasks: ['one'], files: { 'package-lock.json': '' }, agent });
    const steps = await openRun(project, { ...flags, setup: '! grep torn package-lock.json' });
    const verdicts = [];
    while (verdicts.length < 2) {
      const iteration = await steps.assign('one', 0);
      await verified(iteration);
      verdicts.push((await runAllSteps(iteration)).verdict);
    }
    expect(verdicts).toEqual(['rejected', 'done']);
    expect(project.calls()[1].prompt).toMatch(/failed \(in the setup command, exit 1\):\s+```\ntorn/);
  },
);

test('a worktree whose set-up fails is removed', async () => {
  const project = new Project(machine, { tasks });
  await expect(openRun(project, { worktree: true, setup: 'false' })).rejects.toThrow('The setup command failed');
  expect(project.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('hooks in an ignored folder run in a worktree', async () => {
  const project = new Project(machine, { tasks });
  project.write({ '.hooks/.gitignore': '*\n', '.hooks/pre-commit': '#!/bin/sh\n[ ! -e one.txt ]\n' });
  chmodSync(join(project.dir, '.hooks/pre-commit'), 0o755);
  project.git('config', 'core.hooksPath', '.hooks');
  expect(await (await openRun(project, { worktree: true })).iterate()).toMatchObject({ verdict: 'rejected' });
});

test("with an editable install the checks import the worktree's code", async () => {
  const files = {
    'pyproject.toml': '',
    'src/loans.py': 'DAYS = 14\n',
    'check.sh': 'python3 -Bc "import loans; assert loans.DAYS"',
  };
  const project = new Project(machine, { tasks, files, agent: 'echo "DAYS = 0" >src/loans.py; tick' });
  const site = execaSync('python3', ['-m', 'site', '--user-site'], { env: machine.env, extendEnv: false }).stdout;
  write(site, { 'loans.pth': `${project.dir}/src\n` });
  expect(await (await openRun(project, { worktree: true })).iterate()).toMatchObject({ verdict: 'rejected' });
});

test('a stale worktree and a branch called ralph are no obstacle, and the printed command lands the branch', async () => {
  const project = new Project(machine, { files: { 'check.sh': CHECK } });
  project.write({ 'PLAN.md': '- [ ] one\n' });
  project.git('branch', 'ralph');
  project.git('worktree', 'add', '-b', 'ralph-main', '../gone');
  execaSync('rm', ['-r', join(project.dir, '../gone')]);
  const { iterate, end } = await openRun(project, { worktree: true });
  await iterate();
  const [, command] = /`ralph-client (.*)`/.exec((await end()).warnings[0])!;
  expect(await project.cli(command.split(' '))).toMatchObject({ exitCode: 0 });
  expect([project.read('PLAN.md'), project.read('one.txt')]).toEqual(['- [x] one\n', 'one\n']);
});
