import { execa } from 'execa';
import { RalphError } from '../../loop/errors.js';

export interface GitOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
}

/** Variables that would point git at another repository, as they do inside a hook. */
const REDIRECTS = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/**
 * Git plumbing in one work tree. It goes through execa because simple-git waits 50 ms after every silent command,
 * and most of an iteration's commands are silent.
 */
export class Git {
  readonly env: NodeJS.ProcessEnv;

  constructor(
    readonly root: string,
    env: NodeJS.ProcessEnv,
  ) {
    this.env = { ...env, ...REDIRECTS, GIT_TERMINAL_PROMPT: '0' };
  }

  async attempt(args: string[], options: GitOptions = {}): Promise<{ ok: boolean; stdout: string; stderr: string }> {
    const { failed, stdout, stderr, shortMessage } = await execa('git', ['--literal-pathspecs', ...args], {
      cwd: this.root,
      env: { ...this.env, GIT_OPTIONAL_LOCKS: '0', ...options.env },
      extendEnv: false,
      input: options.input ?? '',
      reject: false,
    });
    return { ok: !failed, stdout, stderr: stderr || (shortMessage ?? '') };
  }

  async run(args: string[], options?: GitOptions): Promise<string> {
    const { ok, stdout, stderr } = await this.attempt(args, options);
    if (!ok) throw new RalphError(`git ${args[0]} failed in ${this.root}: ${stderr}`);
    return stdout;
  }

  async bytes(args: string[]): Promise<Uint8Array> {
    const options = { cwd: this.root, env: this.env, extendEnv: false, stripFinalNewline: false };
    return (await execa('git', args, { ...options, encoding: 'buffer' })).stdout;
  }

  /** The output of a command that was given `-z`. */
  async list(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split('\0').filter(Boolean);
  }

  /** Runs a command on any number of paths, and does nothing for none. */
  async onPaths(args: string[], paths: string[], env?: NodeJS.ProcessEnv): Promise<void> {
    if (paths.length === 0) return;
    await this.run([...args, '--pathspec-from-file=-', '--pathspec-file-nul'], { input: paths.join('\0'), env });
  }

  /** The commit that `name` stands for, or null. */
  async resolve(name: string): Promise<string | null> {
    return (await this.attempt(['rev-parse', '--quiet', '--verify', `${name}^{commit}`])).stdout || null;
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await this.attempt(['merge-base', '--is-ancestor', older, newer])).ok;
  }

  async hasStaged(): Promise<boolean> {
    return !(await this.attempt(['diff', '--cached', '--quiet'])).ok;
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

  async changedBetween(from: string | null, to: string): Promise<string[]> {
    return this.list(['diff-tree', '-r', '-z', '--name-only', '--no-renames', await this.treeish(from), to]);
  }
}
