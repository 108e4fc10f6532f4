// The built command in a real terminal, by way of util-linux's `script`.
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { CLI } from './machine.js';
import type { Project } from './project.js';
import { until } from './scratch.js';

export function inTerminal({ dir, env, machine }: Project, args: string[]) {
  const words = [process.execPath, CLI, ...args].map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  const child = execa('script', ['-qfec', `stty cols 120 rows 40; exec ${words.join(' ')}`, '/dev/null'], {
    cwd: dir,
    env: { ...machine.env, ...env, TERM: 'xterm', SHELL: '/bin/sh' },
    extendEnv: false,
    reject: false,
  });
  let output = '';
  let passed = 0;
  child.stdout.on('data', (chunk) => (output += chunk));
  return {
    exitCode: child.then(({ exitCode }) => exitCode),
    type: (keys: string): void => void child.stdin.write(keys),
    /** Waits for output that matches, after the last match. */
    async shows(wanted: RegExp): Promise<void> {
      const rest = (): string => stripVTControlCharacters(output).slice(passed);
      const match = await until(() => wanted.exec(rest())).catch((cause) => {
        throw new Error(`The terminal never showed ${wanted}:\n${rest()}`, { cause });
      });
      passed += match.index + match[0].length;
    },
  };
}
