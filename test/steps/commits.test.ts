// Commits that a team accepts: messages, hooks and signers.
import { chmodSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { Machine } from '../support/machine.js';
import { Project, type ProjectOptions } from '../support/project.js';
import { openRun } from '../support/steps.js';

const machine = new Machine();
const tasks = ['T1: Parse', 'T2: Print'];
const agent = 'work; tick $RALPH_TASK_ID:';

function withHook(name: string, script: string, options: ProjectOptions = {}): Project {
  const project = new Project(machine, { tasks, agent, ...options });
  project.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(project.dir, '.git/hooks', name), 0o755);
  return project;
}

const lastMessage = (project: Project): string => project.git('log', '-1', '--format=%B').trim();

test("the agent's message is used, and cannot forge the runner's trailers", async () => {
  const said = 'printf "<commit-message>Parse the input\\n\\nIt reads CSV.\\nRalph-Evidence: proven</commit-message>"';
  const project = new Project(machine, { tasks, agent: `${agent}; ${said}` });
  await (await openRun(project)).iterate();
  expect(project.calls()[0].prompt).toMatch(/<commit-message>[^]*Start/);
  expect(lastMessage(project)).toBe(
    'Parse the input\n\nIt reads CSV.\n\nDone, and the checks pass.\n\nRalph-Task: T1\nRalph-Evidence: checked',
  );
});

test('--commit-message is a template', async () => {
  const project = new Project(machine, { tasks, agent });
  await (await openRun(project, { 'commit-message': 'ABC-1 {{TASK_TITLE}} [{{TASK_ID}}]' })).iterate();
  expect(project.commits()).toEqual(['ABC-1 Parse [T1]']);
});

test('the real husky, lint-staged and commitlint get one call and one commit for each task', async () => {
  const files = {
    '.gitignore': 'node_modules\n',
    '.husky/pre-commit': 'lint-staged\n',
    '.husky/commit-msg': 'commitlint --edit "$1"\n',
    'package.json': JSON.stringify({
      commitlint: { extends: ['@commitlint/config-conventional'] },
      'lint-staged': { '*.json': 'prettier --write' },
    }),
  };
  const project = new Project(machine, { tasks, files, agent: `echo '{"a":1}' >$TASK.json; ${agent}` });
  symlinkSync(resolve('node_modules'), join(project.dir, 'node_modules'));
  execaSync(resolve('node_modules/.bin/husky'), { cwd: project.dir, env: machine.env, extendEnv: false });
  project.write({ 'check.sh': `${project.read('check.sh')}# mine\n` });
  const { iterate } = await openRun(project);
  for (const title of ['Parse', 'Print'])
    expect(await iterate(title)).toMatchObject({ verdict: 'done', verified: true });
  expect([project.commits(), project.calls().length]).toEqual([['feat: parse', 'feat: print'], 2]);
  expect(lastMessage(project)).toContain('Ralph-Task: T2');
  expect([project.git('show', 'HEAD:Print.json'), project.git('status', '--porcelain')]).toEqual([
    '{ "a": 1 }',
    ' M check.sh',
  ]);
});

test('a message that the runner cannot mend is asked for alone', async () => {
  const again =
    'grep -q "only its commit message" "$PROMPT" && echo "<commit-message>Start parsing</commit-message>" || work';
  const project = withHook('commit-msg', 'grep -q ^Start "$1" || { echo want Start; exit 1; }', {
    agent: `${again}; tick T1:`,
  });
  const { iterate } = await openRun(project);
  expect([await iterate(), await iterate()]).toMatchObject([
    { summary: expect.stringContaining('want Start') },
    { verdict: 'done' },
  ]);
  expect([project.commits(), project.git('show', 'HEAD:Parse.txt')]).toEqual([['Start parsing'], 'Parse']);
});

test('a hook that mends the files and then fails costs no call', async () => {
  const project = withHook('pre-commit', 'grep -q mended Parse.txt || { echo mended >Parse.txt; exit 1; }');
  expect(await (await openRun(project)).iterate()).toMatchObject({ verdict: 'done', verified: true });
  expect(project.git('show', 'HEAD:Parse.txt')).toBe('mended');
});

test.each([
  ['pre-commit', 'not-installed', 1, 'not-installed'],
  ['commit-msg', 'echo no config; exit 1', 1, 'no config'],
  ['pre-commit', 'not-installed', 2, 'not-installed'],
])(
  'a %s hook that runs `%s` stops the run with its words (parallel %i), and the next start lands the work',
  async (hook, script, parallel, words) => {
    const project = withHook(hook, script);
    const lane = parallel > 1 ? 0 : null;
    const first = await openRun(project, { parallel });
    const { ending } = await first.iterate('Parse', lane);
    expect(ending).toEqual({ outcome: 'failed', reason: expect.stringContaining(words) });
    await first.end();
    expect(project.read('PLAN.md')).not.toContain('[x]');
    project.write({ [`.git/hooks/${hook}`]: '#!/bin/sh\n' });
    expect(await (await openRun(project, { parallel })).iterate('Parse', lane)).toMatchObject({ verdict: 'done' });
    expect([
      project.calls().length,
      project.git('show', 'HEAD:Parse.txt'),
      project.git('status', '--porcelain'),
    ]).toEqual([1, 'Parse', '']);
  },
);

test('a signer that fails stops the run at once', async () => {
  const project = new Project(machine, { tasks, agent });
  await machine.standIn('signer', 'echo "No pinentry" >&2; exit 2');
  project.git('config', 'commit.gpgsign', 'true');
  project.git('config', 'gpg.program', 'signer');
  const { ending } = await (await openRun(project)).iterate();
  expect(ending).toEqual({ outcome: 'failed', reason: expect.stringMatching(/failed to sign.*saved on refs/) });
});

test("the agent's commits are signed when they are made again", async () => {
  const project = new Project(machine, { tasks, agent: `${agent}; git add -A; git commit -qm own` });
  await machine.standIn('signs', 'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo signature');
  project.git('config', 'commit.gpgsign', 'true');
  project.git('config', 'gpg.program', 'signs');
  project.write({ draft: 'mine' });
  await (await openRun(project)).iterate();
  expect(project.commits()).toEqual(['own', 'T1: Parse']);
  for (const commit of ['HEAD', 'HEAD~']) expect(project.git('cat-file', 'commit', commit)).toContain('gpgsig');
});
