// Requests that end as pull requests, on a real Gitea.
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { itemOf, reaches } from '../support/requests.js';
import { giteaWorld } from './services/gitea/world.js';

test('a request gets its pull request, and one that builds on it is merged with its work', async () => {
  const world = await giteaWorld();
  const agent = 'env >>"$CONTROL/env"; work; tick';
  const project = await world.project(new Machine({ RALPH_POLL_INTERVAL: '200ms' }), { tasks: ['not this'], agent });
  await project.json('add', 'Grow apples', '--pr');
  await project.json('add', 'Bake pie', '--after', 'grow-apples', '--merge');
  expect(await reaches(project, 'grow-apples', 'proposed')).toMatchObject({
    pullRequest: expect.stringContaining('/pulls/1'),
  });
  const pull = await world.ask('acme', 'GET', '/pulls/1');
  expect([pull.title, pull.head.ref]).toEqual(['Grow apples', 'ralph/grow-apples']);
  expect(pull.body).not.toContain('Closes');
  await reaches(project, 'bake-pie', 'landed');
  expect([await world.read('main', 'Grow apples.txt'), await world.read('main', 'Bake pie.txt')]).toEqual([
    'Grow apples',
    'Bake pie',
  ]);
  expect([await itemOf(project, 'grow-apples'), project.commits(), project.calls().length]).toEqual([undefined, [], 2]);
  expect(readFileSync(`${project.control}/env`, 'utf8')).not.toContain(world.env.GITEA_TOKEN);
});
