import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { Machine } from '../support/machine.js';
import { Pool, POOL_KEY } from '../support/pool.js';
import { write } from '../support/scratch.js';
import { giteaWorld } from './services/gitea/world.js';

test('a pool works through a real Gitea, each host with its own login, and the work ends in a pull request', async () => {
  const [world, pool] = [await giteaWorld(), new Pool(new Machine())];
  const project = await world.project(pool.home, { tasks: ['one'], env: { RALPH_POOL_KEY: POOL_KEY } });
  const env = { CONTROL: project.control, GITEA_TOKEN: project.env.GITEA_TOKEN };
  const [stranger, member] = [await pool.host('stranger'), await pool.add('member', { env })];
  const helper = '[credential]\nhelper = "!echo username=runner; echo password=$GITEA_TOKEN; true"\n';
  write(member.machine.env.HOME, { '.gitconfig': helper });

  const running = project.start('build', '--pool', pool.name, '--pr', '--worktree');
  const waiting = await project.status((status) => status.pool?.hosts[0]?.state === 'left-out');
  expect(waiting.pool.hosts).toMatchObject([
    { name: stranger.name, reason: expect.stringContaining('could not read Username') },
  ]);
  await member.start();
  expect(await running).toMatchObject({ exitCode: 0, pullRequest: expect.stringMatching(/pulls\/1$/) });
  expect(await world.read('ralph/main', 'one.txt')).toBe('one');
  const { stdout } = await execa('git', ['ls-remote', 'origin'], {
    cwd: project.dir,
    env: { ...pool.home.env, ...env },
  });
  expect(stdout).toContain('refs/heads/ralph/main');
  expect(stdout).not.toContain('refs/ralph/');
});
