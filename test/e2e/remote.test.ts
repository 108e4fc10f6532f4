// A loop on one machine, controlled from another that has no checkout.
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { beforeAll, expect, test } from '@jest/globals';
import { addressOf, temporal } from '../support/cluster.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { until } from '../support/scratch.js';

const laptop = new Machine();
const phone = new Machine();
const agent = 'hold $TASK; work; tick';
let keyed: { env: { RALPH_KEY: string } };

beforeAll(async () => {
  phone.env.TEMPORAL_ADDRESS = await addressOf(laptop);
  keyed = { env: { RALPH_KEY: (await laptop.json(['runtime', 'key'])).key } };
});

const listed = (name: string, wanted: (loop: { state: string; current: { title: string }[] }) => unknown) =>
  until(async () => {
    const loop = (await phone.json(['list'])).loops.find((each: { workflowId: string }) => each.workflowId === name);
    return loop && wanted(loop) ? loop : null;
  });

test('list, status, pause, steer, resume, stop and watch work by name', async () => {
  const project = new Project(laptop, { tasks: ['one', 'two', 'three'], agent });
  const { workflowId: name } = await project.start('build', '--detach');
  await listed(name, ({ current }) => current[0]?.title === 'one');
  expect(await phone.json(['status', name.split('@')[0]!])).toMatchObject({ workflowId: name, state: 'running' });

  await phone.json(['pause', name]);
  project.release('one');
  expect(await listed(name, ({ state }) => state === 'paused')).toMatchObject({ tasks: { done: 1, total: 3 } });
  await phone.json(['steer', name, 'Use tabs.'], keyed);
  await phone.json(['resume', name]);
  await project.held('two');
  await listed(name, ({ current }) => current[0]?.title === 'two');
  expect(project.calls()[1]?.prompt).toContain('Use tabs.');

  await phone.json(['stop', name]);
  const watch = phone.cli(['watch', name]);
  project.release('two');
  expect((await watch).exitCode).toBe(6);
  expect(project.commits()).toEqual(['one', 'two']);
  expect(await phone.runtime()).toMatchObject({ serverPid: null });
});

test("start --loop runs in that checkout, with the worker's environment and not the caller's", async () => {
  const project = new Project(laptop, {
    tasks: ['one', 'two', 'three'],
    agent: 'echo "$WHERE" >"$TASK.txt"; tick',
    env: { WHERE: 'laptop' },
  });
  const { workflowId: name } = await project.start('build', '1');
  const env = { ...keyed.env, WHERE: 'phone' };
  expect(await phone.json(['start', 'build', '1', '--loop', name], { env })).toMatchObject({
    outcome: 'limit',
    tasks: { done: 2 },
  });
  expect(project.read('two.txt')).toBe('laptop\n');
  const bad = await phone.cli(['start', 'build', '--max-cost', '5', '--loop', name], keyed);
  expect(bad).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('max-cost cannot be enforced') });
});

test('an interview is answered without a key', async () => {
  const project = new Project(laptop, { agent: 'echo "Question $CALL?"' });
  const { workflowId: name } = await project.start('specs', 'a photo tool', '--detach');
  await project.status(({ question }) => question);
  await phone.json(['answer', name, 'Only JPEG.']);
  await project.status(({ question }) => question?.includes('Question 2'));
  expect(project.calls()[1]?.prompt).toContain('Only JPEG.');
  await phone.json(['stop', name]);
});

test("Temporal's own command stops a loop with a bare STOP", async () => {
  const project = new Project(laptop, { tasks: ['one', 'two'], agent });
  const { workflowId } = await project.start('build', '--detach');
  await project.held('one');
  await temporal(
    phone,
    phone.env.TEMPORAL_ADDRESS!,
    'workflow',
    'signal',
    '--workflow-id',
    workflowId,
    '--name',
    'STOP',
  );
  project.release('one');
  expect(await project.status(({ state }) => state === 'ended')).toMatchObject({ outcome: 'stopped', iterations: 1 });
});

test('a mistake in ralph.toml does not keep a loop from being stopped', async () => {
  const project = new Project(laptop, { tasks: ['one'], agent });
  await project.start('build', '--detach');
  await project.held('one');
  project.write({ 'ralph.toml': 'not toml' });
  expect((await project.cli(['stop', '--now'])).exitCode).toBe(0);
  expect(await project.json('watch')).toMatchObject({ outcome: 'stopped' });
});

test.each([
  [['status', 'nothing'], /No loop on 127.* is called "nothing"/],
  [['stop', 'nothing@nowhere'], /nothing@nowhere is not running/],
  [['watch', 'nothing@nowhere'], /no loop nothing@nowhere/],
  [['stop'], /No loop has run in this folder/],
  [['list', '--namespace', 'missing'], /missing/],
])('%j says what is missing', async (args, message) => {
  expect(await phone.cli(args)).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(message) });
});

test('a server that is silent or gone fails the command, which names its address', async () => {
  const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  const address = `127.0.0.1:${(silent.address() as AddressInfo).port}`;
  const failure = { exitCode: 1, stderr: expect.stringContaining(`Cannot reach Temporal at ${address}`) };
  const tryBoth = () => Promise.all(['list', 'worker'].map((command) => phone.cli([command, '--address', address])));
  expect(await tryBoth()).toMatchObject([failure, failure]);
  await once(silent.close(), 'close');
  expect(await tryBoth()).toMatchObject([failure, failure]);
});
