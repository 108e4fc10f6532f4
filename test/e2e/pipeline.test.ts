// `start all`.
import { readdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { stderrOf } from '../support/cluster.js';
import { asked, awaitsApproval, FUNNEL_AGENT } from '../support/funnel.js';
import { Machine } from '../support/machine.js';
import { CHECK, planOf, Project } from '../support/project.js';
import { until } from '../support/scratch.js';

const machine = Machine.shared({ RALPH_VALIDATE: 'sh check.sh' });
const files = { 'check.sh': CHECK };
const withSpecs = { ...files, 'specs/00-books.md': '# Books\n' };
const phases = (project: Project): string =>
  project
    .calls()
    .map(({ phase }) => phase)
    .join(' ');

test('an idea becomes specs, a plan and commits, and the build waits for approval of the plan as edited', async () => {
  const project = new Project(machine, { files, agent: FUNNEL_AGENT });
  const client = project.cli(['start', 'all', 'a lending library', '--json']);
  const said = stderrOf(client);
  await until(() => said().includes('Question 1?'));
  await project.cli(['answer', 'Go ahead.']);
  await awaitsApproval(project, 'specs/00-books.md');
  await project.cli(['approve']);
  await until(() => said().includes('To approve: Build the 2 open tasks'));
  expect([phases(project), project.commits()]).toEqual(['specs specs plan plan', []]);
  project.write({ 'IMPLEMENTATION_PLAN.md': planOf('two', 'three') });
  await project.cli(['approve']);

  const { exitCode, stdout, stderr } = await client;
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ outcome: 'complete', iterations: 6, tasks: { done: 2 } });
  expect(stderr).toMatch(
    /Phases: specs, plan, build[^]*Question 1\?[^]*Phase: build[^]* {2}two\n[^]*To approve: Build/,
  );
  expect(project.commits()).toEqual(['two', 'three']);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('an empty folder becomes a repository, and the planner is told the answers and the specs', async () => {
  const project = new Project(machine, { git: false, agent: FUNNEL_AGENT, env: { RALPH_VALIDATE: 'true' } });
  await expect(project.run('all', 'a library', '--push')).rejects.toThrow('no git remote');
  expect(readdirSync(project.dir)).toEqual([]);

  const ending = project.run('all', 'a library', '--yes');
  await asked(project, 'Question 1?');
  await project.cli(['answer', 'Go ahead. No database.']);
  await awaitsApproval(project, 'specs/00-books.md');
  await project.cli(['approve']);
  expect(await ending).toMatchObject({ exitCode: 0, tasks: { done: 2 } });
  expect(project.git('log', '--format=%s')).toBe('two\none');
  const { prompt } = project.calls().find(({ phase }) => phase === 'plan')!;
  expect(prompt).toMatch(/- specs\/00-books.md[^]*Question 1\?[^]*No database\./);
  expect(prompt).not.toContain('[[FILE');
});

test('phases whose output exists are skipped, and --yes asks for no approval', async () => {
  const project = new Project(machine, { files: withSpecs, agent: FUNNEL_AGENT });
  expect(await project.start('all', '--yes')).toMatchObject({ exitCode: 0 });
  expect(phases(project)).toBe('plan plan build build');

  project.write({ 'IMPLEMENTATION_PLAN.md': planOf('three') });
  expect(await project.start('all')).toMatchObject({ exitCode: 0, iterations: 1 });
  expect(phases(project)).toBe('plan plan build build build');
  expect((await project.cli(['start', 'all', '--clear', '--dry-run'])).stderr).toContain('Phases: specs, plan, build');
});

test.each([
  ['--max-cost', '0.75'],
  ['--max-iterations', '3'],
])('%s %s is one budget for all phases', async (...limit) => {
  const project = new Project(machine, { files: withSpecs, agent: `${FUNNEL_AGENT}; bill 0.25` });
  const result = await project.run('all', '--yes', '--agent-output', 'claude', ...limit);
  expect(result).toMatchObject({ exitCode: 3, outcome: 'limit', iterations: 3, costUsd: 0.75 });
  expect(phases(project)).toBe('plan plan build');
});

test.each([[[]], [['--now']]])("stop %j in a phase's last iteration starts no further call", async (flags) => {
  const project = new Project(machine, { files: withSpecs, agent: `${FUNNEL_AGENT}; [ $CALL = 1 ] || hold last` });
  const ending = project.run('all', '--yes');
  await project.held('last');
  await project.cli(['stop', ...flags]);
  if (flags.length === 0) project.release('last');
  expect(await ending).toMatchObject({ exitCode: 6, outcome: 'stopped' });
  expect(phases(project)).toBe('plan plan');
  expect(project.read('IMPLEMENTATION_PLAN.md')).toBe(planOf('one', 'two'));
});

test('stop while the plan waits for approval builds nothing', async () => {
  const project = new Project(machine, { files: withSpecs, agent: FUNNEL_AGENT });
  const ending = project.run('all');
  await awaitsApproval(project, 'Build the');
  await project.cli(['stop']);
  expect(await ending).toMatchObject({ exitCode: 6, outcome: 'stopped' });
  expect(phases(project)).toBe('plan plan');
});

test('a phase that does not complete ends the run with its outcome', async () => {
  const project = new Project(machine, { files: withSpecs, agent: 'true' });
  expect(await project.run('all', '--yes')).toMatchObject({ exitCode: 4, outcome: 'stuck', phase: 'plan' });
  expect(phases(project)).toBe('plan plan plan');
});
