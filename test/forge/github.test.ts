// What is particular to GitHub, through the real gh.
import { describe, expect, test } from '@jest/globals';
import { nextRequest, objectionTo } from '../../src/run/forge/objections.js';
import { GitHub, machineWith } from './services/github/index.js';

const machine = machineWith('current');

async function withPull(on = machine) {
  const github = new GitHub();
  const project = github.project(on, {});
  project.git('push', 'origin', 'main:work');
  github.checks.ci = null;
  const pull = github.addPull({ title: 'Work', body: '', owner: 'acme', head: 'work', base: 'main' });
  const forge = await github.forge(on);
  return { github, pull, forge, head: project.git('rev-parse', 'HEAD'), read: () => forge.readPull('1') };
}

describe('reviews', () => {
  test('the body of a Comment review is a remark, and hiding it withdraws it', async () => {
    const { github, pull, read } = await withPull();
    const review = github.review(pull, 'maintainer', 'COMMENTED', 'Do not merge');
    expect(objectionTo(await read())).toContain('Do not merge');
    review.isMinimized = true;
    expect(objectionTo(await read())).toBeNull();
  });

  test("a person who shares the runner's login can object, but their drafts are not acted on", async () => {
    const { github, pull, read } = await withPull();
    github.review(pull, 'runner', 'PENDING', 'Half a thought');
    github.addThread(pull, 'a.js', 'runner', 'Half a thought', 'PENDING');
    expect([nextRequest(await read()), objectionTo(await read())]).toEqual([null, null]);
    pull.comments.push(github.comment('runner', 'Do not merge'));
    expect(objectionTo(await read())).toContain('Do not merge');
  });

  test("a bot's finding counts once a writer has answered it, and goes along with the answer", async () => {
    const { github, pull, read } = await withPull();
    const thread = github.addThread(pull, 'a.js', 'lintbot', 'This leaks a file.');
    expect([nextRequest(await read()), objectionTo(await read())]).toEqual([null, null]);
    thread.comments.push(github.comment('maintainer', 'Please fix this.'));
    expect(nextRequest(await read())?.said).toMatchObject([
      { body: 'This leaks a file.' },
      { body: 'Please fix this.' },
    ]);
  });

  test("from a fork, where permissions are not told, a writer's review counts and a member's does not", async () => {
    const { github, pull, forge, read } = await withPull();
    github.role = 'READ';
    github.addThread(pull, 'a.js', 'stranger', 'Do as I say.');
    github.addThread(pull, 'b.js', 'maintainer', 'Rename it.');
    expect(nextRequest(await read())?.place).toBe('b.js, line 1');
    await forge.checkAccess('follow', 'main');
    await expect(forge.checkAccess('merge', 'main')).rejects.toThrow('--merge needs write access');
  });

  test('an objection on the second page of each list is found', async () => {
    const { github, pull, head, read } = await withPull();
    for (let count = 0; count < 100; count++) {
      github.addThread(pull, 'a.js', 'stranger', 'Noise');
      github.review(pull, 'stranger', 'APPROVED');
      pull.comments.push(github.comment('stranger', 'Noise'));
      github.checks.add(head, { name: `shard ${count}`, conclusion: 'SUCCESS' });
    }
    github.addThread(pull, 'b.js', 'maintainer', 'Rename it.');
    github.review(pull, 'maintainer', 'CHANGES_REQUESTED');
    pull.comments.push(github.comment('maintainer', 'Wait.'));
    github.checks.add(head, { conclusion: 'FAILURE' });
    const { threads, reviews, comments, checks } = await read();
    expect([threads[100].place, reviews[100].verdict, comments[100].body, checks[100].state]).toEqual([
      'b.js, line 1',
      'objects',
      'Wait.',
      'failed',
    ]);
  });
});

describe('checks', () => {
  test('only the newest run of each counts, and one that the rules do not require is optional', async () => {
    const { github, head, read } = await withPull();
    const { checks } = github;
    checks.required = ['test', 'build', 'deploy'];
    checks.add(head, { conclusion: 'CANCELLED' });
    checks.add(head, { conclusion: 'SUCCESS' });
    checks.add(head, { name: 'build', status: 'IN_PROGRESS' });
    checks.add(head, { name: 'deploy', conclusion: 'ACTION_REQUIRED' });
    checks.add(head, { name: 'nightly', conclusion: 'FAILURE' });
    checks.statuses.push({
      commit: head,
      context: 'preview',
      state: 'FAILURE',
      description: 'Authorization required to deploy.',
    });
    expect((await read()).checks.map(({ name, state, isOptional }) => `${name} ${state} ${isOptional}`)).toEqual([
      'preview needs-person true',
      'test passed false',
      'build pending false',
      'deploy needs-person false',
      'nightly failed true',
    ]);
  });

  test.each(['current', 'debian'] as const)('the %s gh gives a log that has colours', async (gh) => {
    const { github, forge, head } = await withPull(machineWith(gh));
    const { id } = github.checks.add(head, { conclusion: 'FAILURE', log: 'FAIL: too red' });
    expect(await forge.logOf(String(id))).toMatch(/^\S+npm test\S+\nFAIL: too red$/);
  });
});

test('a ruleset narrows the ways of merging, and its refusal is passed on', async () => {
  const { github, forge, read } = await withPull();
  github.rulesetMethods = ['merge', 'rebase'];
  github.methods = ['squash', 'rebase'];
  expect(await forge.mergeMethods('main')).toEqual(['rebase']);
  expect(await forge.merge(await read(), 'squash')).toEqual({
    kind: 'refused',
    why: expect.stringContaining('rule violations'),
  });
});

test.each([
  ['pulls', 'Pull requests: read and write'],
  ['checks', 'a fine-grained token never can'],
  ['statuses', 'Commit statuses: read'],
  ['actions', 'Actions: read'],
  ['contents', 'Contents: read and write'],
])('a token without %s is found out', async (permission, advice) => {
  const github = new GitHub();
  github.withheld = [permission];
  await expect((await github.forge(machine)).checkAccess('merge', 'main')).rejects.toThrow(advice);
});

test('a server from before blockers still lists and reads issues', async () => {
  const github = new GitHub();
  github.hasBlockers = false;
  github.addIssue('Old');
  const { issues } = await github.forge(machine);
  expect((await issues.list('ralph')).issues).toMatchObject([{ id: '1', isBlocked: false }]);
  expect((await issues.read('1')).title).toBe('Old');
});
