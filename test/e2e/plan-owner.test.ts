import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { clientOf } from '../support/cluster.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { scratch } from '../support/scratch.js';

const machine = Machine.shared();

test('a second start of one remote, branch and plan is told who runs it, until that run has ended', async () => {
  const remote = join(scratch(), 'remote.git');
  const [first, second] = [1, 2].map(() => new Project(machine, { tasks: ['one'], agent: 'hold one; work; tick' }));
  first.git('clone', '--quiet', '--bare', '.', remote);
  first.git('remote', 'add', 'origin', remote);
  second.git('remote', 'add', 'upstream', `file://${remote}/`);
  const { workflowId } = await first.start('build', '--detach');
  await first.held('one');

  const refused = await second.start('build');
  expect(refused.exitCode).toBe(1);
  expect(refused.stderr).toMatch(/PLAN.md on main of upstream is being built already, by \S+ on \S+ since 20/);
  expect(refused.stderr).toContain(`ralph-client watch ${workflowId}`);
  expect(second.calls()).toEqual([]);

  // An owner that could not let go, since its workflow was terminated, holds nothing.
  await (await clientOf(machine)).workflow.getHandle(workflowId).terminate();
  second.release('one');
  expect(await second.run('build')).toMatchObject({ outcome: 'complete' });
});
