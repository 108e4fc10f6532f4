import { findProgram } from '../../host/install.js';

/** What the shell does by itself, and after which the rest of the line cannot be judged. */
const SHELL_WORDS = new Set(
  '. alias case cd command eval exec exit export for if set source trap ulimit umask unset until while'.split(' '),
);

/** The program that a shell command starts with, if it cannot be found. Null too where only running it would tell. */
export function missingProgram(command: string, env: NodeJS.ProcessEnv, dir: string): string | null {
  const program = /^\s*(?:(?!PATH=)\w+=[\w./:-]*\s+)*([\w./+-]+)(?:\s|$)/.exec(command)?.[1];
  return program && !SHELL_WORDS.has(program) && !findProgram(program, env, dir) ? program : null;
}
