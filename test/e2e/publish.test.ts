// What leaves the machine. Pull requests are in test/forge.
import { rmSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project, type ProjectOptions } from '../support/project.js';
import { scratch } from '../support/scratch.js';

const machine = Machine.shared();
const tasks = ['one', 'two'];

function withRemote(options: ProjectOptions) {
  const project = new Project(machine, options);
  const remote = scratch();
  project.git('init', '--bare', remote);
  project.git('remote', 'add', 'origin', remote);
  project.git('push', '--set-upstream', 'origin', 'main');
  const pushed = (branch: string) => project.git('-C', remote, 'log', '--reverse', '--format=%s', branch).split('\n');
  return { project, remote, pushed };
}

test('nothing is pushed without --push', async () => {
  const { project, pushed } = withRemote({ tasks });
  await project.run('build', '1');
  expect(pushed('main')).toEqual(['Start']);
  await project.run('build', '--push');
  expect(pushed('main')).toEqual(['Start', ...tasks]);
});

test('broken work that the agent pushed is reverted, never rewritten', async () => {
  const agent =
    'tick; if [ $CALL = 1 ]; then touch broken; git add -A; git commit -qm Bad; git push -q; else rm broken; work; fi';
  const { project, pushed } = withRemote({ tasks: ['one'], agent });
  expect((await project.run('build', '--push')).exitCode).toBe(0);
  expect(pushed('main')).toEqual(['Start', 'Bad', expect.stringMatching(/^Revert/), 'one']);
});

test('a push that fails is no success, and the next run makes it', async () => {
  const { project, remote, pushed } = withRemote({ tasks });
  rmSync(remote, { recursive: true });
  const reason = expect.stringMatching(/2 of 2 tasks done.*push to origin failed.*commits are on main/);
  expect(await project.run('build', '--push')).toMatchObject({ exitCode: 1, reason });
  project.git('init', '--bare', remote);
  expect(await project.run('build', '--push')).toMatchObject({ exitCode: 0, iterations: 0 });
  expect(pushed('main')).toEqual(['Start', ...tasks]);
});

test("a reviewer's commit on the branch is taken in before the next push", async () => {
  const { project, pushed } = withRemote({ tasks });
  await project.run('build', '1', '--worktree', '--push');
  const review = project.git('commit-tree', 'ralph/main^{tree}', '-p', 'ralph/main', '-m', 'Review');
  project.git('push', 'origin', `${review}:refs/heads/ralph/main`);
  expect((await project.run('build', '--worktree', '--push')).exitCode).toBe(0);
  expect(pushed('ralph/main')).toEqual(['Start', 'one', 'Review', 'two']);
});
