import { expect, test } from '@jest/globals';
import { signalAll } from '../../src/host/process/table.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';

// It is about noon there, so no day ends during the test.
const hoursEast = 12 - new Date().getUTCHours();
const machine = new Machine({ TZ: `Etc/GMT${hoursEast > 0 ? '-' : '+'}${Math.abs(hoursEast)}` });

test('three loops share a daily cap across a crash, and their running calls count', async () => {
  await machine.json(['usage', '--daily-cap', '1']);
  // No call ends by itself, and none is near the cap alone.
  const agent = 'spend 200000; hold first; spend 200000; hold never';
  const projects = [1, 2, 3].map(() => new Project(machine, { tasks: ['one'], agent }));
  for (const project of projects) await project.start('build', '--agent-output', 'claude', '--detach');
  await Promise.all(projects.map((project) => project.held('first')));
  signalAll([(await machine.runtime()).workerPid], 'SIGKILL');
  for (const project of projects) project.release('first');

  const endings = await Promise.all(projects.map((project) => project.json('watch')));
  for (const { outcome, reason } of endings)
    expect([outcome, reason]).toEqual(['limit', expect.stringContaining('max-daily-cost')]);
  const usage = await machine.json(['usage']);
  expect(usage.costUsd).toBeGreaterThanOrEqual(1);
  expect(usage.costUsd).toBeLessThanOrEqual(1.2);
  expect(usage).toMatchObject({ today: { costUsd: usage.costUsd, capUsd: 1 }, models: [{ calls: usage.calls }] });
  expect(usage.projects).toHaveLength(3);
  expect((await machine.cli(['usage'])).stdout).toMatch(/of \$1\.00[^]*█[^]*By project[^]*By model[^]*By task/);

  await machine.json(['usage', '--daily-cap', '0']);
  const late = new Project(machine, { tasks: ['one'] });
  expect((await late.start('build', '--max-monthly-cost', '1')).reason).toContain('this month');
  expect(late.calls()).toEqual([]);
});

test('a bad cap or span is refused', async () => {
  for (const flag of ['--daily-cap', '--days'])
    expect(await machine.cli(['usage', flag, 'lots'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(flag),
    });
});
