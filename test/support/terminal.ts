// Runs a shell command in a pseudo-terminal, by way of script(1).
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { CLI } from './machine.js';
import type { Project } from './project.js';
import { until } from './scratch.js';

/** The program and arguments that give `command` a terminal. BSD's script refuses a socket as its input. */
export const scriptFor = (command: string): [string, string[]] =>
  process.platform === 'linux'
    ? ['script', ['--quiet', '--return', '--command', command, '/dev/null']]
    : ['bash', ['-c', 'exec script -q /dev/null /bin/sh -c "$0" < <(exec cat 2>/dev/null)', command]];

/** In `command`, `$RALPH` is the built command. */
export function inTerminal(project: Project, command: string, env: Record<string, string> = {}) {
  const child = execa(...scriptFor(command), {
    cwd: project.dir,
    env: { ...project.machine.env, ...project.env, SHELL: '/bin/sh', TERM: 'xterm', RALPH: CLI, ...env },
    extendEnv: false,
    reject: false,
  });
  let output = '';
  let seen = 0;
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => (output += chunk));
  return {
    /** All that was written, escape codes included. */
    output: () => output,
    type: (keys: string) => void child.stdin.write(keys),
    /** Waits for output that matches, after the last match. */
    async shows(wanted: string | RegExp): Promise<void> {
      const rest = (): string => stripVTControlCharacters(output).slice(seen);
      const find = () => (typeof wanted === 'string' ? rest().includes(wanted) && wanted : wanted.exec(rest())?.[0]);
      const found = await until(find).catch((cause) => {
        throw new Error(`The terminal never showed ${wanted}:\n${rest().slice(-2000)}`, { cause });
      });
      seen += rest().indexOf(found) + found.length;
    },
    exitCode: async () => (await child).exitCode,
  };
}
