// The promises, on a pool.
import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Pool } from '../support/pool.js';
import { until } from '../support/scratch.js';

const home = Machine.shared();
const CLAUDE = ['--agent-output', 'claude'];
const CALLS = /RALPH_CALL=/;

test('a restarted worker adopts its call, and one that drains delivers before it leaves', async () => {
  const pool = new Pool(home);
  const project = pool.project({ tasks: ['one', 'two'], agent: 'hold $TASK; work; tick; bill 0.5' });
  const host = await pool.host('a');
  const running = project.start('build', ...CLAUDE);
  await project.held('one');
  await host.killWorker();
  await host.start();
  project.release('one');

  await project.held('two');
  const drained = host.drain();
  await project.status((status) => status.pool.hosts[0]?.state === 'draining');
  project.release('two');
  expect(await drained).toBe(0);
  // With no host left, the checks run at home.
  expect(await running).toMatchObject({ exitCode: 0, costUsd: 1, iterations: 2, pool: { hosts: [] } });
  expect(project.calls()).toHaveLength(2);
  expect(readdirSync(join(host.machine.home, 'pool')).sort()).toEqual(['clones', 'workers']);
});

test("a lost host's share counts as spent, its task goes elsewhere, and its late work is kept and does not land", async () => {
  const pool = new Pool(home);
  const agent = 'hold $HOST-$TASK; echo $HOST >$TASK.txt; tick; echo $$ >"$CONTROL/held-ended-$HOST"; bill 0.5';
  const project = pool.project({ tasks: ['one', 'two'], agent, env: { RALPH_POOL_GRACE: '1s' } });
  const [lost, other] = [await pool.host('lost'), await pool.add('other')];
  const running = project.start('build', '--max-cost', '8', ...CLAUDE);
  await project.held('lost-one');
  lost.worker.kill('SIGSTOP');
  project.release('lost-one');
  await project.held('ended-lost');
  await other.start();
  project.release('other-one');
  await project.held('other-two');
  lost.worker.kill('SIGCONT');
  await until(() => lost.said().includes('Pushed the work on "one"'));
  project.release('other-two');

  const ended = await running;
  expect(ended).toMatchObject({ exitCode: 0, iterations: 2, costUsd: 5, costBasis: 'estimated' });
  expect(project.ledger(ended.workflowId)[0]).toMatchObject({ host: lost.name, cut: 'lost', costUsd: 4 });
  expect(project.commits()).toHaveLength(2);
  expect(project.read('one.txt')).toBe('other\n');
  const [ref] = project.refs();
  expect(project.git('show', `${ref}:one.txt`)).toBe('lost');
  expect(ended.warnings).toEqual([
    `The work that ${lost.name} did on "one" came too late, and did not land. It is saved on ${ref}.`,
  ]);
  expect(project.remoteRefs()).toEqual([]);
});

test('a host ends a call at its share, which costs no attempt, and the cap holds', async () => {
  const pool = new Pool(home);
  const agent = 'echo more >>$TASK.txt; while :; do spend 100000; sleep 0.3; done';
  const project = pool.project({ tasks: ['one'], agent });
  await pool.host('a');
  const ended = await project.start('build', '--max-cost', '1', '--max-attempts', '1', ...CLAUDE);
  expect(ended).toMatchObject({ outcome: 'limit', tasks: { blocked: 0 } });
  expect(ended.recent[0]).toMatchObject({
    verdict: 'interrupted',
    summary: expect.stringContaining('its share of the budget'),
  });
  expect(ended.costUsd).toBeLessThan(1.5);
  expect(project.git('show', `${project.refs().at(-1)}:one.txt`)).toBe('more\nmore');
});

