// One issue from its label to its merge, through the built CLI on a real Gitea.
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { until } from '../support/scratch.js';
import { kill } from './kills.js';
import { giteaWorld } from './services/gitea/world.js';

const AGENT = `env >>"$CONTROL/env"
  case $TASK in
    Issue*) echo apples >fruit; touch red ;;
    Fix*) hold repair; rm red ;;
    Address*) echo washed >note ;;
    Resolve*) echo apples and pears >fruit ;;
  esac; tick`;

test('an issue goes through red CI, a review, a conflict and killed workers, and an objection holds its merge', async () => {
  const [world, machine] = [await giteaWorld(), new Machine()];
  const files = { fruit: 'none\n', 'check.sh': 'env >>"$CONTROL/env"\n' };
  const project = await world.project(machine, { tasks: ['not this'], files, agent: AGENT });
  const issue = await world.addIssue({ title: 'Apples', body: 'Red ones.' });
  await world.label(issue, 'ralph');
  const headOf = async (): Promise<string> => (await world.ask('acme', 'GET', '/pulls/2')).head.sha;
  const waitsFor = (text: string) =>
    until(async () => (await world.ask('acme', 'GET', '/issues/1/comments'))[0]?.body.includes(text));

  const ended = project.json('issues', '--label', 'ralph', '--merge', '--once');
  // After Gitea's change and before its answer, where the worker cannot know that it was made.
  world.server.afterWrite = async (name) => {
    if (name === 'openPull') await world.setCheck(await headOf(), 'failed', 'FAIL: too red');
    if (name === 'reply') kill(machine, 'worker');
  };
  await project.held('repair');
  const resolve = await world.addThread('2', 'maintainer', 'fruit', 'Wash them.');
  await world.review('2', 'maintainer', 'objects', 'Do not merge yet.');
  await world.commentOnPull('2', 'stranger', 'STRANGER');
  await world.push('main', { fruit: 'pears\n' }, 'Pears');
  kill(machine, 'worker');
  project.release('repair');

  await until(() => world.server.writes.includes('reply'));
  await until(async () => (await world.read('ralph/issue-1', 'fruit')) === 'apples and pears');
  await resolve();
  await world.setCheck(await headOf(), 'passed');
  await waitsFor('maintainer to withdraw a request for changes');
  expect(await world.read('main', 'fruit')).toBe('pears');
  const queueSays = async () => (await project.cli(['status', 'project-issues'])).stdout;
  await until(async () => (await queueSays()).includes('pull request 2; see `ralph-client status project-issue-1`'));
  expect((await project.cli(['status'])).stderr).toMatch(/no loop of its own.*project-issue-1/);
  await world.review('2', 'maintainer', 'approves');

  expect(await ended).toMatchObject({ outcome: 'complete', iterations: 4, warnings: [] });
  const merged = await Promise.all(['fruit', 'note', 'red'].map((file) => world.read('main', file)));
  expect(merged).toEqual(['apples and pears', 'washed', null]);
  expect(await world.issue(issue)).toMatchObject({ state: 'done', comments: [expect.stringContaining('is merged')] });
  const made = world.server.writes.filter((name) => ['comment', 'openPull', 'reply', 'merge'].includes(name));
  expect(made).toEqual(['comment', 'openPull', 'reply', 'merge']);
  const prompts = project.calls().map(({ prompt }) => prompt);
  expect(prompts).toHaveLength(4);
  for (const said of ['Red ones.', 'FAIL: too red', 'Wash them.']) expect(prompts.join()).toContain(said);
  expect(prompts.join()).not.toContain('STRANGER');
  expect(readFileSync(`${project.control}/env`, 'utf8')).not.toContain(world.env.GITEA_TOKEN);
});
