import { resolve } from 'node:path';
import { RalphError } from '../../loop/errors.js';
import { decodeName, encodeName } from '../file-names.js';
import { processHost } from '../process/host.js';
import { startProgram } from '../process/program.js';
import { signalAll } from '../process/table.js';
import { IS_WINDOWS } from '../system.js';

interface GitOptions {
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
}

/** Says why a command that has run for so long must be ended, or null while it may go on. */
export type Deadline = (elapsedMs: number) => string | null;

/** Variables that would point git at another repository, as they do inside a hook. */
const REDIRECTS = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
/** Git does not sync loose objects or refs unless it is told to. Before 2.36 it ignores this. */
const SYNCED = ['-c', 'core.fsync=committed'];
/** Git for Windows stops at 260 characters without this, and a lane's worktree starts deep. */
const LONG_PATHS = IS_WINDOWS ? ['-c', 'core.longpaths=true'] : [];
const LOOK_MS = 1000;

interface GitEnd {
  ok: boolean;
  out: Buffer;
  stderr: string;
}

/** Git plumbing in one work tree. simple-git waits 50 ms after every silent command, and most of these are silent. */
export class Git {
  readonly env: NodeJS.ProcessEnv;

  constructor(
    readonly root: string,
    env: NodeJS.ProcessEnv,
    private readonly deadline?: Deadline,
  ) {
    this.env = { ...env, ...REDIRECTS, GIT_REFLOG_ACTION: undefined, GIT_TERMINAL_PROMPT: '0' };
  }

  private async spawn(args: string[], { input = '', env }: GitOptions = {}): Promise<GitEnd> {
    const program = {
      argv: ['git', '--literal-pathspecs', ...SYNCED, ...LONG_PATHS, ...args],
      cwd: resolve(this.root),
      env: { ...this.env, GIT_OPTIONAL_LOCKS: '0', ...env },
      input: typeof input === 'string' ? encodeName(input) : input,
    };
    // In a group of its own, a filter or a signer that hangs can be ended with it.
    const { group, end } = this.deadline ? processHost.startShort(program) : startProgram(program, false);
    let [elapsedMs, cut] = [0, null as string | null];
    const timer = setInterval(() => {
      cut ??= this.deadline?.((elapsedMs += LOOK_MS)) ?? null;
      if (cut && group) signalAll([-group], 'SIGKILL');
    }, LOOK_MS);
    const { exitCode, stdout, stderr } = await end.finally(() => {
      clearInterval(timer);
      if (cut) throw new RalphError(`git ${args[0]} was ended in ${this.root}: ${cut}. A filter may hang.`);
    });
    const ok = exitCode === 0;
    return { ok, out: stdout, stderr: stderr.trim() || (ok ? '' : `exit ${exitCode ?? 'by a signal'}`) };
  }

  async attempt(args: string[], options?: GitOptions): Promise<{ ok: boolean; stdout: string; stderr: string }> {
    const { ok, out, stderr } = await this.spawn(args, options);
    return { ok, stdout: out.toString().replace(/\r?\n$/, ''), stderr };
  }

  async bytes(args: string[], options?: GitOptions): Promise<Buffer> {
    const { ok, out, stderr } = await this.spawn(args, options);
    if (!ok) throw new RalphError(`git ${args[0]} failed in ${this.root}: ${stderr}`);
    return out;
  }

  async run(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\r?\n$/, '');
  }

  /** The output of a command that was given `-z`. */
  async list(args: string[], options?: GitOptions): Promise<string[]> {
    const records = (await this.bytes(args, options)).toString('latin1').split('\0').filter(Boolean);
    return records.map((record) => (/[\x80-\xff]/.test(record) ? decodeName(Buffer.from(record, 'latin1')) : record));
  }

  /** The commit that `name` stands for, or null. */
  async resolve(name: string): Promise<string | null> {
    return (await this.attempt(['rev-parse', '--quiet', '--verify', `${name}^{commit}`])).stdout || null;
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await this.attempt(['merge-base', '--is-ancestor', older, newer])).ok;
  }

  conflicts(): Promise<string[]> {
    return this.list(['diff', '-z', '--name-only', '--diff-filter=U']);
  }

  async hasSameTree(one: string, other: string): Promise<boolean> {
    return (await this.attempt(['diff', '--quiet', one, other, '--'])).ok;
  }

  /** A commit, or the empty tree for a branch that has none yet. */
  async treeish(commit: string | null): Promise<string> {
    return commit ?? this.run(['mktree']);
  }

  /** Moves `ref` only if it still stands at `from`. Null is a ref that does not exist. */
  async moveRef(ref: string, from: string | null, to: string | null, why: string): Promise<boolean> {
    const move = to ? [ref, to, from ?? ''] : ['-d', ref, from ?? ''];
    return from === to || (await this.attempt(['update-ref', '-m', `ralph-client: ${why}`, ...move])).ok;
  }
}
