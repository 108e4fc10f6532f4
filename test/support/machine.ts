// A user's machine: its own HOME, RALPH_HOME and runtime, and a PATH on which no agent can be found.
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa, type Options } from 'execa';
import { AGENTS } from '../../src/agents/registry.js';
import { signalAll } from '../../src/host/process/table.js';
import { processesOf } from './processes.js';
import { atEnd, scratch, write } from './scratch.js';

export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** A command ends too soon to gain from V8's background work or early collections, which take CPU from other tests. */
const SHORT_LIVED = ['--no-opt', '--no-sparkplug', '--single-threaded', '--min-semi-space-size=32'];

const KEPT_OUT = [
  'node',
  'gh',
  'temporal',
  'xdg-open',
  'open',
  'systemctl',
  'systemd-inhibit',
  'launchctl',
  ...AGENTS.flatMap(({ programs }) => programs),
];

/** A folder for the test files that one of Jest's workers runs, which never run at the same time. */
const sharedPath = (name: string): string =>
  join(process.env.SHARED_BY_TESTS!, `${name}-${process.env.JEST_WORKER_ID}`);

function linkTools(): string {
  const bin = process.env.SHARED_BY_TESTS ? sharedPath('tools') : join(scratch(), 'tools');
  if (existsSync(bin)) return bin;
  mkdirSync(bin);
  const linked = new Set(KEPT_OUT);
  for (const dir of ['/usr/bin', '/bin', '/usr/sbin'].filter((each) => existsSync(each))) {
    for (const name of readdirSync(dir).filter((each) => !linked.has(each))) {
      linked.add(name);
      symlinkSync(join(dir, name), join(bin, name));
    }
  }
  symlinkSync(process.execPath, join(bin, 'node'));
  return bin;
}

let tools: string | undefined;

export class Machine {
  readonly root = scratch({
    'user/.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
  });
  readonly home: string;
  /** First on PATH, for stand-ins. */
  readonly bin = join(this.root, 'bin');
  readonly env: Record<string, string>;

  /** One whose home and runtime serve later test files too. It suits tests that look only at their own projects. */
  static shared(env: Record<string, string> = {}): Machine {
    return new Machine(env, sharedPath('home'));
  }

  constructor(env: Record<string, string> = {}, sharedHome?: string) {
    this.home = sharedHome ?? join(this.root, 'ralph-home');
    mkdirSync(this.bin);
    this.env = {
      PATH: `${this.bin}:${(tools ??= linkTools())}`,
      HOME: join(this.root, 'user'),
      LANG: 'C.UTF-8',
      GIT_CONFIG_NOSYSTEM: '1',
      RALPH_HOME: this.home,
      RALPH_TEMPORAL_BIN: process.env.RALPH_TEMPORAL_BIN!,
      ...(process.env.RALPH_MAC_TOOLS && { RALPH_MAC_TOOLS: process.env.RALPH_MAC_TOOLS }),
      ...env,
    };
    atEnd(() => {
      const isIdle = sharedHome && this.processes(/RALPH_CALL=/).length === 0;
      if (!isIdle) signalAll(this.processes(), 'SIGKILL');
    });
  }

  /** Runs the built command. It never rejects: look at `exitCode`. `prefix` is a command that runs it. */
  cli(args: string[], { env, ...options }: Options = {}, prefix: string[] = []) {
    const all = {
      cwd: this.root,
      stdin: 'input' in options ? 'pipe' : 'ignore',
      ...options,
      env: { ...this.env, ...env },
    };
    const [program = '', ...argv] = [...prefix, process.execPath, ...SHORT_LIVED, CLI, ...args];
    return execa(program, argv, { ...(all as object), extendEnv: false, reject: false });
  }

  async json(args: string[], options?: Options) {
    const { stdout, stderr } = await this.cli([...args, '--json'], options);
    if (!stdout) throw new Error(`${args.join(' ')} printed no JSON:\n${stderr}`);
    return JSON.parse(stdout);
  }

  runtime() {
    return this.json(['runtime', 'status']);
  }

  /** Runs Temporal's own CLI against this machine's runtime. */
  async temporal(...args: string[]) {
    const { address } = await this.runtime();
    return execa(this.env.RALPH_TEMPORAL_BIN, [...args, '--address', address], { env: this.env, extendEnv: false });
  }

  /** Puts a shell script on PATH. */
  async standIn(name: string, script: string): Promise<void> {
    write(this.bin, { [name]: `#!/bin/sh\n${script}\n` });
    await execa('chmod', ['+x', join(this.bin, name)]);
  }

  /** The live processes that this machine's commands started, and whose environment matches `also`. */
  processes(also = /./): number[] {
    return processesOf(this.home, also);
  }
}
