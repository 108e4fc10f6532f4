import { existsSync, statSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa, type ResultPromise } from 'execa';
import { RalphError } from '../../loop/errors.js';
import type { CallCut } from '../../loop/facts.js';
import { writePrivate } from '../files.js';
import { packagePath } from '../install.js';
import { CALL_VARIABLE, cutOf, exitCodeOf, isClaimed, livePid, recordCut } from './call-folder.js';
import { endTree } from './terminate.js';

export interface Command {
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

/** Starts the supervisor. `attached` runs the command in this process's terminal instead of detaching it. */
export function launch(dir: string, command: Command, attached = false): ResultPromise {
  if (!existsSync(command.cwd)) throw new RalphError(`The folder ${command.cwd} no longer exists.`);
  // Replaced in one step, because the command of an overlapping attempt may be reading them.
  writePrivate(join(dir, 'uptime'), `${Math.max(0, Math.floor(uptime()) - 1)}\n`);
  writePrivate(join(dir, 'stdin'), command.stdin ?? '');
  for (const name of ['stdout', 'stderr']) writeFileSync(join(dir, name), '', { mode: 0o600, flag: 'a' });
  const seconds = attached ? 'attached' : String(Math.ceil(command.timeoutMs / 1000));
  const helpers = [process.execPath, packagePath('dist/host/process/reaper.js')];
  return execa('/bin/sh', [packagePath('assets/supervise.sh'), dir, seconds, ...helpers, ...command.argv], {
    cwd: command.cwd,
    env: { ...command.env, [CALL_VARIABLE]: dir },
    extendEnv: false,
    detached: !attached,
    stdio: attached ? 'inherit' : 'ignore',
    reject: false,
  });
}

/**
 * Runs a command once for its folder: if an earlier attempt started it, this one adopts it.
 * With `command` null, someone else is expected to launch it. No process of the command outlives the call.
 */
export async function supervise(dir: string, command: Command | null, inspect: Inspect): Promise<CommandEnd> {
  let supervisor: Promise<unknown> | null = null;
  for (let misses = 0; exitCodeOf(dir) === null && misses < MISSES_WHEN_GONE;) {
    const cut = cutOf(dir) ?? (await inspect());
    const claimed = isClaimed(dir);
    if (cut && !claimed && !supervisor) return { exitCode: null, cut, durationMs: 0 };
    if (cut && claimed && exitCodeOf(dir) === null) {
      recordCut(dir, cut);
      await endTree(dir);
    }
    if (!claimed && command && !supervisor) {
      supervisor = launch(dir, command).then(({ signal, originalMessage, exitCode }) => {
        // A supervisor killed before it claimed the folder has run nothing, and the next round starts another.
        if (!isClaimed(dir) && !signal) {
          // execa's own message quotes the command line, which may hold a prompt or a secret.
          throw new RalphError(`Could not start a command: ${originalMessage || `exit ${exitCode}`}`);
        }
        supervisor = null;
      });
      // The race below reports a failure; this keeps one between rounds from counting as unhandled.
      supervisor.catch(() => {});
    }
    await Promise.race([sleep(POLL_MS), supervisor ?? sleep(POLL_MS)]);
    if (isClaimed(dir)) misses = (livePid(dir, 'supervisor') ?? livePid(dir, 'command')) ? 0 : misses + 1;
  }
  await endTree(dir);
  return describeEnd(dir);
}

function describeEnd(dir: string): CommandEnd {
  const exitCode = exitCodeOf(dir);
  const modified = (name: string): number => statSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const durationMs = Math.max(
    0,
    Math.round(Math.max(modified('exit'), modified('stdout')) - modified('supervisor.pid')),
  );
  return { exitCode, cut: cutOf(dir) ?? (exitCode === null || exitCode === KILLED ? 'lost' : null), durationMs };
}
