// How soon a loop moves after a crash, and how soon an agent is gone after a stop.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { cli, makeProject, median, repeat, runtime, timeMs, until } from './rig.js';

const seconds = (values) =>
  `median ${(median(values) / 1000).toFixed(2)} s, worst ${(Math.max(...values) / 1000).toFixed(2)} s`;

/** Kills a part at a random moment of a busy loop, and waits for two more agent calls. */
async function recoveryMs(part) {
  const project = await makeProject({ tasks: 200, work: 'sleep 0.2' });
  await project.start('--detach');
  // A part that is older than five seconds is restarted without delay.
  await sleep(5000 + Math.random() * 1000);
  const pid = (await runtime())[part];
  const killedAtMs = Date.now();
  process.kill(pid, 'SIGKILL');
  // The first may already have been on its way, and then says nothing about recovery.
  const next = () => project.callTimes().filter((atMs) => atMs > killedAtMs)[1];
  await until(next);
  await cli(['stop'], project.dir);
  await cli(['watch'], project.dir, { reject: false });
  return next() - killedAtMs;
}

export async function* crash() {
  yield ['kill -9 of the worker until the loop moves', seconds(await repeat(15, () => recoveryMs('workerPid'))), '5 s'];
  yield [
    'kill -9 of the server until the loop moves',
    seconds(await repeat(15, () => recoveryMs('serverPid'))),
    '15 s',
  ];
}

/** From the moment that `stop --now` has sent its signal. */
async function stopMs(prelude) {
  const project = await makeProject({ tasks: 1, work: `${prelude} setsid sleep 600 & echo $$ $! >../pids; sleep 600` });
  // With exec, no shell stands above the agent that would give way to a signal.
  const ending = project.start('--agent-cmd', 'exec sh ../agent.sh').catch(() => {});
  await until(() => project.read('pids'));
  const pids = project.read('pids').trim().split(' ');
  const stop = cli(['stop', '--now'], project.dir);
  await new Promise((resolve) => stop.stdout.once('data', resolve));
  const tookMs = await timeMs(() => until(() => pids.every((pid) => !existsSync(`/proc/${pid}/cwd`))));
  await ending;
  return tookMs;
}

export async function* stop() {
  yield ["stop --now to the end of the agent's tree", seconds(await repeat(7, () => stopMs(''))), '1 s'];
  yield ['The same, ignoring signals', seconds(await repeat(3, () => stopMs('trap "" INT TERM;'))), '12 s'];
}
