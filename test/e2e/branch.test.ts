// Runs on a branch of their own, night after night.
import { expect, test } from '@jest/globals';
import { FUNNEL_AGENT } from '../support/funnel.js';
import { Machine } from '../support/machine.js';
import { planOf, Project } from '../support/project.js';

const machine = Machine.shared();
const tasks = ['one', 'two'];

async function afterOneNight(...flags: string[]) {
  const project = new Project(machine, { tasks });
  const ended = await project.run('build', '--worktree', ...flags);
  expect(ended.exitCode).toBe(0);
  const commit = (files: Record<string, string>) => {
    project.write(files);
    project.git('add', '--all');
    project.git('commit', '--message', 'Mine');
  };
  return { project, ended, commit, called: () => project.calls().map(({ task }) => task) };
}

test('--worktree leaves the checkout alone and says where the work is, which is not bought again, and --branch works on that branch', async () => {
  const { project, ended } = await afterOneNight();
  expect([project.commits(), project.commits('ralph/main'), project.read('one.txt')]).toEqual([[], tasks, null]);
  expect(ended.warnings).toEqual([expect.stringContaining('ralph-client land ralph/main')]);
  expect(project.git('worktree', 'list').split('\n')).toHaveLength(1);
  const reason = expect.stringContaining('ralph-client land ralph/main');
  expect(await project.run('build')).toMatchObject({ exitCode: 5, iterations: 0, reason });
  project.git('branch', '-D', 'ralph/main');
  expect((await project.run('build', '--branch', 'night')).exitCode).toBe(0);
  expect([project.commits('main'), project.commits('night')]).toEqual([[], tasks]);
});

test('new tasks and commits reach the unmerged branch, and no task is done twice', async () => {
  const { project, commit, called } = await afterOneNight();
  commit({ 'PLAN.md': planOf(...tasks, 'three'), 'mine.txt': 'mine\n', 'progress.txt': 'A note of mine.\n' });
  expect(await project.run('build', '--worktree')).toMatchObject({ exitCode: 0, tasks: { done: 3 } });
  expect(project.git('show', 'ralph/main:mine.txt')).toBe('mine');
  expect(project.git('show', 'ralph/main:progress.txt')).toMatch(/two.*\nA note of mine\.\n.*three/);

  project.write({ 'PLAN.md': planOf(...tasks, 'three', 'four') });
  expect(await project.run('build', '--worktree')).toMatchObject({ exitCode: 0, tasks: { done: 4 } });
  const tip = project.git('rev-parse', 'ralph/main');
  expect(await project.run('build', '--worktree')).toMatchObject({ exitCode: 0, iterations: 0 });
  expect([project.git('rev-parse', 'ralph/main'), called()]).toEqual([tip, [...tasks, 'three', 'four']]);
});

test('a conflict with the earlier work is named before any call, and the branch is untouched', async () => {
  const { project, commit, called } = await afterOneNight();
  commit({ 'PLAN.md': planOf(...tasks, 'three'), 'one.txt': 'another\n' });
  expect(await project.run('build', '--worktree')).toMatchObject({
    exitCode: 1,
    reason: expect.stringMatching(/ralph\/main conflicts .* one\.txt/),
  });
  expect([project.commits('ralph/main'), called()]).toEqual([tasks, tasks]);
});

test('a branch that the user named is not merged into, and the result says that it is behind', async () => {
  const { project, commit } = await afterOneNight('--branch', 'night');
  commit({ 'PLAN.md': planOf(...tasks, 'three') });
  const { warnings } = await project.run('build', '--worktree', '--branch', 'night');
  expect([project.commits('night'), warnings[0]]).toEqual([tasks, expect.stringContaining('lacks commits of main')]);
});

test('a branch that was squashed into main is not in the way of later edits', async () => {
  const { project, commit, called } = await afterOneNight();
  project.git('merge', '--squash', 'ralph/main');
  commit({});
  commit({ 'PLAN.md': `${project.read('PLAN.md')}- [ ] three\n`, 'one.txt': 'another\n' });
  expect((await project.run('build', '--worktree')).exitCode).toBe(0);
  expect([project.git('show', 'ralph/main:one.txt'), called()]).toEqual(['another', [...tasks, 'three']]);
});

test('plan-build does not plan again when its plan is on the unmerged branch', async () => {
  const project = new Project(machine, { agent: FUNNEL_AGENT, files: { 'specs/a.md': '# A\n' } });
  expect(await project.run('plan-build', '--worktree')).toMatchObject({ exitCode: 0, iterations: 4 });
  expect(await project.run('plan-build', '--worktree')).toMatchObject({ exitCode: 0, iterations: 0 });
});
