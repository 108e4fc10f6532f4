// Linear and Jira beside a forge, through the built CLI.
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { until } from '../support/scratch.js';
import { GitHub, machineWith } from './services/github/index.js';
import { gitLabWorld } from './services/gitlab/world.js';
import { jiraWorld } from './services/jira/world.js';
import { linearWorld } from './services/linear/world.js';

const machine = machineWith('current');

test("Linear's issues are merged on GitLab by priority and after their blockers, through red CI and outages", async () => {
  const [linear, gitLab] = [await linearWorld(), await gitLabWorld()];
  const agent = 'env >>"$CONTROL/env"; echo $CALL >"call-$CALL"; tick';
  const project = await gitLab.project(machine, { tasks: ['not this'], agent, env: linear.env });
  const ids = [
    await linear.addIssue({ title: 'Roof', priority: 'urgent' }),
    await linear.addIssue({ title: 'Walls', priority: 'low' }),
  ];
  await linear.block(ids[0], ids[1]);
  for (const id of ids) await linear.label(id, 'ralph');
  const failFirstCommit = () =>
    gitLab.setCheck(
      gitLab.gitLab.repositories.tip('acme', `ralph/issue-${ids[1].toLowerCase()}`),
      'failed',
      'FAIL: too red',
    );
  gitLab.server.afterWrite = async (name) => {
    if (name === 'rerun' || (name === 'openPull' && project.calls().length === 1)) await failFirstCommit();
    if (name === 'openPull') linear.server.troubles.push([503, 'Service Unavailable']);
  };

  const ended = project.json('issues', '--tracker', 'linear', '--label', 'ralph', '--merge', '--once');
  const branch = `ralph/issue-${ids[1].toLowerCase()}`;
  await until(async () => project.calls().length === 2 && (await gitLab.read(branch, 'call-2')));
  expect(await linear.issue(ids[1])).toMatchObject({
    state: 'started',
    links: [expect.stringMatching(/merge_requests\/1$/)],
  });
  await gitLab.setCheck(gitLab.gitLab.repositories.tip('acme', branch), 'passed');

  expect(await ended).toMatchObject({ outcome: 'complete', iterations: 3, warnings: [] });
  expect(project.calls().map(({ task }) => task.replace(/.*, /, ''))).toEqual([
    'Walls',
    'Fix what fails in CI',
    'Roof',
  ]);
  expect(project.calls()[1].prompt).toContain('FAIL: too red');
  for (const id of ids)
    expect(await linear.issue(id)).toMatchObject({ state: 'done', comments: [expect.stringContaining('is merged')] });
  expect(readFileSync(`${project.control}/env`, 'utf8')).not.toMatch(/GITLAB_TOKEN|LINEAR_API_KEY/);
});

test('a Jira issue asks its question there, and goes on to a pull request on GitHub', async () => {
  const [jira, github] = [await jiraWorld(), new GitHub()];
  const agent = `env >>"$CONTROL/env"
    if [ $CALL = 1 ]; then echo '<needs-human>Which colour, @maintainer?</needs-human>'; else touch paint; tick; fi`;
  const project = github.project(machine, { tasks: ['not this'], agent, env: jira.env });
  const id = await jira.addIssue({ title: 'Paint', body: 'The fence.' });

  const ended = project.start('build', '--tracker', 'jira', '--issue', id.toLowerCase());
  await until(async () => (await jira.issue(id)).comments[0]?.includes('Which colour'));
  await jira.commentOnIssue(id, 'stranger', 'STRANGER');
  await jira.commentOnIssue(id, 'maintainer', 'Blue.');

  expect(await ended).toMatchObject({ exitCode: 0, reason: 'Pull request 1 is open.' });
  expect(github.pulls).toMatchObject([{ title: 'Paint', body: expect.stringContaining(`Closes ${id}`) }]);
  expect(await jira.issue(id)).toMatchObject({
    state: 'started',
    links: [expect.stringMatching(/pull\/1$/)],
    notified: [],
  });
  expect(project.calls()[1].prompt).toMatch(/The fence\.[^]*Blue\./);
  expect(project.calls()[1].prompt).not.toContain('STRANGER');
  expect(readFileSync(`${project.control}/env`, 'utf8')).not.toMatch(/GH_TOKEN|JIRA_API_TOKEN/);
});
