// Runs the project's own commands (checks, setup, git hooks) the way agents run: supervised, and once.
import { join } from 'node:path';
import type { Repository } from '../../host/git/repository.js';
import { confine } from '../../host/process/sandbox.js';
import { supervise, type Command } from '../../host/process/supervise.js';
import { formatDuration } from '../../loop/format.js';
import type { Run } from '../run.js';
import { excerptOf } from './excerpt.js';

export interface Place {
  dir: string;
  repo: Repository | null;
}

export interface CommandResult {
  passed: boolean;
  /** The run was told to stop now, so the result says nothing about the work. */
  halted: boolean;
  /** How it failed, in a few words, and the part of its output that shows why. */
  how: string;
  excerpt: string;
  durationMs: number;
}

/** A command that is killed this often in a row is killed for a reason of its own, such as its use of memory. */
const MOST_STARTS = 5;

/** The command under `--sandbox`, if that is on. What the runner itself will run or obey later stays read-only. */
export function sandboxed(run: Run, { dir, repo }: Place, command: Command, alsoWritable: string[] = []): Command {
  if (!run.settings().sandbox) return command;
  const git = repo ? ['config', 'hooks', 'ralph.lock'].map((name) => join(repo.commonDir, name)) : [];
  const pointers =
    repo && repo.gitDir !== repo.commonDir ? [join(repo.root, '.git'), join(repo.gitDir, 'commondir')] : [];
  return confine(command, {
    writable: [...(repo ? [repo.root, repo.commonDir] : [dir]), ...alsoWritable],
    frozen: [...git, ...pointers, ...['ralph.toml', 'ralph-local.toml', '.env'].map((name) => join(dir, name))],
  });
}

/** Runs a command to its end. One that died unseen starts again, unless `isDone` finds that it did its work. */
export async function runCommand(
  run: Run,
  logDir: string,
  command: Omit<Command, 'timeoutMs'> | Command,
  { isDone = () => Promise.resolve(false), stoppable = true, timeoutMs = run.settings()['check-timeout'] } = {},
): Promise<CommandResult> {
  for (let start = 1; ; start++) {
    const dir = start === 1 ? logDir : `${logDir}.${start}`;
    const end = await supervise(dir, { ...command, timeoutMs }, () => (stoppable && run.halted ? 'stop' : null));
    const lost = end.cut === 'lost';
    const passed = lost ? await isDone() : end.exitCode === 0 && end.cut === null;
    if (lost && !passed && start < MOST_STARTS) continue;
    const how =
      end.cut === 'timeout' ? `no end after ${formatDuration(timeoutMs)}` : `exit ${end.exitCode ?? 'unknown'}`;
    const excerpt = passed ? '' : await excerptOf([join(dir, 'stdout'), join(dir, 'stderr')]);
    return { passed, halted: end.cut === 'stop', how, excerpt, durationMs: end.durationMs };
  }
}

export function runShell(run: Run, place: Place, logDir: string, line: string): Promise<CommandResult> {
  // CI keeps test runners out of their watch modes.
  const command = { argv: ['/bin/sh', '-c', line], cwd: place.dir, env: { CI: 'true', ...run.env }, timeoutMs: 0 };
  return runCommand(run, logDir, sandboxed(run, place, command));
}
