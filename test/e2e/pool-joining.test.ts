// Who gets a pool's work, and who does not.
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { deleteLeases } from '../../src/worker/old-workflows.js';
import { addressOf, background, clientOf, stderrOf } from '../support/cluster.js';
import { CLI, Machine } from '../support/machine.js';
import { outsiderOn } from '../support/outsider.js';
import { Pool, POOL_KEY } from '../support/pool.js';
import { Project } from '../support/project.js';
import { scratch, until, write } from '../support/scratch.js';

const home = Machine.shared();
/** What the real one prints, and a call otherwise. */
const claude = (loggedIn: boolean, call: string) =>
  `if [ "$1" = auth ]; then echo '{ "loggedIn": ${loggedIn} }'; exit ${Number(!loggedIn)}; fi\n${call}`;

function otherBuild(): string {
  const [root, copy] = [dirname(dirname(dirname(CLI))), scratch()];
  cpSync(join(root, 'dist'), join(copy, 'dist'), { recursive: true });
  for (const name of ['node_modules', 'assets', 'prompts', 'package.json'])
    symlinkSync(join(root, name), join(copy, name));
  return join(write(copy, { 'dist/build-id': 'another' }), 'dist/cli/main.js');
}

test('a host that cannot prove itself is left out with the reason, and costs no call', async () => {
  const pool = new Pool(home);
  const files = { 'check.sh': '[ -z "$LACKS_TOOL" ] || { echo "tool: not found"; exit 127; }\n' };
  const project = pool.project({ tasks: ['one', 'two'], files, agent: null });
  project.script('work; tick; bill 0.1');
  const call = `CONTROL=${project.control} exec sh ${project.control}/agent.sh`;
  const [key, login, baseline, old, good] = await Promise.all([
    pool.add('key', { env: { RALPH_POOL_KEY: 'another-secret-that-is-long' } }),
    pool.add('login'),
    pool.add('baseline', { env: { LACKS_TOOL: '1' } }),
    pool.add('old'),
    pool.add('good'),
  ]);
  old.prefix = ['sh', '-c', `exec node ${otherBuild()} worker --pool ${pool.name}`];
  for (const host of [key, login, baseline, old, good])
    await host.machine.standIn('claude', claude(host !== login, call));
  const bin = scratch();
  cpSync(join(good.machine.bin, 'claude'), join(bin, 'claude'));
  await Promise.all([key, login, baseline, old].map((host) => host.start()));

  const running = project.start('build', '--agent-bin', join(bin, 'claude'));
  const waiting = await project.status(
    ({ pool: seen, reason }) =>
      seen?.hosts.filter(({ state }) => state === 'left-out').length === 4 && reason?.includes('a host in the pool'),
  );
  expect(waiting.state).toBe('waiting');
  expect(waiting.pool.hosts.map(({ reason }) => reason)).toEqual([
    'On this host `sh check.sh` (exit 127) failed. It passes on the home machine. It ended: tool: not found',
    "Its RALPH_POOL_KEY is not the run's.",
    expect.stringMatching(/^claude is not logged in. Run `claude`/),
    expect.stringMatching(/^It has ralph-client [\d.]+ \(another\), and the home machine has/),
  ]);
  expect(login.said()).toContain('claude is not logged in');

  await good.start();
  const ended = await running;
  expect(ended).toMatchObject({ exitCode: 0, iterations: 2 });
  expect(ended.warnings).toContain(`${key.name} was left out: Its RALPH_POOL_KEY is not the run's.`);
  expect(project.callHosts()).toEqual(['good', 'good']);
});

test('a login that only a call shows to be bad costs no iteration, and a pool with no fit host ends the run', async () => {
  const pool = new Pool(home);
  const agent = 'fail "Invalid API key · Please run /login"';
  const project = pool.project({ tasks: ['one'], agent, env: { RALPH_POOL_GRACE: '1s' } });
  const host = await pool.host('a');
  const ended = await project.start('build', '--agent-output', 'claude');
  expect(ended).toMatchObject({ outcome: 'needs-human', iterations: 0 });
  expect(ended.reason).toContain(`can do the work. ${host.name} was left out: Invalid API key`);
  expect(project.calls()).toHaveLength(1);
});

