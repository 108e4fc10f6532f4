import { existsSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { execa } from 'execa';
import { RalphError } from '../../loop/errors.js';
import { homePath } from '../home.js';
import { findProgram } from '../install.js';
import type { Command } from './supervise.js';

export interface Confinement {
  writable: string[];
  /** Paths inside the writable ones that stay read-only. */
  frozen: string[];
}

/** A mount point cannot be a symbolic link. */
const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

/** A socket works on a read-only mount, and the session's bus and Docker would run commands outside. */
function hideServices(): string[] {
  const session = `/run/user/${process.getuid?.()}`;
  const docker = '/run/docker.sock';
  return [
    ...(existsSync(session) ? ['--tmpfs', session] : []),
    ...(existsSync(docker) ? ['--ro-bind', '/dev/null', real(docker)] : []),
  ];
}

/** The same command under bubblewrap: the machine read-only, a private /tmp, and RALPH_HOME hidden. */
export function confine(command: Command, { writable, frozen }: Confinement): Command {
  // A program or file that the command names under /tmp would vanish behind the private one.
  const named = [...command.argv, ...Object.values(command.env)].join('\n').match(/\/tmp\/[^\s/:'"]+/g) ?? [];
  const bind = (flag: string, paths: Iterable<string>): string[] =>
    [...paths].flatMap((path) => [flag, real(path), real(path)]);
  const home = real(homePath());
  const inHome = (path: string): boolean => real(path).startsWith(`${home}/`);
  return {
    ...command,
    env: { ...command.env, TMPDIR: '/tmp' },
    argv: [
      findProgram('bwrap', command.env) ?? 'bwrap',
      ...['--ro-bind', '/', '/', '--dev', '/dev', '--unshare-pid', '--proc', '/proc', '--cap-drop', 'ALL'],
      ...['--tmpfs', '/tmp', ...bind('--ro-bind-try', new Set(named)), ...hideServices()],
      ...bind(
        '--bind-try',
        writable.filter((path) => !inHome(path)),
      ),
      // Hidden after the binds above, one of which may contain it, and before the worktrees that it contains.
      ...['--tmpfs', home, ...bind('--bind-try', writable.filter(inHome))],
      ...bind('--ro-bind-try', frozen),
      ...['--chdir', command.cwd, '--', ...command.argv],
    ],
  };
}

export async function requireSandbox(env: NodeJS.ProcessEnv): Promise<void> {
  if (process.platform !== 'linux')
    throw new RalphError('--sandbox works only on Linux. Leave the flag out, or run in WSL or a container.');
  if (!findProgram('bwrap', env)) {
    throw new RalphError('--sandbox needs Linux and bubblewrap (bwrap) on PATH. Install it, or leave the flag out.');
  }
  const probe = confine({ argv: ['/bin/sh', '-c', ':'], cwd: '/', env, timeoutMs: 0 }, { writable: [], frozen: [] });
  const [bwrap = '', ...args] = probe.argv;
  const { failed, stderr } = await execa(bwrap, args, { cwd: tmpdir(), reject: false });
  if (failed) throw new RalphError(`--sandbox cannot work on this machine: ${stderr}`);
}
