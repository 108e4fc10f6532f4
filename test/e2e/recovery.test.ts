// Each part dies in turn. test/chaos does the same at random moments.
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { signalAll } from '../../src/host/process/table.js';
import { clientOf } from '../support/cluster.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { until, write } from '../support/scratch.js';

const machine = new Machine({ RALPH_AGENT_OUTPUT: 'claude' });
const tasks = ['one', 'two'];
const agent = 'work; hold a; tick; bill 0.1';

test.each(['workerPid', 'serverPid'])(
  'after kill -9 of the %s, the running call is adopted with no command typed',
  async (part) => {
    const project = new Project(machine, { tasks, agent });
    await project.start('build', '--detach');
    await project.held('a');
    process.kill((await machine.runtime())[part], 'SIGKILL');
    project.release('a');
    await until(() => project.commits().length === 2);
    const status = await project.status(({ state }) => state === 'ended');
    expect(status).toMatchObject({ outcome: 'complete', iterations: 2, costUsd: 0.2 });
    expect([project.calls().length, project.ledger(status.workflowId).length]).toEqual([2, 2]);
  },
);

test("a new worker has Temporal keep no task for the dead one's cache, where a query could overtake it", async () => {
  const project = new Project(machine, { tasks, agent });
  const { workflowId } = await project.start('build', '--detach');
  await project.held('a');
  const handle = (await clientOf(machine)).workflow.getHandle(workflowId);
  await until(async () => !(await handle.describe()).raw.pendingWorkflowTask);
  const { historyLength } = await handle.describe();
  const starts = () => readFileSync(join(machine.home, 'runtime/worker.log'), 'utf8').split('Serving').length;
  const before = starts();
  process.kill((await machine.runtime()).workerPid, 'SIGKILL');
  await until(() => starts() > before);
  await handle.signal('STOP', { now: true });
  await handle.result();
  const later = (await handle.fetchHistory()).events.slice(historyLength);
  const [first] = later.flatMap((event) => event.workflowTaskScheduledEventAttributes ?? []);
  expect(first.taskQueue.name).toBe(`ralph-${workflowId.split('@')[1]}`);
});

test('the loop outlives its client, and the same start attaches to it', async () => {
  const project = new Project(machine, { tasks, agent });
  const first = project.cli(['start', 'build']);
  await project.held('a');
  first.kill('SIGKILL');
  const second = project.cli(['start', 'build']);
  for await (const line of second.iterable({ from: 'stderr' })) if (line.startsWith('Attached')) project.release('a');
  expect([(await second).exitCode, project.calls().length]).toEqual([0, 2]);
});

test('after a reboot any command brings the runtime back, and the same task goes on from its partial work', async () => {
  const project = new Project(machine, {
    tasks,
    agent: '[ $CALL != 1 ] || { work; spend 100000; hold a; }; tick; bill 0.1',
  });
  const { workflowId, run } = await project.start('build', '--detach');
  await project.held('a');
  await until(() => (signalAll(machine.processes(), 'SIGKILL'), machine.processes().length === 0));

  // Every pid on record now belongs to another program, and the last writes were torn.
  const checkout = join(machine.home, 'checkouts', workflowId);
  const call = join(checkout, 'runs', run, 'calls', 'build-0001');
  for (const dir of [call, join(machine.home, 'runtime')]) {
    for (const name of readdirSync(dir).filter((each) => /\.(pid|keeper)$/.test(each)))
      writeFileSync(join(dir, name), `${process.pid}\n`);
  }
  writeFileSync(join(call, 'result.json'), '{"version":1,"da');
  appendFileSync(join(call, 'stdout'), '{"type":"assis');

  await project.cli(['status']);
  expect(await project.status(({ state }) => state === 'ended')).toMatchObject({
    outcome: 'complete',
    iterations: 2,
    costUsd: 0.3,
  });
  expect(project.calls().map(({ task }) => task)).toEqual(['one', 'one', 'two']);
  expect([project.commits(), project.git('show', 'HEAD:one.txt')]).toEqual([tasks, 'one']);
});

test("a call's deadline holds while no worker is alive", async () => {
  const project = new Project(machine, { tasks, agent: 'hold never' });
  await project.start('build', '1', '--detach', '--agent-timeout', '4');
  await project.held('never');
  await project.cli(['runtime', 'down']);
  await until(() => machine.processes().length === 0);
  expect(await project.status(({ state }) => state === 'ended')).toMatchObject({
    recent: [{ call: { cut: 'timeout' } }],
  });
});

test('status says so when the worker does not answer', async () => {
  const project = new Project(machine, { tasks, agent });
  await project.start('build', '--detach');
  await project.held('a');
  const { workerPid } = await machine.runtime();
  process.kill(workerPid, 'SIGSTOP');
  const status = await project.json('status').finally(() => process.kill(workerPid, 'SIGCONT'));
  expect(status).toMatchObject({ state: 'waiting', reason: expect.stringContaining('did not answer within') });
  project.release('a');
  expect(await project.json('watch')).toMatchObject({ outcome: 'complete' });
});

test('a second runtime is refused the same checkout', async () => {
  const project = new Project(machine, { tasks, agent });
  const ending = project.start('build');
  await project.held('a');
  const other = await new Machine().cli(['start', 'build'], { cwd: project.dir, env: project.env });
  expect(other).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Another loop is working in this checkout'),
  });
  project.release('a');
  expect([(await ending).exitCode, project.calls().length]).toEqual([0, 2]);
});

test("another install's worker is replaced under a running loop", async () => {
  const project = new Project(machine, { tasks, agent });
  await project.start('build', '--detach');
  await project.held('a');
  const before = await machine.runtime();
  const record = join(machine.home, 'runtime', 'install.json');
  writeFileSync(record, readFileSync(record, 'utf8').replace('"data":"', '"data":"older'));
  expect((await project.cli(['status'])).stderr).toContain('Replacing the worker');
  const after = await machine.runtime();
  expect(after.serverPid).toBe(before.serverPid);
  expect(after.workerPid).not.toBe(before.workerPid);
  project.release('a');
  expect([(await project.json('watch')).outcome, project.calls().length]).toEqual(['complete', 2]);
});

test('a client follows its runtime to another port when a stranger has taken the old one', async () => {
  const [own, stranger] = [new Machine(), new Machine()];
  await own.cli(['runtime', 'up']);
  const [{ address }, parts] = [await own.runtime(), own.processes()];
  const project = new Project(own, { tasks: ['one'], agent: 'hold a; work; tick' });
  const client = project.cli(['start', 'build']);
  await project.held('a');

  signalAll([client.pid!, ...parts], 'SIGSTOP');
  signalAll(parts, 'SIGKILL');
  await until(() => !own.processes().some((pid) => parts.includes(pid)));
  write(stranger.home, { 'runtime/ports.json': readFileSync(join(own.home, 'runtime/ports.json'), 'utf8') });
  await stranger.cli(['runtime', 'up']);
  signalAll([client.pid!], 'SIGCONT');
  project.release('a');

  expect(await client).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('complete') });
  expect((await stranger.runtime()).address).toBe(address);
  expect(project.calls()).toHaveLength(1);
});
