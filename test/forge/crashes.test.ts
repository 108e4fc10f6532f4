import { expect, test } from '@jest/globals';
import { until } from '../support/scratch.js';
import { GitHub, machineWith } from './services/github/index.js';
import { kill } from './kills.js';

const machine = machineWith('current');
const REPEATABLE = ['describePull', 'editComment'];

test('with worker and server killed at each step from a question to the merge, nothing is done twice', async () => {
  const github = new GitHub();
  const agent = `case $CALL in
      1) echo '<needs-human>Which colour?</needs-human>' ;;
      2) hold work; touch red; tick ;;
      3) echo done >note; tick ;;
      4) rm red; tick ;;
    esac`;
  const project = github.project(machine, { tasks: ['not this'], agent });
  const issue = github.addIssue('Paint');
  github.checks.ci = (commit) => (github.repositories.read(commit, 'red') === null ? null : 'FAIL: too red');
  // Between GitHub's change and its answer, where the worker cannot know that it was made.
  github.server.afterWrite = (name) => {
    if (name === 'openPull') github.addThread(github.pulls[0], 'red', 'maintainer', 'Add a note.');
    if (name === 'reply') github.pulls[0].threads[0].isResolved = true;
    if (!REPEATABLE.includes(name)) kill(machine, 'worker', 'server');
  };

  const ended = project.start('build', '--issue', '1', '--merge');
  await until(() => issue.comments[0]?.body.includes('Which colour?'));
  const { items } = await project.json('inbox');
  expect(items).toMatchObject([{ kind: 'github', text: expect.stringContaining('Which colour?') }]);
  expect(items[0].command).toMatch(/^gh issue comment 1 --repo \S+ --body TEXT$/);
  expect(await project.json('status', 'project-issue-1')).toMatchObject({ reason: 'an answer on the issue' });
  expect((await project.cli(['retry', '--loop', 'project-issue-1'])).stderr).toContain('works on an issue');
  issue.comments.push(github.comment('stranger', 'STRANGER'), github.comment('maintainer', 'Blue.'));
  await project.held('work');
  kill(machine, 'worker', 'server');
  project.release('work');

  expect(await ended).toMatchObject({ exitCode: 0, reason: 'Pull request 2 is merged.', iterations: 4 });
  const once = ['comment', 'openPull', 'reply', 'rerun', 'merge'];
  expect(github.server.writes.filter((name) => !REPEATABLE.includes(name))).toEqual(once);
  expect(project.calls()).toHaveLength(4);
  expect(project.calls()[1].prompt).toMatch(/Which colour\?[^]*Blue\./);
  expect(project.calls()[1].prompt).not.toContain('STRANGER');
});
