import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';

const machine = Machine.shared();

test('Old runs go with their refs; newer runs, a running one, work that waits and the ledger stay', async () => {
  const project = new Project(machine, { tasks: ['one'], agent: 'touch broken; tick' });
  const old = await project.start('build', '--max-attempts', '1');
  const newer = await project.start('build', '--max-attempts', '1');
  const runs = (): string[] => readdirSync(join(machine.home, 'checkouts', old.workflowId, 'runs'));
  const refs = project.refs();
  const oldRefs = refs.filter((ref) => ref.includes(old.run));
  expect(oldRefs).not.toEqual([]);

  expect((await project.cli(['clean'])).stdout).toContain('Nothing to remove');
  expect((await project.cli(['clean', '--keep', '0', '--dry-run'])).stdout).toMatch(
    /the work on one waits.\nWould remove 1 run/,
  );
  expect([runs(), project.refs()]).toEqual([[old.run, newer.run], refs]);

  const { stdout } = await project.cli(['clean', '--keep', '1']);
  for (const ref of oldRefs) expect(stdout).toContain(`Removed ${ref} (`);
  expect(project.git('ls-tree', '--name-only', /\((\w+)\)/.exec(stdout)![1]!)).toContain('broken');
  expect([runs(), project.refs()]).toEqual([[newer.run], refs.filter((ref) => ref.includes(newer.run))]);

  project.script('hold busy; work; tick');
  const running = project.start('build');
  await project.held('busy');
  expect((await project.cli(['clean', '--keep', '0'])).stdout).toMatch(
    /one waits\.\n.*has not ended\.\nNothing to remove/,
  );
  project.release('busy');
  expect(await running).toMatchObject({ outcome: 'complete' });
  expect((await project.cli(['clean', '--keep', '1'])).stdout).toContain('Removed 1 run');
  expect(project.ledger(old.workflowId)).toHaveLength(3);
});

test('A folder with no runs is no error, and a bad count is', async () => {
  const project = new Project(machine);
  expect(await project.cli(['clean'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('nothing to remove'),
  });
  expect(await project.cli(['clean', '--keep', 'all'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('whole number'),
  });
});
