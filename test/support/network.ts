// Hosts that are as far apart as machines: each has a network namespace, a link that can be cut, and no sight of the others' files.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { execa, execaSync } from 'execa';
import { addressOf, background } from './cluster.js';
import type { Machine } from './machine.js';
import { Host, type HostOptions, type Pool, type PoolProject } from './pool.js';
import { atEnd, scratch } from './scratch.js';

const HUB = '192.0.2.1';
const UNSHARE = ['unshare', '--user', '--map-root-user', '--net'];
const TO_SOCKET = `const net = require('net');
net.createServer((near) => require('stream').pipeline(near, net.connect(process.argv[1]), near, () => {}))
  .listen(7233, '${HUB}', () => console.log('ready'));`;

const PROBE = 'ip link add near type veth peer name far && unshare --mount mount -t tmpfs none /mnt';
export const canMakeNetworks = (): boolean =>
  !execaSync('env', [...UNSHARE, 'sh', '-c', `PATH=$PATH:/usr/sbin; ${PROBE}`], { reject: false }).failed;

const enter = (pid?: number): string[] => ['nsenter', '--preserve-credentials', '--user', '--net', `--target=${pid}`];

export class Network {
  private hub: string[] = [];
  private readonly hosts: Host[] = [];

  private constructor(
    private readonly pool: Pool,
    private readonly project: PoolProject,
  ) {}

  /** The hub has the project's remote, served by git's own daemon, and a way to the home's Temporal server. */
  static async open(pool: Pool, project: PoolProject, labels: string[], options: HostOptions = {}) {
    const network = new Network(pool, project);
    await network.openHub();
    for (const label of labels) await network.attach(label, options);
    for (const host of network.hosts) host.prefix.push(...network.blinkers(host));
    return { network, hosts: await Promise.all(network.hosts.map((host) => host.start())) };
  }

  cut(host: Host): Promise<unknown> {
    return this.shell(this.hub, `ip link set to-${this.hosts.indexOf(host)} down`);
  }

  mend(host: Host): Promise<unknown> {
    return this.shell(this.hub, `ip link set to-${this.hosts.indexOf(host)} up`);
  }

  private get home(): Machine {
    return this.pool.home;
  }

  private run([program = '', ...args]: string[]) {
    return execa(program, args, { env: { PATH: this.home.env.PATH }, extendEnv: false, reject: false });
  }

  private async shell(place: string[], line: string): Promise<void> {
    const { failed, stderr } = await this.run([...place, 'sh', '-ec', line]);
    if (failed) throw new Error(`${line}: ${stderr}`);
  }

  /** Starts a process that prints a line once it is ready, and gives its pid. */
  private async keep(argv: string[], stream: 'stdout' | 'stderr' = 'stdout'): Promise<number | undefined> {
    const kept = background(this.run(argv));
    await once(kept[stream], 'data');
    return kept.pid;
  }

  private namespace(prefix: string[]): Promise<number | undefined> {
    return this.keep([...prefix, 'sh', '-c', 'echo ready; exec sleep 86400']);
  }

  private async openHub(): Promise<void> {
    const { remote } = this.project;
    this.hub = enter(await this.namespace(UNSHARE));
    await this.shell(this.hub, `ip link set lo up; ip addr add ${HUB}/32 dev lo`);
    const [socket, port] = [join(scratch(), 's'), Number((await addressOf(this.home)).split(':')[1])];
    const server = createServer((near) => pipeline(near, connect(port, '127.0.0.1'), near, () => {})).listen(socket);
    atEnd(() => void server.close());
    await this.keep([...this.hub, 'node', '-e', TO_SOCKET, socket]);
    const daemon = join(execaSync('git', ['--exec-path']).stdout, 'git-daemon');
    const served = [`--base-path=${dirname(remote)}`, '--export-all', '--enable=receive-pack', `--listen=${HUB}`];
    await this.keep([...this.hub, daemon, '--verbose', ...served], 'stderr');
    // The home is outside every namespace, and reaches the same repository by its path.
    this.project.git('remote', 'set-url', 'origin', `git://${HUB}/remote.git`);
    this.project.git('config', `url.${remote}.insteadOf`, `git://${HUB}/remote.git`);
  }

  private async attach(label: string, options: HostOptions): Promise<void> {
    const number = this.hosts.length;
    const host = new Host(this.pool.name, label, {
      ...options,
      env: { TEMPORAL_ADDRESS: `${HUB}:7233`, ...options.env },
    });
    const pid = await this.namespace([...this.hub, 'unshare', '--net']);
    const [link, net] = [`to-${number}`, `10.9.${number}`];
    await this.shell(
      this.hub,
      `ip link add ${link} type veth peer name far netns ${pid}; ip addr add ${net}.1/30 dev ${link}; ip link set ${link} up`,
    );
    host.prefix = enter(pid);
    await this.shell(
      host.prefix,
      `ip link set lo up; ip addr add ${net}.2/30 dev far; ip link set far up; ip route add default via ${net}.1`,
    );
    this.hosts.push(host);
  }

  private blinkers(host: Host): string[] {
    const others = this.hosts.filter((each) => each !== host).map(({ machine }) => machine.root);
    const hidden = [...others, this.home.root, this.home.home, this.project.dir, dirname(this.project.remote)];
    const mounts = hidden.map((dir) => `[ ! -e '${dir}' ] || mount -t tmpfs none '${dir}'`);
    return ['unshare', '--mount', 'sh', '-ec', `${mounts.join('\n')}\nexec "$@"`, 'sh'];
  }
}
