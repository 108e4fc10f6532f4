// A project on a test machine, with a scripted agent: a shell script that may use the functions in agent.sh.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaSync, type Options } from 'execa';
import type { Invocation } from '../../src/client/invocation.js';
import { listNames, readText } from '../../src/host/files.js';
import type { LoopStatus } from '../../src/loop/status.js';
import type { Machine } from './machine.js';
import { scratch, until, write, type Files } from './scratch.js';

const AGENT_LIBRARY = fileURLToPath(new URL('agent.sh', import.meta.url));

export const planOf = (...titles: string[]): string =>
  `# Plan\n\n${titles.map((title) => `- [ ] ${title}\n`).join('')}`;

/** Fails while a file called `broken` exists. */
export const CHECK = 'if [ -e broken ]; then echo "FAIL: expected 4, got 5"; exit 1; fi\n';

export interface ProjectOptions {
  /** Titles for PLAN.md. With them come check.sh and a ralph.toml that names it. */
  tasks?: string[];
  files?: Files;
  /** The agent's script. With null no agent is set. */
  agent?: string | null;
  git?: boolean;
  /** Its folder's name. */
  name?: string;
  env?: Record<string, string>;
}

async function parseStart(args: string[]): Promise<Invocation> {
  const { buildProgram } = await import('../../src/client/program.js');
  let parsed: Invocation | undefined;
  const program = buildProgram(async (_, invocation) => void (parsed = invocation));
  await program.parseAsync(['start', ...args], { from: 'user' });
  return parsed!;
}

export class Project {
  /** Holds the agent's script and what it records. */
  readonly control = scratch();
  readonly dir: string;
  readonly env: Record<string, string>;

  constructor(
    readonly machine: Machine,
    { tasks, files = {}, agent = 'work; tick', git = true, name = 'project', env = {} }: ProjectOptions = {},
  ) {
    this.dir = join(scratch(), name);
    mkdirSync(this.dir);
    if (tasks)
      this.write({ 'PLAN.md': planOf(...tasks), 'check.sh': CHECK, 'ralph.toml': 'validate = "sh check.sh"\n' });
    this.write(files);
    this.script(agent ?? '');
    this.env = {
      CONTROL: this.control,
      ...(agent !== null && { RALPH_AGENT_CMD: `sh ${this.control}/agent.sh` }),
      ...env,
    };
    if (!git) return;
    this.git('init');
    this.git('add', '--all');
    this.git('commit', '--allow-empty', '--message', 'Start');
  }

  script(agent: string): void {
    write(this.control, { 'agent.sh': `${readFileSync(AGENT_LIBRARY, 'utf8')}\n${agent}\n` });
  }

  cli(args: string[], options: Options = {}) {
    return this.machine.cli(args, { cwd: this.dir, ...options, env: { ...this.env, ...options.env } });
  }

  json(...args: string[]) {
    return this.machine.json(args, { cwd: this.dir, env: this.env });
  }

  /** Runs `start` to its end, and gives its JSON with the exit code and stderr. */
  async start(...args: string[]): Promise<LoopStatus & { exitCode?: number; stderr: string }> {
    const { exitCode, stdout, stderr } = await this.cli(['start', ...args, '--json']);
    return { ...JSON.parse(stdout || '{}'), exitCode, stderr };
  }

  /** The same through the library, which spares a process. For a test that looks neither at the terminal nor at a refusal. */
  async run(...args: string[]): Promise<LoopStatus & { exitCode: number }> {
    const { EXIT_CODES, startLoop } = await import('../../src/client/index.js');
    const { args: words, flags, options } = await parseStart(args);
    process.env.RALPH_HOME = this.machine.home;
    const loop = await startLoop({
      dir: this.dir,
      env: { ...this.machine.env, ...this.env },
      phase: words[0],
      scope: words[1],
      settings: flags,
      resume: options.resume === true,
    });
    const status = await loop.result().finally(() => loop.close());
    return { ...status, exitCode: EXIT_CODES[status.outcome!] };
  }

  /** Waits until the loop's status is as wanted. It asks through the library, which costs far less than a command. */
  async status(wanted: (status: LoopStatus) => unknown = () => true): Promise<LoopStatus> {
    const { openLoop, RalphError } = await import('../../src/client/index.js');
    const env = { ...this.machine.env, ...this.env };
    return until(async () => {
      process.env.RALPH_HOME = this.machine.home;
      const loop = await openLoop({ dir: this.dir, env });
      try {
        const { status, live } = await loop.snapshot();
        return wanted({ ...status, live }) ? { ...status, live } : null;
      } catch (error) {
        // The loop has not begun yet.
        if (error instanceof RalphError) return null;
        throw error;
      } finally {
        await loop.close();
      }
    });
  }

  git(...args: string[]): string {
    return execaSync('git', args, { cwd: this.dir, env: this.machine.env, extendEnv: false }).stdout;
  }

  /** The subjects of the commits after the first, oldest first. */
  commits(ref = 'HEAD'): string[] {
    return this.git('log', '--reverse', '--format=%s', ref).split('\n').slice(1);
  }

  refs(): string[] {
    return this.git('for-each-ref', '--format=%(refname)', 'refs/ralph').split('\n').filter(Boolean);
  }

  write(files: Files): void {
    write(this.dir, files);
  }

  read(path: string): string | null {
    return readText(join(this.dir, path));
  }

  /** The agent's calls so far, in order. */
  calls() {
    const numbers = listNames(join(this.control, 'calls')).map(Number);
    return numbers
      .sort((a, b) => a - b)
      .map((number) => {
        const read = (name: string): string => readText(join(this.control, 'calls', String(number), name)) ?? '';
        const [pid, phase, role, task] = read('about').split('\n');
        return { pid: Number(pid), phase, role, task, prompt: read('prompt') };
      });
  }

  /** Waits until the agent is in `hold NAME`, and gives its pid. */
  held(name: string): Promise<number> {
    return until(() => Number(readText(join(this.control, `held-${name}`))));
  }

  release(name: string): void {
    write(this.control, { [`released-${name}`]: '' });
  }

  /** The rows of this checkout's ledger. */
  ledger(workflowId: string) {
    const path = join(this.machine.home, 'checkouts', workflowId, 'ledger.jsonl');
    const lines = existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n') : [];
    return lines.map((line) => JSON.parse(line));
  }
}
