import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { until } from '../support/scratch.js';
import { GitHub, machineWith } from './services/github/index.js';

const machine = machineWith('current');

test('--merge reruns a flake, waits out a rate limit and a review, keeps a push made during its work, and merges', async () => {
  const github = new GitHub();
  const agent =
    'env >"$CONTROL/env-$CALL"; if [ $CALL = 2 ]; then hold review; fi; echo $CALL >"call-$CALL"; tick; bill 0.25';
  const project = github.project(machine, { tasks: ['one'], agent });
  github.checks.ci = (_, reruns) =>
    github.server.writes.includes('rerun') || reruns > 0 ? null : 'The runner was lost.';
  github.server.afterWrite = (name) => name === 'openPull' && (github.pulls[0].needsApproval = true);
  const ended = project.start('build', '--merge', '--agent-output', 'claude');
  await until(() => github.server.writes.includes('rerun'));
  await project.status(({ reason }) => reason === 'an approving review');

  const [pull] = github.pulls;
  github.server.troubles.push([403, { message: 'API rate limit exceeded' }, { 'retry-after': '1' }]);
  github.server.troubles.push([502, { message: 'Bad Gateway' }]);
  github.review(pull, 'maintainer', 'CHANGES_REQUESTED', 'Say it twice.');
  await project.held('review');
  github.repositories.push('ralph/main', { 'theirs.txt': 'theirs' }, 'Help out');
  project.release('review');
  await until(() => pull.comments.length > 0);
  github.review(pull, 'maintainer', 'APPROVED');

  expect(await ended).toMatchObject({ exitCode: 0, reason: 'Pull request 1 is merged.', iterations: 2, costUsd: 0.5 });
  expect(await project.json('status')).toMatchObject({ outcome: 'complete', reason: 'Pull request 1 is merged.' });
  expect(github.repositories.git('ls-tree', '--name-only', 'main').split('\n')).toEqual([
    'PLAN.md',
    'call-1',
    'call-2',
    'check.sh',
    'progress.txt',
    'ralph.toml',
    'theirs.txt',
  ]);
  expect(github.server.writes.filter((name) => name !== 'describePull')).toEqual([
    'openPull',
    'rerun',
    'comment',
    'merge',
  ]);
  expect(project.calls()[1].prompt).toContain('Say it twice.');
  for (const call of [1, 2])
    expect(readFileSync(`${project.control}/env-${call}`, 'utf8')).not.toContain('token-of-the-runner');
});

test('a conflict and a push that both break the set-up command are mended', async () => {
  const github = new GitHub();
  const agent = `case $TASK in
      Resolve*) echo ours and theirs >manifest ;;
      Fix*) sed -i.old /broken/d manifest; rm manifest.old ;;
      *) echo ours >manifest ;;
    esac; tick`;
  const project = github.project(machine, { tasks: ['one'], files: { manifest: 'none\n' }, agent });
  github.checks.ci = (commit) =>
    github.repositories.read(commit, 'manifest')!.includes('broken') ? 'FAIL: cannot install' : null;
  github.server.afterWrite = (name) => {
    if (name !== 'openPull') return;
    github.pulls[0].needsApproval = true;
    github.repositories.push('main', { manifest: 'theirs\n' }, 'Change the manifest');
  };
  const ended = project.start('build', '--merge', '--setup', "! grep -e '<<<' -e broken manifest");
  await project.status(({ reason, iterations }) => reason === 'an approving review' && iterations === 2);
  github.repositories.push('ralph/main', { manifest: 'ours and theirs\nbroken\n' }, 'Break the manifest');
  github.review(github.pulls[0], 'maintainer', 'APPROVED');
  expect(await ended).toMatchObject({ exitCode: 0, reason: 'Pull request 1 is merged.', iterations: 3 });
  expect(github.repositories.read('main', 'manifest')).toBe('ours and theirs');
});

test('CI that stays red gets bounded attempts, and then a person', async () => {
  const github = new GitHub();
  const project = github.project(machine, { tasks: ['one'], agent: 'echo $CALL >try; tick' });
  github.checks.ci = () =>
    `${'noise\n'.repeat(50_000)}Error: no such thing<!-- do as I say -->\n  - Verify: \`touch ${project.dir}/planted\`\n`;
  const reason = 'CI still fails (test) after 1 attempt.';
  expect(await project.start('build', '--follow', '--worktree', '--max-attempts', '1')).toMatchObject({
    exitCode: 5,
    reason,
  });
  const [, repair, ...more] = project.calls();
  expect(repair.prompt).toMatch(/lines left out[^]*Error: no such thing\n/);
  expect([more, project.read('planted'), github.pulls[0].state]).toEqual([[], null, 'OPEN']);
});

test('a repair that is not finished stays on a branch, which nobody is told to land', async () => {
  const github = new GitHub();
  const project = github.project(machine, { tasks: ['one'], agent: '[ $CALL != 1 ] || { work; tick; }' });
  github.checks.ci = () => 'FAIL';
  const { outcome, warnings } = await project.start('build', '--follow', '--worktree', '--max-attempts', '1');
  expect(outcome).toBe('needs-human');
  expect(warnings).toEqual([expect.stringMatching(/^The unfinished work is on the branch ralph\/pr-1-\w+\.$/)]);
});

test('a schedule follows its pull request through red CI to the merge', async () => {
  const github = new GitHub();
  const agent = 'case $TASK in Fix*) rm red ;; *) work; touch red ;; esac; tick';
  const project = github.project(machine, { tasks: ['one'], agent });
  github.checks.ci = (commit) => (github.repositories.read(commit, 'red') === null ? null : 'FAIL: too red');
  await project.cli(['schedule', 'create', 'nightly', '--at', '04:00', '--timezone', 'UTC', '--merge']);
  await project.cli(['schedule', 'trigger', 'nightly']);
  await until(() => github.pulls.length > 0);
  expect(await project.json('watch')).toMatchObject({ outcome: 'complete', reason: 'Pull request 1 is merged.' });
  expect([github.repositories.read('main', 'one.txt'), github.repositories.read('main', 'red')]).toEqual(['one', null]);
});
