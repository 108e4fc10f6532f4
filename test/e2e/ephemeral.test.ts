import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { signalAll } from '../../src/host/process/table.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { until } from '../support/scratch.js';

const START = ['start', 'build', '--ephemeral', '--json'];
const subject = () =>
  new Project(new Machine(), { tasks: ['one'], agent: '[ $CALL != 1 ] || { work; hold a; }; tick' });

test("it runs beside the home's own runtime, is reached from a second terminal, and leaves no process", async () => {
  const project = subject();
  const { machine } = project;
  const own = await machine.json(['runtime', 'up']);
  const before = machine.processes();
  const ending = project.start('build', '--ephemeral');
  await project.held('a');
  expect(await project.json('status')).toMatchObject({ state: 'running' });
  project.release('a');
  expect(await ending).toMatchObject({ exitCode: 0, outcome: 'complete' });
  expect([machine.processes(), await machine.runtime()]).toEqual([before, own]);
  expect((await project.cli(['report', '--markdown'])).stdout).toContain('complete');
});

test('SIGTERM stops the loop and its agent, and keeps the work', async () => {
  const project = subject();
  const client = project.cli(START);
  await project.held('a');
  await project.json('status');
  client.kill('SIGTERM');
  const { exitCode, stdout } = await client;
  expect([exitCode, JSON.parse(stdout).outcome, project.read('one.txt')]).toEqual([6, 'stopped', 'one\n']);
  expect([project.machine.processes(), existsSync(join(project.machine.home, 'runtime'))]).toEqual([[], false]);
});

test('after kill -9 of the command, the runtime stops the loop and ends by itself', async () => {
  const project = subject();
  const client = project.cli(START);
  await project.held('a');
  client.kill('SIGKILL');
  await until(() => project.machine.processes().length === 0);
  expect(await project.json('status')).toMatchObject({ outcome: 'stopped' });
});

test('after the whole job is killed, an ordinary start takes the checkout over', async () => {
  const project = subject();
  const { machine } = project;
  void project.cli(START);
  await project.held('a');
  await until(() => (signalAll(machine.processes(), 'SIGKILL'), machine.processes().length === 0));
  expect(await project.start('build')).toMatchObject({ exitCode: 0, outcome: 'complete' });
});

test.each([
  ['start build --detach', 'cannot go with --detach'],
  ['schedule create nightly --at 02:00', 'is for `ralph-client start`'],
])('%s refuses it and starts nothing', async (line, message) => {
  const project = subject();
  const { exitCode, stderr } = await project.cli([...line.split(' '), '--ephemeral']);
  expect([exitCode, stderr, project.machine.processes()]).toEqual([2, expect.stringContaining(message), []]);
});
