// A person's decisions, each of which is a landing: accept, undo and land.
import { expect, test } from '@jest/globals';
import { runAllSteps } from '../../src/run/steps/in-order.js';
import { Machine } from '../support/machine.js';
import { planOf, Project, type ProjectOptions } from '../support/project.js';
import { build, openRun, verified } from '../support/steps.js';

const machine = new Machine();
const tasks = ['one', 'two'];
const filesOf = (project: Project, ref = 'HEAD'): string[] => project.git('ls-tree', '--name-only', ref).split('\n');

async function built(options: ProjectOptions = {}, flags = {}): Promise<Project> {
  const project = new Project(machine, { tasks, ...options });
  expect(await build(project, flags)).toMatchObject({ outcome: 'complete' });
  return project;
}

function commit(project: Project, files: Record<string, string>, ...more: string[]): void {
  project.write(files);
  project.git('add', ...Object.keys(files));
  project.git('commit', '--message', 'Mine', ...more);
}

test("undo reverts the agent's own commits too", async () => {
  const agent = 'for part in a b; do echo >$TASK-$part; git add $TASK-$part; git commit -qm "Part $part"; done; tick';
  const project = await built({ agent });
  expect(await project.json('undo', 'one')).toMatchObject({ reopened: true });
  expect(filesOf(project).filter((name) => name.includes('-'))).toEqual(['two-a', 'two-b']);
});

test("undo leaves what a person amended into the task's commit", async () => {
  const project = await built();
  project.write({ 'mine.txt': 'mine\n' });
  project.git('add', 'mine.txt');
  project.git('commit', '--amend', '--no-edit');
  await project.cli(['undo', 'two']);
  expect([project.read('two.txt'), project.git('show', 'HEAD:mine.txt')]).toEqual([null, 'mine']);
});

test('undo leaves out the commits of an earlier build that a reset took away', async () => {
  const project = await built({
    tasks: ['one'],
    agent: 'echo $CALL >try-$CALL; tick',
    env: { GIT_AUTHOR_DATE: '2026-01-01T00:00:00Z' },
  });
  project.git('reset', '--hard', 'HEAD~');
  commit(project, { 'try-1': '1\n' });
  await build(project);
  expect((await project.json('undo', 'one')).reverted).toHaveLength(1);
  expect([project.read('try-1'), project.read('try-2')]).toEqual(['1\n', null]);
});

test('undo changes nothing if the checks would fail without the work', async () => {
  const project = await built({ files: { 'check.sh': '[ ! -e two.txt ] || [ -e one.txt ]' } });
  const head = project.git('rev-parse', 'HEAD');
  expect(await project.cli(['undo', 'one'])).toMatchObject({
    exitCode: 5,
    stdout: expect.stringContaining('Nothing was changed'),
  });
  expect([project.git('rev-parse', 'HEAD'), project.git('status', '--porcelain')]).toEqual([head, '']);
});

test('two undos at once both land', async () => {
  const project = await built();
  await Promise.all(tasks.map((task) => project.cli(['undo', task])));
  expect([project.read('PLAN.md'), project.read('one.txt'), project.read('two.txt')]).toEqual([
    planOf(...tasks),
    null,
    null,
  ]);
  expect(project.git('status', '--porcelain')).toBe('');
});

test("undo works while another task's work waits in the checkout, and is not blamed for it", async () => {
  const project = new Project(machine, { tasks, agent: 'work; tick; [ $CALL != 2 ] || touch broken' });
  await build(project, { 'max-iterations': 2 });
  expect(await project.json('undo', 'one')).toMatchObject({ reopened: true, checks: [{ passed: true }] });
  expect([project.read('one.txt'), project.read('two.txt')]).toEqual([null, 'two\n']);
});

test('land joins the plan and the progress file, and the inbox lists the branch until then', async () => {
  const project = await built({}, { worktree: true });
  commit(project, { 'PLAN.md': planOf(...tasks, 'three'), 'progress.txt': 'A note of mine.\n' });
  project.write({ 'PLAN.md': planOf(...tasks, 'three', 'draft') });
  const inbox = async () => (await project.cli(['inbox'])).stdout;
  expect(await inbox()).toContain('land ralph/main');
  expect(await project.json('land')).toMatchObject({ landed: true, commits: 2, checks: [{ passed: true }] });
  expect(project.git('show', 'HEAD:PLAN.md')).toBe('# Plan\n\n- [x] one\n- [x] two\n- [ ] three');
  expect(project.read('PLAN.md')).toBe('# Plan\n\n- [x] one\n- [x] two\n- [ ] three\n- [ ] draft\n');
  expect(project.read('progress.txt')!.match(/A note of mine|\[ralph\]/g)).toHaveLength(3);
  expect(await inbox()).not.toContain(project.dir);
});

test.each([
  ['the result fails the checks', { 'check.sh': '[ ! -e one.txt ]' }, 5, /checks would fail/],
  ['the branch conflicts', { 'one.txt': 'another\n' }, 1, /conflicts with your branch in one\.txt/],
])('land changes nothing where %s', async (_, files, exitCode, message) => {
  const project = await built({}, { worktree: true });
  commit(project, files);
  const result = await project.cli(['land', 'ralph/main']);
  expect([result.exitCode, result.stdout + result.stderr]).toEqual([exitCode, expect.stringMatching(message)]);
  expect([project.commits(), project.git('status', '--porcelain')]).toEqual([['Mine'], '']);
});

test('land says what is wrong with its argument', async () => {
  const project = await built({ tasks: ['one'] });
  const refusal = (exitCode: number, text: string) => ({ exitCode, stderr: expect.stringContaining(text) });
  expect(await project.cli(['land'])).toMatchObject(refusal(1, 'No work branch waits'));
  expect(await project.cli(['land', 'nothing'])).toMatchObject(refusal(2, 'no branch "nothing"'));
  expect(await project.cli(['land', 'main'])).toMatchObject(refusal(2, 'main is checked out here'));
});

test.each([
  ['deleted', planOf('two'), /taken out of the plan/],
  ['reworded', `${planOf('one')}  It must also count.\n- [ ] two\n`, /task was changed/],
])('work on a task that is %s while it waits in the queue does not land', async (_, plan, summary) => {
  const project = new Project(machine, { tasks });
  const iteration = await (await openRun(project, { parallel: 2 })).assign('one', 0);
  await verified(iteration);
  project.write({ 'PLAN.md': plan });
  expect(await runAllSteps(iteration)).toMatchObject({ verdict: 'rejected', summary: expect.stringMatching(summary) });
  expect([project.commits(), project.read('PLAN.md')]).toEqual([[], plan]);
});

test('the short id that the inbox gives a task on a work branch still names it after `land`', async () => {
  const project = await built({
    tasks: [],
    files: { 'PLAN.md': '- [ ] a b c d e f\n' },
    agent: 'echo >a.txt; sed -i "s/\\[ ]/[x]/" PLAN.md',
  });
  expect(await project.json('undo', 'a-b-c-d-e')).toMatchObject({ task: 'a-b-c-d-e-f', reopened: true });
});
