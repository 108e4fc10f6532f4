// `--agent acp`, with a scripted ACP agent.
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readText } from '../../src/host/files.js';
import { scriptedAcp } from '../support/acp.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { until } from '../support/scratch.js';

const machine = Machine.shared();
const newProject = () => new Project(machine, { tasks: ['one'], agent: null });
const build = (...steps: object[]) => ['build', '--agent', 'acp', '--agent-cmd', scriptedAcp(...steps)];
const logOf = (project: Project) => readText(join(project.control, 'acp.log'));

test('an ACP agent builds a task, and its cost is counted', async () => {
  const project = newProject();
  const tick = { write: 'PLAN.md', content: '# Plan\n\n- [x] one\n' };
  const result = await project.start(
    ...build({ shell: 'touch one.txt' }, tick, { say: 'Done.', cost: { amount: 0.25 } }),
  );

  expect(result).toMatchObject({ exitCode: 0, outcome: 'complete', iterations: 1, costUsd: 0.25 });
  expect(project.git('ls-files', 'one.txt')).toBe('one.txt');
});

test('a tool call shows while the call runs, and stop --now cancels in order and counts the cost', async () => {
  const project = newProject();
  const ending = project.start(
    ...build({ shell: 'ls' }, { awaitCancel: true }, { cost: { amount: 0.5 }, stop: 'cancelled' }),
  );
  await until(() => logOf(project));
  await project.status((status) => JSON.stringify(status).includes('execute ls'));
  await project.cli(['stop', '--now']);

  expect(await ending).toMatchObject({ outcome: 'stopped', costUsd: 0.5 });
  expect(logOf(project)).toContain('cancel');
});

test.each([
  [['--max-cost', '5'], 'max-cost cannot be enforced'],
  [['--max-tokens', '5000'], 'max-tokens cannot be enforced'],
  [['--max-call-cost', '1', '--agent-output', 'claude'], 'max-call-cost cannot be enforced'],
])('%j is refused before any call', async (flags, message) => {
  const project = newProject();
  const { exitCode, stderr } = await project.cli(['start', ...build({ say: 'Done.' }), ...flags]);
  expect([exitCode, stderr, logOf(project)]).toEqual([2, expect.stringContaining(message), null]);
});
