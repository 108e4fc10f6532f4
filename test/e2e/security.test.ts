// What is refused to someone who has the port of this test's runtime, and neither its files nor its key.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import type { Client } from '@temporalio/client';
import { listNames } from '../../src/host/files.js';
import { taskQueueOf } from '../../src/host/home.js';
import { seal } from '../../src/host/seal.js';
import { messageOf } from '../../src/loop/errors.js';
import type { IterationFacts, LoopInputs } from '../../src/loop/facts.js';
import { addressOf, clientOf, startWorker } from '../support/cluster.js';
import { Machine } from '../support/machine.js';
import { outsiderOn, type Call } from '../support/outsider.js';
import { Project } from '../support/project.js';
import { until } from '../support/scratch.js';

const laptop = new Machine();
const stranger = new Machine();
let client: Client;
let key: string;
let startOutsider: Awaited<ReturnType<typeof outsiderOn>>;

beforeAll(async () => {
  stranger.env.TEMPORAL_ADDRESS = await addressOf(laptop);
  client = await clientOf(laptop);
  key = (await laptop.json(['runtime', 'key'])).key;
  startOutsider = await outsiderOn(client, stranger.env.TEMPORAL_ADDRESS);
});

const launch = (loop: string, request: object): Promise<unknown> =>
  client.workflow
    .execute('ralphLaunch', { workflowId: randomUUID(), taskQueue: taskQueueOf(loop), args: [{ loop, ...request }] })
    .catch(messageOf);

