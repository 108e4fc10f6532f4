// Two network namespaces of the test's own, joined by a link that it can cut.
import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import { execa, execaSync } from 'execa';
import { background, stderrOf } from '../support/cluster.js';
import { CLI, Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { until } from '../support/scratch.js';

const [laptop, phone] = [new Machine(), new Machine({ TEMPORAL_ADDRESS: '192.0.2.1:7233' })];
const UNSHARE = ['unshare', '--user', '--map-root-user', '--net'];
const LINK = 'ip link add near type veth peer name far';
/** Stands for an SSH tunnel: the runtime itself listens only on loopback. */
const TUNNEL = `const net = require('net');
net.createServer((near) => require('stream').pipeline(near, net.connect(process.argv[1], '127.0.0.1'), near, () => {}))
  .listen(7233, '192.0.2.1', () => console.log('ready'));`;

const optionsOf = ({ env, root }: Machine) => ({ env, cwd: root, extendEnv: false, reject: false });
const enter = (pid?: number): string[] => ['nsenter', '--preserve-credentials', '--user', '--net', `--target=${pid}`];
const run = (machine: Machine, [program = '', ...args]: string[], more = {}) =>
  background(execa(program, args, { ...optionsOf(machine), ...more }));

/** Starts a process that keeps a namespace alive, and gives its pid. */
async function hold(machine: Machine, prefix: string[]): Promise<number | undefined> {
  const holder = run(machine, [...prefix, 'sh', '-c', 'echo ready; exec sleep 3600']);
  await once(holder.stdout, 'data');
  return holder.pid;
}

const possible = !execaSync('env', [...UNSHARE, 'sh', '-c', `command -v nsenter && ${LINK}`], optionsOf(laptop)).failed;
const reason = possible ? '' : ' (skipped: this machine cannot make network namespaces with a veth link)';

(possible ? test : test.skip)(
  `across a network, list finds the loop, watch outlasts a cut link, and stop ends it${reason}`,
  async () => {
    const near = enter(await hold(laptop, UNSHARE));
    const farPid = await hold(phone, [...near, 'unshare', '--net']);
    const far = enter(farPid);
    const shell = (place: string[], line: string) => run(laptop, [...place, 'sh', '-ec', line], { reject: true });
    await shell(
      near,
      `ip link set lo up; ${LINK} netns ${farPid}; ip addr add 192.0.2.1/24 dev near; ip link set near up`,
    );
    await shell(far, 'ip addr add 192.0.2.2/24 dev far; ip link set far up');

    const project = new Project(laptop, { tasks: ['one', 'two', 'three'], agent: 'hold $TASK; work; tick' });
    const here = { cwd: project.dir, env: { ...laptop.env, ...project.env }, reject: true };
    const name = (await run(laptop, [...near, 'node', CLI, 'start', 'build', '--detach'], here)).stdout;
    await once(
      run(laptop, [...near, 'node', '-e', TUNNEL, (await laptop.runtime()).address.split(':')[1]]).stdout,
      'data',
    );
    const remote = (...args: string[]) => run(phone, [...far, 'node', CLI, ...args]);

    await until(async () => (await remote('list')).stdout.includes(name));
    const watch = remote('watch', name, '--json');
    const said = stderrOf(watch);
    await until(() => said().includes('one'));

    await shell(near, 'ip link set near down');
    expect(await remote('list')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('192.0.2.1:7233') });
    await until(() => said().includes('does not answer'));
    project.release('one');
    await project.held('two');
    await shell(near, 'ip link set near up');
    await until(() => said().includes('two'));

    expect((await remote('stop', name)).exitCode).toBe(0);
    project.release('two');
    const { exitCode, stdout } = await watch;
    expect({ exitCode, ...JSON.parse(stdout) }).toMatchObject({ exitCode: 6, outcome: 'stopped', tasks: { done: 2 } });
  },
);
