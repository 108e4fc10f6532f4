// What holds a merge, through the built CLI.
import { expect, test } from '@jest/globals';
import { GitHub, machineWith } from './services/github/index.js';

const machine = machineWith('current');

test('"nothing to change" settles nothing, and each objection holds until it is withdrawn', async () => {
  const github = new GitHub();
  const project = github.project(machine, { tasks: ['one'], agent: '[ $CALL != 1 ] || work; tick' });
  github.server.afterWrite = (name) => {
    if (name !== 'openPull') return;
    const [pull] = github.pulls;
    github.review(pull, 'maintainer', 'CHANGES_REQUESTED');
    github.addThread(pull, 'one.txt', 'maintainer', 'Is this safe?');
    pull.comments.push(github.comment('runner', 'Do not merge'));
  };
  const ended = project.start('build', '--merge', '--merge-method', 'merge');
  const waitsFor = (text: string) => project.status(({ reason }) => reason?.includes(text));

  await waitsFor('maintainer to withdraw a request for changes');
  const [pull] = github.pulls;
  expect(pull.threads[0].comments[1].body).toMatch(/nothing to change[^]*until this thread is resolved/);
  expect((await project.cli(['status'])).stdout).toMatch(/^Pull request: \S+\/pull\/1$/m);
  github.review(pull, 'maintainer', 'APPROVED');
  await waitsFor('a thread on one.txt, line 1 to be resolved');
  pull.threads[0].isResolved = true;
  await waitsFor('after writing "Do not merge"');
  expect(pull.state).toBe('OPEN');
  pull.comments.push(github.comment('runner', 'Go ahead.'));
  expect(await ended).toMatchObject({ exitCode: 0, iterations: 2 });
  expect(pull.merged?.method).toBe('merge');
});

test('CI that is configured and has not run is waited for, and one that needs a person buys no repair', async () => {
  const github = new GitHub();
  const files = { '.github/workflows/ci.yml': 'on: [pull_request]\n' };
  const project = github.project(machine, { tasks: ['one'], files });
  github.checks.ci = null;
  const ended = project.start('build', '--merge');
  await project.status(({ reason }) => reason?.includes('ci.yml configures and which has not started'));
  github.checks.add(github.repositories.tip('acme', 'ralph/main'), { conclusion: 'ACTION_REQUIRED' });
  expect(await ended).toMatchObject({ exitCode: 5, iterations: 1, reason: 'CI needs a person to allow it (test).' });
});

test('a token that cannot read checks, and a method that is not allowed, are refused before any call', async () => {
  const github = new GitHub();
  const project = github.project(machine, { tasks: ['one'] });
  const refusal = async (...args: string[]) => {
    const { exitCode, stdout, stderr } = await project.cli(['start', 'build', ...args]);
    return `${exitCode} ${stdout} ${stderr}`;
  };
  github.rulesetMethods = ['rebase'];
  expect(await refusal('--merge', '--merge-method', 'squash')).toMatch(/^1 [^]*GitHub allows: rebase/);
  github.withheld = ['checks'];
  expect(await refusal('--follow')).toMatch(/^1 [^]*cannot read check runs/);
  expect([project.calls(), github.server.writes]).toEqual([[], []]);
});
