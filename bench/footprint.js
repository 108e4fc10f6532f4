// Memory and processor use. Each measure starts from a fresh runtime.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { cli, makeProject, memoryMb, repeat, run, runtime, timeMs, until } from './rig.js';

const mb = (value) => `${Math.round(value)} MB`;
const fresh = () => cli(['runtime', 'down']).then(runtime);

function cpuSeconds(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11);
  return (Number(user) + Number(system)) / 100;
}

export async function* idle() {
  const { serverPid, workerPid } = await fresh();
  await (await makeProject({ tasks: 3 })).start();
  await sleep(30_000);
  const used = () => cpuSeconds(serverPid) + cpuSeconds(workerPid);
  const before = used();
  await sleep(60_000);
  const parts = [memoryMb(serverPid), memoryMb(workerPid)];
  yield ['Idle memory, server and worker', `${mb(parts[0] + parts[1])} (${parts.map(mb).join(' and ')})`, '400 MB'];
  yield ['Idle processor use', `${(((used() - before) / 60) * 100).toFixed(2)}% of a core`, '1%'];
}

export async function* fifty() {
  const { workerPid } = await fresh();
  // No agent gets on until all fifty are running.
  const projects = await repeat(50, () =>
    makeProject({ tasks: 5, work: 'until [ -e "$HOME/go" ]; do sleep 1; done; sleep 1' }),
  );
  for (const project of projects) await project.start('--detach');
  await until(() => projects.every((project) => project.callTimes().length > 0));
  await run('touch', ['go']);
  const tookMs = await timeMs(async () => {
    for (const { dir } of projects) await cli(['watch'], dir);
  });
  const figure = `all complete in ${Math.round(tookMs / 1000)} s, worker peak ${mb(memoryMb(workerPid, 'VmHWM'))}`;
  yield ['50 loops of 5 tasks at once', figure, '500 MB'];
}

export async function* flood() {
  const line = JSON.stringify({
    type: 'assistant',
    message: { content: [{ type: 'text', text: 'word '.repeat(200) }] },
  });
  for (const size of [5, 50, 500]) {
    const { workerPid, address } = await fresh();
    const project = await makeProject({ tasks: 1, work: `yes '${line}' | head -c ${size}000000` });
    const { workflowId } = JSON.parse((await project.start('--agent-output', 'claude', '--json')).stdout);
    const show = `"$RALPH_TEMPORAL_BIN" workflow show --address ${address} --workflow-id ${workflowId} --output json`;
    const { events } = JSON.parse((await run('sh', ['-c', show])).stdout);
    const largestKb = Math.max(...events.map((event) => JSON.stringify(event).length)) / 1000;
    const figure = `worker peak ${mb(memoryMb(workerPid, 'VmHWM'))}, largest event ${largestKb.toFixed(1)} KB`;
    yield [`${size} MB of agent output`, figure, 'flat, 64 KB'];
  }
}