test('a host does nothing for an assignment that is forged, or copied from another lease, and old leases are deleted', async () => {
  const pool = new Pool(home);
  const project = pool.project({ tasks: ['one'] });
  await pool.host('a');
  const { workflowId } = await project.run('build');
  const client = await clientOf(home);
  const query = `WorkflowId STARTS_WITH '${workflowId}/lease'`;
  const leases = [];
  for await (const { workflowId: id, taskQueue } of client.workflow.list({ query })) {
    const { events } = await client.workflow.getHandle(id).fetchHistory();
    const request = JSON.parse(events[0].workflowExecutionStartedEventAttributes.input.payloads[0].data.toString());
    const work = events.find((event) => event.activityTaskScheduledEventAttributes?.activityType.name === 'work');
    leases.push({ id, taskQueue, request, work: work.activityTaskScheduledEventAttributes });
  }
  const { id, taskQueue, request, work } = leases.find((lease) => lease.request.kind === 'call');

  const again = await client.workflow.execute('ralphLease', { workflowId: id, taskQueue, args: [request] });
  expect(again).toEqual({ hasBegun: false, result: null });
  const call = await (await outsiderOn(client, await addressOf(home)))(workflowId, 'outsider', work.taskQueue.name);
  for (const sealed of [JSON.parse(work.input.payloads[0].data.toString()), 'Zm9yZ2Vk'])
    expect(await call('work', sealed)).toEqual({ error: expect.stringContaining('Refused') });
  expect(project.calls()).toHaveLength(1);

  await until(async () => {
    await deleteLeases(client, workflowId.split('@')[1], new Date());
    return (await client.workflow.count(query)).count === 0;
  });
  expect((await client.workflow.getHandle(workflowId).describe()).status.name).toBe('COMPLETED');
});

test('a project with many lanes does not keep a pool from one with few', async () => {
  const pool = new Pool(home);
  const titles = ['one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight'];
  const order = join(scratch({ order: '' }), 'order');
  const agent = (name: string) => `echo ${name} >>${order}; hold gate; work; tick`;
  const [large, small] = [
    pool.project({ tasks: titles, agent: agent('large') }),
    pool.project({ tasks: ['one', 'two'], agent: agent('small') }),
  ];
  await pool.host('a');
  const isQueued =
    (count: number) =>
    ({ live }) =>
      live.filter(({ waitsFor }) => waitsFor).length === count;
  await large.start('build', '--parallel', '8', '--detach');
  await large.held('gate');
  await large.status(isQueued(7));
  const running = small.start('build', '--parallel', '2');
  await small.status(isQueued(2));
  for (const project of [large, small]) project.release('gate');
  expect(await running).toMatchObject({ exitCode: 0 });
  await large.cli(['stop', '--now']);
  await large.status(({ state }) => state === 'ended');
  const calls = readFileSync(order, 'utf8').trim().split('\n');
  expect(calls.lastIndexOf('small')).toBeLessThan(7);
});

test.each(['its local runtime', 'a cluster'])('the home can be a host too, on %s', async (server) => {
  const pool = new Pool(server === 'a cluster' ? new Machine({ TEMPORAL_ADDRESS: await addressOf(home) }) : home);
  const project = pool.project({ tasks: ['one', 'two'], agent: 'work; tick' });
  const worker = background(project.cli(['worker', '--pool', pool.name, '--slots', '2']));
  const said = stderrOf(worker);
  await until(() => said().includes('Serving the pool'));
  const { outcome, workflowId } = await project.start('build', '--parallel', '2');
  expect(outcome).toBe('complete');
  expect((await project.json('report')).hosts).toMatchObject([{ host: workflowId.split('@')[1], calls: 2 }]);
  process.kill(worker.pid!, 'SIGTERM');
  expect((await worker).exitCode).toBe(0);
});

test.each([
  [['worker', '--pool', 'a b'], {}, 2, '--pool must be a name of up to 40'],
  [['worker', '--pool', 'a', '--slots', '0'], {}, 2, '--slots must be a whole number from 1 to 16, got "0"'],
  [['worker', '--slots', '2'], {}, 2, '--slots goes with --pool'],
  [['worker', '--pool', 'a'], { RALPH_POOL_KEY: '' }, 2, 'A pool needs its key in RALPH_POOL_KEY'],
  [['start', 'build', '--pool', 'a'], { RALPH_POOL_KEY: '' }, 2, 'A pool needs its key in RALPH_POOL_KEY'],
  [['start', 'build', '--pool', 'a'], {}, 1, 'Hosts get the code through a git remote'],
  [['start', 'build', '--pool', 'a', '--check-in-place'], {}, 2, 'cannot go with --pool'],
  [['start', 'plan', '--pool', 'a'], {}, 2, 'it needs `start build` and a list of tasks'],
])('%j with %j is refused', async (args, env, exitCode, message) => {
  const project = new Project(home, { tasks: ['one'], files: { 'specs/a.md': '# A\n' } });
  const ended = await project.cli(args, { env: { RALPH_POOL_KEY: POOL_KEY, ...env } });
  expect(ended).toMatchObject({ exitCode, stderr: expect.stringContaining(message) });
});
