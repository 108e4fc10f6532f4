// A pool: a home with a project and its remote, and hosts that each have a home, a PATH and variables of their own.
import { join } from 'node:path';
import { execaSync } from 'execa';
import { readText } from '../../src/host/files.js';
import { signalAll } from '../../src/host/process/table.js';
import { addressOf, background, stderrOf } from './cluster.js';
import { Machine } from './machine.js';
import { Project, type ProjectOptions } from './project.js';
import { scratch, until, write } from './scratch.js';

export const POOL_KEY = 'a-secret-that-is-long-enough';

export interface HostOptions {
  slots?: number;
  env?: Record<string, string>;
}

export class Host {
  readonly machine: Machine;
  readonly name: string;
  worker!: ReturnType<Machine['cli']>;
  said = () => '';
  /** What runs the worker, such as a command that enters a namespace. */
  prefix: string[] = [];

  constructor(
    readonly pool: string,
    label: string,
    private readonly options: HostOptions,
  ) {
    this.name = `${label}-000000`;
    this.machine = new Machine({ RALPH_POOL_KEY: POOL_KEY, HOST: label, ...options.env });
    write(this.machine.home, { host: `${this.name}\n` });
  }

  launch(): void {
    const args = ['worker', '--pool', this.pool, '--slots', String(this.options.slots ?? 1)];
    this.worker = background(this.machine.cli(args, {}, this.prefix));
    this.said = stderrOf(this.worker);
  }

  async start(): Promise<this> {
    this.launch();
    await until(() => /^(Serving|error:)/m.test(this.said()));
    if (/^error:/m.test(this.said())) throw new Error(this.said());
    return this;
  }

  /** Signals the worker and all that it has started, as if it happened to the whole machine. */
  signal(name: NodeJS.Signals): void {
    signalAll(this.machine.processes(), name);
  }

  async killWorker(): Promise<void> {
    this.worker.kill('SIGKILL');
    await this.worker;
  }

  async drain(): Promise<number | undefined> {
    // execa would follow its own SIGTERM with SIGKILL.
    process.kill(this.worker.pid!, 'SIGTERM');
    return (await this.worker).exitCode;
  }
}

let pools = 0;

export class Pool {
  readonly name = `pool-${process.pid}-${Date.now().toString(36)}-${++pools}`;
  private address: Promise<string> | undefined;

  constructor(readonly home: Machine) {}

  /** A host whose worker has not started yet. */
  async add(label: string, options: HostOptions = {}): Promise<Host> {
    const env = { TEMPORAL_ADDRESS: await (this.address ??= addressOf(this.home)), ...options.env };
    return new Host(this.name, label, { ...options, env });
  }

  async host(label: string, options: HostOptions = {}): Promise<Host> {
    return (await this.add(label, options)).start();
  }

  /** Its agent finds `$CONTROL` through its command line, and has its host's label in `$HOST`. */
  project(options: ProjectOptions): PoolProject {
    return new PoolProject(this.home, this.name, options);
  }
}

export class PoolProject extends Project {
  readonly remote = join(scratch(), 'remote.git');

  constructor(machine: Machine, pool: string, options: ProjectOptions) {
    super(machine, { ...options, env: { RALPH_POOL: pool, RALPH_POOL_KEY: POOL_KEY, ...options.env } });
    if (this.env.RALPH_AGENT_CMD) this.env.RALPH_AGENT_CMD = `CONTROL=${this.control} ${this.env.RALPH_AGENT_CMD}`;
    this.git('clone', '--quiet', '--bare', '.', this.remote);
    this.git('remote', 'add', 'origin', this.remote);
  }

  remoteRefs(): string[] {
    const args = ['for-each-ref', '--format=%(refname)', 'refs/ralph'];
    return execaSync('git', args, { cwd: this.remote }).stdout.split('\n').filter(Boolean);
  }

  /** The label of the host that made each call, in order. */
  callHosts(): string[] {
    return this.calls().map(
      (_, index) => readText(join(this.control, 'calls', String(index + 1), 'host'))?.trim() ?? '',
    );
  }
}
