// Runs the project's own commands (checks, setup, git hooks) the way agents run: supervised, and once.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { NO_AGENT } from '../../agents/nesting.js';
import { requireDiskSpace } from '../../host/disk.js';
import { Git } from '../../host/git/git.js';
import { DISK_WAS_FULL } from '../../host/process/call-folder.js';
import { supervise, type Command } from '../../host/process/supervise.js';
import { formatDuration } from '../../loop/format.js';
import { lowerCap } from '../store/budget.js';
import { boolean, number, text } from '../store/fact-schemas.js';
import { mustEnd } from '../store/halt.js';
import { readEnd } from '../store/run-record.js';
import type { Run } from '../store/run.js';
import { excerptOf } from './excerpt.js';
import { sandboxed, type Place } from './sandbox.js';

export const commandResultSchema = z.object({
  passed: boolean,
  /** The run was stopped or its time ran out, so the result says nothing about the work. */
  halted: boolean,
  timedOut: boolean,
  /** How it failed, in a few words, and the part of its output that shows why. */
  how: text,
  excerpt: text,
  durationMs: number,
  /** Holds its `stdout` and `stderr`. */
  logDir: text,
});
export type CommandResult = z.infer<typeof commandResultSchema>;

/** A command that is killed this often in a row is killed for a reason of its own, such as its use of memory. */
const MOST_STARTS = 5;
/** What a stopped run still does, such as saving work or making a commit that is due, may take this long. */
const WIND_UP_MS = 5000;

export const logFilesIn = (logDir: string): string[] => [join(logDir, 'stdout'), join(logDir, 'stderr')];

interface Watch {
  shouldStop?: () => boolean;
  /** Whether a command that died unseen had done its work. If not, it starts again. */
  isDone?: () => Promise<boolean>;
}

export async function runToEnd(logDir: string, command: Command, watch: Watch = {}): Promise<CommandResult> {
  for (let start = 1; ; start++) {
    const dir = start === 1 ? logDir : `${logDir}.${start}`;
    const { cut, exitCode, durationMs } = await supervise(dir, command, () => (watch.shouldStop?.() ? 'stop' : null));
    const passed = cut === 'lost' ? ((await watch.isDone?.()) ?? false) : exitCode === 0 && cut === null;
    if (!passed) forgetIfDiskIsFull(dir, command.cwd);
    const saysNothing = cut === 'lost' || (cut === null && existsSync(join(dir, DISK_WAS_FULL)));
    if (!passed && saysNothing && start < MOST_STARTS) continue;
    const timedOut = cut === 'timeout';
    const how = timedOut ? `no end after ${formatDuration(command.timeoutMs)}` : `exit ${exitCode ?? 'unknown'}`;
    const excerpt = passed ? '' : await excerptOf(logFilesIn(dir));
    return { passed, halted: cut === 'stop', timedOut, how, excerpt, durationMs, logDir: dir };
  }
}

function forgetIfDiskIsFull(logDir: string, cwd: string): void {
  try {
    requireDiskSpace([logDir, cwd]);
  } catch (trouble) {
    rmSync(logDir, { recursive: true, force: true });
    throw trouble;
  }
}

/** Runs a command within the run's limits. One that `windsUp` gets a moment to finish after a stop. */
export function runCommand(
  run: Run,
  logDir: string,
  command: Omit<Command, 'timeoutMs'>,
  { isDone, windsUp = false, timeoutMs = 0 }: Pick<Watch, 'isDone'> & { windsUp?: boolean; timeoutMs?: number } = {},
): Promise<CommandResult> {
  const earliestMs = Date.now() + (windsUp ? WIND_UP_MS : 0);
  const shouldStop = (): boolean => Date.now() >= earliestMs && mustEnd(run);
  return runToEnd(
    logDir,
    { ...command, timeoutMs: lowerCap(timeoutMs, run.settings()['check-timeout']) },
    { shouldStop, isDone },
  );
}

export const shellArgv = (line: string): string[] => ['/bin/sh', '-c', line];

/** `reaches` are further folders that it may write to in the sandbox. */
export function projectCommand(run: Run, place: Place, argv: string[], reaches: string[] = []): Command {
  // CI keeps test runners out of their watch modes.
  // Python's cache misses an edit of the same size in the same second, and the checks would then run the old code.
  const env = { CI: 'true', PYTHONDONTWRITEBYTECODE: '1', ...run.env, ...NO_AGENT, ...place.variables };
  return sandboxed(run, place, { argv, cwd: place.dir, env, timeoutMs: 0 }, reaches);
}

export const shellCommand = (run: Run, place: Place, line: string): Command =>
  projectCommand(run, place, shellArgv(line));

export const runShell = (run: Run, place: Place, logDir: string, line: string): Promise<CommandResult> =>
  runCommand(run, logDir, shellCommand(run, place, line));

/** Git plumbing within the run's limits, since a filter or a signer can hang. */
export function gitIn(run: Run, root: string, variables: NodeJS.ProcessEnv = {}): Git {
  return new Git(root, { ...run.env, ...variables }, (elapsedMs) => {
    const timeoutMs = run.settings()['check-timeout'];
    if (timeoutMs > 0 && elapsedMs > timeoutMs) return `no end after ${formatDuration(timeoutMs)}`;
    return elapsedMs > WIND_UP_MS && mustEnd(run) && !readEnd(run.ref) ? 'the run must end' : null;
  });
}