async function expectToNeedKey(...args: string[]): Promise<void> {
  const results = await Promise.all([{}, { RALPH_KEY: 'a guess' }].map((env) => stranger.cli(args, { env })));
  const refusal = {
    exitCode: 1,
    stderr: expect.stringMatching(/needs (a key for that machine|the machine's own key)/),
  };
  expect(results).toMatchObject([refusal, refusal]);
}

describe('while a loop waits for approval', () => {
  const project = new Project(laptop, { tasks: ['one', 'two', 'three'] });
  let [loop, run] = ['', ''];
  const order = (sealed: unknown) =>
    client.workflow
      .getHandle(loop)
      .executeUpdate('order', { args: [sealed] })
      .catch(messageOf);

  beforeAll(async () => {
    await project.start('build', '2', '--step', '--detach');
    ({ workflowId: loop, run } = await project.status(({ approval }) => approval));
  });

  test('text for the prompt is refused', async () => {
    await expectToNeedKey('steer', loop, 'UNWANTED');
    expect(await order({ loop, run, id: 'a', request: { kind: 'steer', text: 'UNWANTED' } })).toMatch(/^Refused/);
    await client.workflow.getHandle(loop).signal('answer', 'UNWANTED');
  });

  test('approval is refused, and resume is none', async () => {
    await expectToNeedKey('approve', loop);
    await stranger.json(['resume', loop]);
    expect(await project.status()).toMatchObject({ state: 'waiting', iterations: 1 });
  });

  test('a higher limit is refused', () => expectToNeedKey('set', loop, 'max-iterations=99'));

  test("a copy of another run's order is refused", async () => {
    const copied = seal(key, { loop, run: 'earlier', id: 'a', request: { kind: 'approve', overwrite: false } });
    expect(await order(copied)).toBe('Refused: that order is for another run.');
  });

  test("another workflow cannot use this run's activities", async () => {
    const call = await startOutsider(loop, 'own');
    const ref = { loop, run, phase: 'build', seq: 9, iteration: 2, lane: null, task: { key: 't2', title: 'two' } };
    const steps = ['prepare', 'invokeAgent', 'validate', 'review', 'commit', 'setAside', 'refresh', 'finish'];
    for (const name of [...steps, 'takeOrder', 'recordAnswer', 'awaitAnswer', 'notify'])
      expect([name, await call(name, ref)]).toEqual([
        name,
        { error: 'Refused: this run belongs to another workflow.' },
      ]);
    for (const name of ['openJob', 'pushWork', 'mergePull'])
      expect(await call(name, ref)).toEqual({ error: 'Refused: this run has no job.' });
    await call('dropRun', ref);
  });

  test('none of that has changed what the loop goes on to do', async () => {
    expect(project.calls()).toHaveLength(1);
    await project.json('approve');
    const { approval } = await project.status(({ iterations, state }) => iterations === 2 && state !== 'running');
    if (approval) await project.json('approve');
    expect(await project.json('watch')).toMatchObject({ outcome: 'limit', iterations: 2 });
    expect(project.calls()[1]?.prompt).not.toContain('UNWANTED');
    expect(project.git('status', '--porcelain')).toBe('');
  });
});

describe('in a checkout whose loop has ended', () => {
  const project = new Project(laptop, { tasks: ['one', 'two', 'three'] });
  let [loop, run] = ['', ''];
  const request = (more = {}) => ({
    words: ['build', '1'],
    flags: {},
    loop,
    id: randomUUID(),
    atMs: Date.now(),
    ...more,
  });

  beforeAll(async () => {
    ({ workflowId: loop, run } = await project.start('build', '1'));
  });

  test('a command is refused', async () => {
    await expectToNeedKey('start', 'build', '--loop', loop, '--agent-cmd', 'touch unwanted');
    expect(await launch(loop, request({ flags: { 'agent-cmd': 'touch unwanted' } }))).toMatch(/^Refused/);
    expect(project.read('unwanted')).toBeNull();
  });

  test('the ended run cannot be started again under its name', async () => {
    const options = { workflowId: loop, taskQueue: taskQueueOf(loop), args: [{ ref: { loop, run, phase: 'build' } }] };
    expect(await client.workflow.execute('ralphLoop', options).catch(messageOf)).toMatch(/belongs to another workflow/);
    expect(project.calls()).toHaveLength(1);
    const listed = async () => (await laptop.json(['list'])).loops.find(({ workflowId }) => workflowId === loop);
    await until(async () => (await listed()).outcome === 'failed');
  });

  test('a folder that the worker was not given is refused, even with the key', async () => {
    const other = loop.replace(/^[^@]*/, 'other');
    const sealed = seal(key, request({ loop: other, dir: stranger.root }));
    expect(await launch(other, { sealed })).toMatch(/was given no folder/);
    const call = await startOutsider(loop, 'paths');
    expect((await call('prepare', { loop: other, run, phase: 'build', dir: stranger.root })).error).toMatch(
      /given no run/,
    );
    for (const ref of [
      { loop: stranger.root, run },
      { loop, run: '../..' },
    ])
      for (const name of ['prepare', 'halt', 'dropRun'])
        expect(await call(name, { ...ref, phase: 'build' })).toEqual({ error: 'Refused: that is not a valid name.' });
  });

  test("a schedule cannot be made up, or run ahead of time with Temporal's Trigger", async () => {
    expect(await launch(loop, { schedule: 'nightly' })).toMatch(/no such schedule/);
    await project.json('schedule', 'create', 'nightly', '--cron', `0 0 1 ${((new Date().getMonth() + 6) % 12) + 1} *`);
    const handle = client.schedule.getHandle(`${loop}/nightly`);
    await handle.trigger();
    const { action } = await until(async () => (await handle.describe()).info.recentActions[0]);
    expect(await client.workflow.result(action.workflow.workflowId)).toEqual({
      skipped: expect.stringMatching(/not due/),
    });
    expect(project.calls()).toHaveLength(1);
  });

  test('a sealed start works once, and only while it is fresh', async () => {
    const sealed = seal(key, request());
    expect(await launch(loop, { sealed })).toMatchObject({ ref: { loop } });
    await project.json('watch');
    expect(await launch(loop, { sealed })).toMatch(/sent before/);
    expect(await launch(loop, { sealed: seal(key, request({ atMs: Date.now() - 3_600_000 })) })).toMatch(/minutes old/);
    expect(project.calls()).toHaveLength(2);
  });
});

describe("a workflow that takes a loop's place before its worker is up", () => {
  const machine = new Machine();
  const build = new Project(machine, { tasks: ['one', 'two'] });
  const all = new Project(machine);
  const replaced = new Map<Project, { call: Call; ref: object }>();

  beforeAll(async () => {
    machine.env.TEMPORAL_ADDRESS = stranger.env.TEMPORAL_ADDRESS!;
    const replace = async (project: Project, ...args: string[]): Promise<void> => {
      const { workflowId: loop } = await project.start(...args, '--detach');
      const [run] = listNames(join(machine.home, 'checkouts', loop, 'runs'));
      replaced.set(project, { call: await startOutsider(loop, loop), ref: { loop, run, phase: 'build' } });
    };
    await Promise.all([replace(build, 'build', '1'), replace(all, 'all', 'an idea')]);
    await startWorker(machine);
  });

  test("gets only the run's own tasks, prompt and limits", async () => {
    const { call, ref } = replaced.get(build)!;
    const iterate = async (seq: number, task: unknown) =>
      (await call('commit', { ...ref, seq, iteration: 1, lane: null, task })).result as unknown as IterationFacts;
    const [task] = ((await call('prepare', ref)).result as unknown as LoopInputs).board.ready;
    expect(await iterate(1, { ...task, title: 'UNWANTED' })).toMatchObject({ verdict: 'skipped' });
    expect(await call('recordAnswer', ref, 'a', 'UNWANTED')).toEqual({ error: 'Refused: no interview is running.' });
    const { board } = await iterate(2, task);
    expect(await iterate(3, board.ready[0])).toMatchObject({ verdict: 'skipped', ending: { outcome: 'limit' } });
    expect(build.calls()).toMatchObject([{ task: 'one', prompt: expect.not.stringContaining('UNWANTED') }]);
  });

  test('cannot skip to the build', async () => {
    const { call, ref } = replaced.get(all)!;
    expect(await call('prepare', ref)).toEqual({ error: 'Refused: this run is in another phase.' });
  });
});
