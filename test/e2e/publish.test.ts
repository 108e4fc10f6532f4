// What leaves the machine: pushes and pull requests.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project, type ProjectOptions } from '../support/project.js';
import { scratch } from '../support/scratch.js';

const machine = new Machine();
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
  await project.start('build', '1');
  expect(pushed('main')).toEqual(['Start']);
  await project.start('build', '--push');
  expect(pushed('main')).toEqual(['Start', ...tasks]);
});

test('broken work that the agent pushed is reverted, never rewritten', async () => {
  const agent =
    'tick; if [ $CALL = 1 ]; then touch broken; git add -A; git commit -qm Bad; git push -q; else rm broken; work; fi';
  const { project, pushed } = withRemote({ tasks: ['one'], agent });
  expect((await project.start('build', '--push')).exitCode).toBe(0);
  expect(pushed('main')).toEqual(['Start', 'Bad', expect.stringMatching(/^Revert/), 'one']);
});

test('a push that fails is no success, and the next run makes it', async () => {
  const { project, remote, pushed } = withRemote({ tasks });
  rmSync(remote, { recursive: true });
  const reason = expect.stringMatching(/2 of 2 tasks done.*push to origin failed.*commits are on main/);
  expect(await project.start('build', '--push')).toMatchObject({ exitCode: 1, reason });
  project.git('init', '--bare', remote);
  expect(await project.start('build', '--push')).toMatchObject({ exitCode: 0, iterations: 0 });
  expect(pushed('main')).toEqual(['Start', ...tasks]);
});

test("a reviewer's commit on the branch is taken in before the next push", async () => {
  const { project, pushed } = withRemote({ tasks });
  await project.start('build', '1', '--worktree', '--push');
  const review = project.git('commit-tree', 'ralph/main^{tree}', '-p', 'ralph/main', '-m', 'Review');
  project.git('push', 'origin', `${review}:refs/heads/ralph/main`);
  expect((await project.start('build', '--worktree', '--push')).exitCode).toBe(0);
  expect(pushed('ralph/main')).toEqual(['Start', 'one', 'Review', 'two']);
});

test('--pr opens one pull request, also when the worker dies just after, and later runs update it', async () => {
  await machine.standIn(
    'gh',
    `echo "$*" >>"$CONTROL/gh"
      case $2 in
        list) if [ -e "$CONTROL/body" ]; then echo '[{"number":7,"url":"https://git.example/pull/7","title":"project: 1 of 2 tasks done"}]'; else echo '[]'; fi ;;
        create) cat >"$CONTROL/body"; kill -9 "$(cat "$RALPH_HOME/runtime/worker.pid")" ;;
        edit) cat >"$CONTROL/body" ;;
      esac`,
  );
  const { project, pushed } = withRemote({ tasks });
  const recorded = (name: string) => readFileSync(join(project.control, name), 'utf8').trim();
  expect(await project.start('build', '1', '--pr', '--worktree')).toMatchObject({
    pullRequest: 'https://git.example/pull/7',
  });
  expect(await project.start('build', '--pr', '--worktree')).toMatchObject({ exitCode: 0 });

  const list = 'pr list --head ralph/main --state open --json number,url,title';
  const create = 'pr create --head ralph/main --base main --title project: 1 of 2 tasks done --body-file -';
  const edit = (done: number) => `pr edit 7 --title project: ${done} of 2 tasks done --body-file -`;
  expect(recorded('gh').split('\n')).toEqual([list, create, list, edit(1), list, edit(2)]);
  expect(recorded('body')).toContain('2 of 2 tasks done');
  expect([pushed('main'), pushed('ralph/main')]).toEqual([['Start'], ['Start', ...tasks]]);
  expect(existsSync(join(project.dir, 'one.txt'))).toBe(false);
});
