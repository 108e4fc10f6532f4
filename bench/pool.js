// Pools: every host is a worker with one slot and a home of its own, on this machine. Tasks and checks only sleep.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, makeProject, memoryMb, newFolder, run, runtime, timeMs, until } from './rig.js';

const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
const KEY = 'the-secret-of-the-benchmark';
let pools = 0;

async function startHost(pool, address, slots) {
  const variables = { RALPH_HOME: newFolder(), RALPH_POOL_KEY: KEY, TEMPORAL_ADDRESS: address, RALPH_AGENT_CMD: '' };
  const args = [CLI, 'worker', '--pool', pool, '--slots', String(slots)];
  const worker = run(process.execPath, args, undefined, { variables, reject: false });
  let said = '';
  worker.stderr.on('data', (chunk) => (said += chunk));
  await until(() => /Serving|error/.test(said));
  if (!said.includes('Serving')) throw new Error(said);
  return { worker, home: variables.RALPH_HOME };
}

/** Builds a plan on so many hosts. `disturb` runs beside the build. */
async function build(hostCount, options, { slots = 1, disturb = async () => {} } = {}) {
  const [{ address }, pool, project] = [await runtime(), `bench-${++pools}`, await makeProject(options)];
  const remote = join(newFolder(), 'remote.git');
  await run('sh', ['-c', `git clone -q --bare . ${remote} && git remote add origin ${remote}`], project.dir);
  await run('sh', ['-c', `echo RALPH_POOL_KEY=${KEY} >.env; echo .env >.git/info/exclude`], project.dir);
  const hosts = await Promise.all(Array.from({ length: hostCount }, () => startHost(pool, address, slots)));
  try {
    const start = () => project.start('--pool', pool, '--parallel', String(hostCount * slots));
    const [tookMs] = await Promise.all([timeMs(start), disturb(project, hosts)]);
    const peakMb = Math.max(...hosts.map(({ worker }) => memoryMb(worker.pid, 'VmHWM')));
    if (project.callTimes().length < options.tasks) throw new Error('Not every task was built.');
    return { tookMs, peakMb, project };
  } finally {
    for (const { worker } of hosts) worker.kill('SIGKILL');
  }
}

/** `pool=TASKS,TASK_SECONDS,CHECK_SECONDS` measures another plan. */
export async function* pool(shape = '32,30,1') {
  const [tasks, taskSeconds, checkSeconds] = shape.split(',').map(Number);
  const options = { tasks, work: `sleep ${taskSeconds}`, check: `sleep ${checkSeconds}` };
  await runtime();
  // The one host mostly sleeps, and takes longer than the other two together.
  const inTurn = async () => [await build(4, options), await build(8, options)];
  const [one, [four, eight]] = await Promise.all([build(1, options), inTurn()]);
  const sooner = ({ tookMs }) =>
    `${(one.tookMs / tookMs).toFixed(2)} times sooner (${seconds(tookMs)} against ${seconds(one.tookMs)})`;
  yield [`${tasks} tasks of ${taskSeconds} s with a ${checkSeconds} s check, on 4 hosts`, sooner(four), '3.5 times'];
  yield ['The same on 8 hosts', sooner(eight), '6.5 times'];
  yield ["A host's worker at its peak", `${Math.round(Math.max(one.peakMb, four.peakMb, eight.peakMb))} MB`, '400 MB'];
}

const landingTimes = async ({ dir }) =>
  (await run('git', ['log', '--reverse', '--format=%ct'], dir)).stdout.split('\n').slice(1).map(Number);

/** Each check names its host's home, and so tells which worker to freeze. That one never wakes. */
export async function* frozen() {
  const notes = join(newFolder(), 'checks');
  const options = { tasks: 24, work: 'sleep 5', check: `echo "$RALPH_HOME" >>${notes}; sleep 2` };
  const checkedOn = () => (existsSync(notes) ? readFileSync(notes, 'utf8').trim().split('\n') : []);
  async function disturb(project, hosts) {
    await until(() => project.callTimes().length >= 10);
    const seen = checkedOn().length;
    await until(() => checkedOn().length > seen);
    hosts.find(({ home }) => home === checkedOn()[seen]).worker.kill('SIGSTOP');
  }
  const longestGap = async ({ project }) => {
    const times = await landingTimes(project);
    return Math.max(...times.slice(1).map((time, index) => time - times[index]));
  };
  const [calm, disturbed] = [await build(4, options), await build(4, options, { disturb })];
  yield [
    'The longest pause between two landings, with one of 4 hosts frozen during a check',
    `${await longestGap(disturbed)} s (${await longestGap(calm)} s with none frozen)`,
    '30 s',
  ];
}

/** With instant tasks and checks, what is left is the home's own work for each task. */
export async function* saturation() {
  const { project } = await build(4, { tasks: 64 }, { slots: 4 });
  const times = await landingTimes(project);
  const perMinute = (60 * (times.length - 1)) / (times.at(-1) - times[0]);
  yield ['Tasks that land each minute, with instant tasks and checks on 16 slots', perMinute.toFixed(0), 'none'];
}
