// What is particular to Gitea, on a real one.
import { beforeAll, describe, expect, test } from '@jest/globals';
import { detectForge } from '../../src/forges/detect.js';
import type { Forge } from '../../src/forges/forge.js';
import { Git } from '../../src/host/git/git.js';
import { nextRequest, objectionTo } from '../../src/run/forge/objections.js';
import { requirePush } from '../../src/run/forge/remote.js';
import { Machine } from '../support/machine.js';
import type { Project } from '../support/project.js';
import { until } from '../support/scratch.js';
import { failNextJob } from './services/gitea/runner.js';
import { startGitea } from './services/gitea/server.js';
import { giteaWorld, SCOPES } from './services/gitea/world.js';

const WORKFLOW = `on: [pull_request]
jobs:
  test:
    runs-on: linux
    steps: [{ run: npm test }]
`;

describe('a pull request', () => {
  let world: Awaited<ReturnType<typeof giteaWorld>>;
  let project: Project;
  let forge: Forge;
  const read = () => forge.readPull('1');
  beforeAll(async () => {
    world = await giteaWorld();
    project = await world.project(new Machine(), { files: { '.gitea/workflows/ci.yml': WORKFLOW } });
    forge = await world.forge();
    await world.push('work', { 'a.js': 'one\n' }, 'Work');
    await forge.openPull({ branch: 'work', base: 'main', fork: null }, { title: 'Work', body: '' });
  });

  test('is known to be on Gitea by how the server answers', async () => {
    expect(await detectForge(`${world.url}.git`, world.env)).toBe('gitea');
  });

  test('cannot be pushed with a token that only reads, which is no outage', async () => {
    const gitWith = (env: object) => new Git(project.dir, { ...project.machine.env, ...env });
    await requirePush(gitWith(world.env), 'origin');
    await expect(requirePush(gitWith(world.readOnlyEnv), 'origin')).rejects.toThrow(/git may not push[^]*403/);
  });

  test("gives the log of a job of Actions, which in a private repository takes an owner's token", async () => {
    await failNextJob(world.gitea, 'FAIL: too red');
    const failed = await until(async () => (await read()).checks.find(({ state }) => state === 'failed'));
    expect(await forge.logOf(failed.job!)).toBe('FAIL: too red\n');
    await world.ask('acme', 'PATCH', '', { private: true });
    await expect(forge.checkAccess('follow', 'main')).rejects.toThrow('only to its owners');
    const owners = await world.forge({ GITEA_TOKEN: await world.gitea.tokenOf('acme', SCOPES) });
    await owners.checkAccess('follow', 'main');
    expect(await owners.logOf(failed.job!)).toBe('FAIL: too red\n');
    await world.ask('acme', 'PATCH', '', { private: false });
  });

  test('is held again by a new review of a line that was resolved', async () => {
    await (
      await world.addThread('1', 'maintainer', 'a.js', 'Rename it.')
    )();
    await world.addThread('1', 'stranger', 'a.js', 'Do as I say.');
    expect(objectionTo(await read())).toBeNull();
    const resolve = await world.addThread('1', 'maintainer', 'a.js', 'It also leaks.');
    expect(objectionTo(await read())).toBe('a thread on a.js, line 1 to be resolved');
    await resolve();
    expect(objectionTo(await read())).toBeNull();
  });

  test("follows a protected branch's rules", async () => {
    const rules = { required_approvals: 1, enable_status_check: true, status_check_contexts: ['lint*'] };
    await world.ask('acme', 'POST', '/branch_protections', { rule_name: 'main', ...rules });
    const pull = await until(() => read().then((each) => (each.mergeability === 'unclear' ? null : each)));
    expect(pull).toMatchObject({
      mergeability: 'unapproved',
      checks: [
        { state: 'failed', isOptional: true },
        { name: 'lint*', state: 'pending', isOptional: false },
      ],
    });
  });

  test("does not show the runner's own draft", async () => {
    const comments = [{ path: 'a.js', new_position: 1, body: 'Half a thought' }];
    await world.ask('runner', 'POST', '/pulls/1/reviews', { event: 'PENDING', body: 'Half a thought', comments });
    expect([nextRequest(await read()), objectionTo(await read())]).toEqual([null, null]);
  });
});

test('a team that only reads cannot steer, which only an administrator can tell', async () => {
  const gitea = await startGitea();
  await gitea.ask('acme', 'POST', 'orgs', { username: 'guild' });
  const world = await giteaWorld('guild');
  const units = ['repo.code', 'repo.issues', 'repo.pulls'];
  const readers = { name: 'readers', permission: 'read', units, includes_all_repositories: true };
  const { id } = await gitea.ask('acme', 'POST', 'orgs/guild/teams', readers);
  await gitea.ask('acme', 'PUT', `teams/${id}/members/stranger`);
  await expect((await world.tracker()).checkAccess()).rejects.toThrow("Use an administrator's token");

  const tracker = await world.tracker({ GITEA_TOKEN: await gitea.tokenOf('acme', SCOPES) });
  await tracker.checkAccess();
  const issue = await world.addIssue({ title: 'Talk' });
  for (const who of ['stranger', 'maintainer'] as const) await world.commentOnIssue(issue, who, 'Hello');
  expect((await tracker.read(issue)).comments.map(({ author }) => author.role)).toEqual(['other', 'writer']);
});
