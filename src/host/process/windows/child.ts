import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { messageOf } from '../../../loop/errors.js';
import { whenThereIsRoom } from '../../disk-full.js';
import { CannotStart, windowsStart } from './command-line.js';
import { vouchFor } from './held-file.js';

/** Runs a guard's command to its end, and returns its status. Node has Windows end the command if the guard is killed. */
export async function runChild(
  argv: string[],
  stdio: [number | 'ignore', number, number],
  pidFile: string,
): Promise<number> {
  try {
    const { file, args, env, verbatim } = windowsStart(argv, process.env, process.cwd());
    const isInTerminal = stdio[0] === 0;
    const options = { stdio, windowsVerbatimArguments: verbatim, windowsHide: !isInTerminal };
    const child = spawn(file, args, { ...options, env: { ...process.env, ...env } });
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
    const [pid, ended] = [child.pid, once(child, 'exit')];
    const release = await whenThereIsRoom(() => vouchFor(pid, pidFile));
    const [exitCode] = (await ended.finally(release)) as [number | null];
    return exitCode ?? 1;
  } catch (error) {
    writeSync(stdio[2], `${messageOf(error)}\n`);
    return error instanceof CannotStart ? error.exitCode : 126;
  }
}