test('a silent host whose share is all that is left still has the whole grace period', async () => {
  const pool = new Pool(home);
  const agent = 'hold $TASK; work; tick; bill 0.4';
  const project = pool.project({ tasks: ['one', 'two'], agent, env: { RALPH_POOL_GRACE: '1h' } });
  const host = await pool.host('a');
  project.release('one');
  const running = project.start('build', '--max-cost', '1', ...CLAUDE);
  await project.held('two');
  host.worker.kill('SIGSTOP');
  const { reason } = await project.status((status) => status.pool.hosts[0].state === 'silent' && status.reason);
  expect(reason).toBe(`${host.name}, which is not answering`);
  host.worker.kill('SIGCONT');
  await project.status(({ state }) => state !== 'waiting');
  project.release('two');
  expect(await running).toMatchObject({ exitCode: 0, costUsd: 0.8, iterations: 2 });
});

test('stop --now ends the agents of every host and keeps their work, and a plain stop waits for no host', async () => {
  const pool = new Pool(home);
  const project = pool.project({ tasks: ['one', 'two'], agent: 'work; hold $TASK' });
  const waiting = project.start('build');
  await project.status(({ state }) => state === 'waiting');
  await project.cli(['stop']);
  expect(await waiting).toMatchObject({ outcome: 'stopped', iterations: 0 });

  const hosts = await Promise.all([pool.host('a'), pool.host('b')]);
  const running = project.start('build', '--parallel', '2');
  await Promise.all([project.held('one'), project.held('two')]);
  await project.cli(['stop', '--now']);
  expect(await running).toMatchObject({ outcome: 'stopped', exitCode: 6 });
  expect(hosts.flatMap(({ machine }) => machine.processes(CALLS))).toEqual([]);
  expect(
    project
      .refs()
      .map((ref) => project.git('show', '--name-only', '--format=', ref))
      .sort(),
  ).toEqual(['one.txt', 'two.txt']);
  expect(project.remoteRefs()).toEqual([]);
  await until(() => hosts.every(({ machine }) => readdirSync(join(machine.home, 'pool')).length === 2));

  project.script('test -e $TASK.txt && tick');
  expect(await project.start('build', '--parallel', '2')).toMatchObject({ exitCode: 0, iterations: 2 });
});

test("one host's usage limit idles only that host", async () => {
  const pool = new Pool(home);
  const agent =
    '[ $HOST != spent ] || fail "Claude AI usage limit reached|$(($(date +%s) + 7200))"; hold gate; work; tick; bill 0.1';
  const project = pool.project({ tasks: ['one', 'two', 'three'], agent });
  await Promise.all([pool.host('spent'), pool.host('well')]);
  const running = project.start('build', '--parallel', '2', ...CLAUDE);
  const { pool: seen, wakeAt } = await project.status((status) => status.pool?.hosts[0]?.state === 'limited');
  expect([Date.parse(seen.hosts[0].until) > Date.now() + 3600_000, wakeAt]).toEqual([true, null]);
  project.release('gate');
  expect(await running).toMatchObject({ exitCode: 0, iterations: 3 });
  expect(project.callHosts().sort()).toEqual(['spent', 'well', 'well', 'well']);
});

test('a call and a check each wait for a remote that is away', async () => {
  const pool = new Pool(home);
  const project = pool.project({ tasks: ['one'], agent: 'hold one; work; tick', env: { RALPH_POOL_GRACE: '1s' } });
  await pool.host('a');
  const running = project.start('build');
  await project.held('one');
  renameSync(project.remote, `${project.remote}.away`);
  project.release('one');
  await project.status(({ reason }) => reason?.includes('to deliver: git push failed'));
  // The next push is that of the commit to check.
  const refuse = `#!/bin/sh\ngrep -q work- || kill $PPID\n`;
  writeFileSync(`${project.remote}.away/hooks/pre-receive`, refuse, { mode: 0o755 });
  const { workerPid } = await home.runtime();
  renameSync(`${project.remote}.away`, project.remote);
  await project.status(({ reason }) => reason?.startsWith('git push failed'));
  rmSync(`${project.remote}/hooks/pre-receive`);
  expect(await running).toMatchObject({ exitCode: 0 });
  expect(await home.runtime()).toMatchObject({ workerPid });
  expect(project.calls()).toHaveLength(1);
});
