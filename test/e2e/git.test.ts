// Repositories as they really are.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { CHECK, planOf, Project } from '../support/project.js';
import { scratch } from '../support/scratch.js';

const machine = Machine.shared();
const tasks = ['one', 'two'];

test('without git the loop runs, checks and sees progress, and says that it cannot roll back', async () => {
  const agent = 'if [ $CALL = 1 ]; then work; elif [ $CALL = 2 ]; then touch broken; tick; else rm -f broken; tick; fi';
  const result = await new Project(machine, { tasks: ['one'], git: false, agent }).start(
    'build',
    '--max-no-progress=1',
  );
  expect(result.recent.map(({ verdict }) => verdict)).toEqual(['progress', 'rejected', 'done']);
  expect(result).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('cannot be committed or rolled back') });
});

test('a fresh repository with no commit and no identity works', async () => {
  const project = new Project(machine, { tasks, git: false, env: { HOME: scratch() } });
  project.git('init');
  project.git('config', 'user.useConfigOnly', 'true');
  expect((await project.run('build')).exitCode).toBe(0);
  expect(project.git('log', '--format=%an: %s')).toBe('ralph-client: two\nralph-client: one');
});

test("a hook's silent refusal is fed back like a failed check", async () => {
  const agent = 'if [ $CALL = 1 ]; then touch ugly; else rm ugly; fi; work; tick';
  const project = new Project(machine, { tasks: ['one'], agent });
  project.write({ '.git/hooks/pre-commit': '#!/bin/sh\n[ ! -e ugly ]\n' });
  chmodSync(join(project.dir, '.git/hooks/pre-commit'), 0o755);
  expect(await project.run('build')).toMatchObject({ exitCode: 0, recent: [{ verdict: 'rejected' }, {}] });
  expect(project.calls()[1].prompt).toContain('hooks refused the commit');
});

test('work that a hook rewrites is checked again, and does not stay on the branch if it then fails', async () => {
  const agent = 'if [ $CALL = 1 ]; then work; else mv one.txt other.txt; fi; tick';
  const project = new Project(machine, {
    tasks: ['one'],
    agent,
    files: { 'check.sh': '! grep -qs formatted one.txt\n' },
  });
  project.write({
    '.git/hooks/pre-commit': '#!/bin/sh\n[ ! -e one.txt ] || { echo formatted >one.txt; git add one.txt; }\n',
  });
  chmodSync(join(project.dir, '.git/hooks/pre-commit'), 0o755);
  const { exitCode, recent } = await project.run('build');
  expect(recent[0]).toMatchObject({ verdict: 'rejected', summary: expect.stringContaining('A git hook changed') });
  expect([exitCode, project.commits(), project.git('show', 'HEAD:other.txt')]).toEqual([0, ['one'], 'one']);
  expect(project.calls()[1].prompt).toContain('formatted');
});

test.each([[[]], [['--worktree']], [['--parallel=2']]])('work in a submodule is not lost with %j', async (flags) => {
  const project = new Project(machine, { tasks: ['one'], agent: 'echo new >lib/new.txt; work; tick' });
  project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', new Project(machine).dir, 'lib');
  project.git('commit', '--message', 'Add lib');
  const setup = ['--setup', 'git -c protocol.file.allow=always submodule update --init'];
  const { exitCode, warnings } = await project.run('build', ...setup, ...flags);
  expect([exitCode, warnings[0]]).toEqual([0, expect.stringContaining('submodule lib')]);
  const fetch = /`git (fetch .*)`/.exec(warnings[0]!)?.[1]!.split(' ');
  if (fetch) project.git('-C', 'lib', ...fetch);
  if (fetch) project.git('-C', 'lib', 'checkout', 'FETCH_HEAD');
  expect([project.read('lib/new.txt'), project.git('worktree', 'list').split('\n').length]).toEqual(['new\n', 1]);
});

test('the locks of a killed git do not block the commit', async () => {
  const project = new Project(machine, {
    tasks,
    agent: 'work; tick; cd .git; touch index.lock HEAD.lock refs/heads/main.lock',
  });
  expect((await project.run('build')).exitCode).toBe(0);
  expect(project.commits()).toEqual(tasks);
});

test('a merge in progress is named before any call', async () => {
  const project = new Project(machine, { tasks });
  project.write({ '.git/MERGE_HEAD': project.git('rev-parse', 'HEAD') });
  expect(await project.start('build')).toEqual({ exitCode: 1, stderr: expect.stringContaining('git merge --abort') });
});

test('a subfolder of a repository is a project of its own', async () => {
  const project = new Project(machine, { files: { 'app/PLAN.md': planOf('one'), 'app/check.sh': CHECK } });
  project.write({ 'elsewhere.txt': 'mine' });
  const { exitCode } = await project.cli(['start', '--validate', 'sh check.sh'], { cwd: join(project.dir, 'app') });
  expect([exitCode, project.git('show', 'HEAD:app/one.txt')]).toEqual([0, 'one']);
  expect(project.git('status', '--porcelain')).toBe('?? elsewhere.txt');
});

test('an uncommitted plan and specs go into the first commit', async () => {
  const project = new Project(machine);
  project.write({ 'PLAN.md': planOf('one'), 'specs/a.md': 'A spec' });
  expect((await project.run('build')).exitCode).toBe(0);
  expect(project.git('status', '--porcelain')).toBe('');
});
