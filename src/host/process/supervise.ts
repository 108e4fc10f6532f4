import { existsSync, statSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { RalphError } from '../../loop/errors.js';
import type { CallCut } from '../../loop/facts.js';
import { writePrivate } from '../files.js';
import { packagePath } from '../install.js';
import {
  CALL_VARIABLE,
  callIn,
  CANNOT_WRITE,
  cutOf,
  exitCodeOf,
  isClaimed,
  livePid,
  recordCut,
} from './call-folder.js';
import { HOST_VARIABLES, processHost } from './host.js';
import type { Program } from './program.js';
import { endTree } from './terminate.js';

export interface Command {
  /** `/bin/sh -c LINE` stands for the user's shell, also on Windows. */
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdin?: string;
  /** 0 for no deadline. */
  timeoutMs: number;
}

export interface CommandEnd {
  /** Null when nobody saw the command end. */
  exitCode: number | null;
  cut: CallCut | null;
  durationMs: number;
}

/** Looks at a running command, and may give a reason to end it. */
export type Inspect = () => CallCut | null | Promise<CallCut | null>;

const POLL_MS = 100;
/** A process shows no environment for an instant while it execs, so one miss does not mean it is gone. */
const MISSES_WHEN_GONE = 3;
const KILLED = 128 + 9;

/** Readies the command's folder, and gives the program that supervises it. */
function supervisorFor(dir: string, command: Command, attached: boolean): Program {
  if (!existsSync(command.cwd)) throw new RalphError(`The folder ${command.cwd} no longer exists.`);
  // Replaced in one step, because the command of an overlapping attempt may be reading them.
  writePrivate(join(dir, 'uptime'), `${Math.max(0, Math.floor(uptime()) - 1)}\n`);
  writePrivate(join(dir, 'stdin'), command.stdin ?? '');
  for (const name of ['stdout', 'stderr']) writeFileSync(join(dir, name), '', { mode: 0o600, flag: 'a' });
  const seconds = attached ? 'attached' : String(Math.ceil(command.timeoutMs / 1000));
  const helpers = [process.execPath, packagePath('dist/host/process/reaper.js')];
  return {
    argv: processHost.guardCommand('supervise', [dir, seconds, ...helpers, ...command.argv]),
    cwd: command.cwd,
    env: { ...command.env, ...HOST_VARIABLES, [CALL_VARIABLE]: dir },
  };
}

/** Runs a supervisor to its end, and gives its own exit code. */
export const launch = (dir: string, command: Command): Promise<number | null> =>
  processHost.runDetached(supervisorFor(dir, command, false));

/** Runs the command in this process's terminal. */
export async function launchAttached(dir: string, command: Command): Promise<void> {
  const { argv, cwd, env } = supervisorFor(dir, command, true);
  await execa(argv[0] ?? '', argv.slice(1), { cwd, env, extendEnv: false, stdio: 'inherit', reject: false });
}

/**
 * Runs a command once for its folder: if an earlier attempt started it, this one adopts it.
 * With `command` null, someone else is expected to launch it. No process of the command outlives the call.
 */
export async function supervise(dir: string, command: Command | null, inspect: Inspect): Promise<CommandEnd> {
  let supervisor: Promise<unknown> | null = null;
  // Also held here, because a full disk keeps it from the folder.
  let madeCut: CallCut | null = null;
  for (let misses = 0; exitCodeOf(dir) === null && misses < MISSES_WHEN_GONE;) {
    const cut: CallCut | null = cutOf(dir) ?? madeCut ?? (await inspect());
    const claimed = isClaimed(dir);
    if (cut && !claimed && !supervisor) return { exitCode: null, cut, durationMs: 0 };
    if (cut && claimed && exitCodeOf(dir) === null) {
      madeCut = cut;
      recordCut(dir, cut);
      await endTree(dir);
    }
    if (!claimed && command && !supervisor) {
      supervisor = launch(dir, command)
        .catch((error: NodeJS.ErrnoException) => error)
        .then((end) => {
          // A supervisor killed before it claimed the folder has run nothing, and the next round starts another.
          if (!isClaimed(dir) && end !== null) throw failureToStart(end);
          supervisor = null;
        });
      // The race below reports a failure; this keeps one between rounds from counting as unhandled.
      supervisor.catch(() => {});
    }
    await Promise.race([sleep(POLL_MS), supervisor ?? sleep(POLL_MS)]);
    if (!isClaimed(dir) || exitCodeOf(dir) !== null) continue;
    misses = (supervisor ?? livePid(dir, 'supervisor') ?? livePid(dir, 'command')) ? 0 : misses + 1;
    processHost.watchTree(dir, callIn(dir));
  }
  await endTree(dir);
  return describeEnd(dir, cutOf(dir) ?? madeCut);
}

/** Only a command line that the system refuses is hopeless. A full disk, or a package in mid-upgrade, will pass. */
function failureToStart(end: NodeJS.ErrnoException | number): Error {
  if (end === CANNOT_WRITE) return Object.assign(new Error('The disk of RALPH_HOME is full.'), { code: 'ENOSPC' });
  const { code = 'ENOENT', message } =
    typeof end === 'number' ? { message: `its supervisor ended with status ${end}` } : end;
  const text = `Could not start a command: ${message}`;
  const isHopeless = code === 'E2BIG' || code === 'ENAMETOOLONG';
  return isHopeless ? new RalphError(text) : Object.assign(new Error(text), { code });
}

function describeEnd(dir: string, cut: CallCut | null): CommandEnd {
  const exitCode = exitCodeOf(dir);
  const modified = (name: string): number => statSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const durationMs = Math.max(
    0,
    Math.round(Math.max(modified('exit'), modified('stdout')) - modified('supervisor.pid')),
  );
  return { exitCode, cut: cut ?? (exitCode === null || exitCode === KILLED ? 'lost' : null), durationMs };
}
