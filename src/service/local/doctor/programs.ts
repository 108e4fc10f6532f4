import { shellFinds } from '../../../host/shell.js';
import { programsIn } from '../../../run/verify/programs.js';

/** A program that a shell command needs and that cannot be found. Unlike `start`, this also looks for a script's path. */
export function missingProgram(command: string, env: NodeJS.ProcessEnv, dir: string): string | null {
  const script = /^\s*([\w.+-]*\/[\w./+-]+)(?:\s|$)/.exec(command)?.[1];
  return [...(script ? [script] : []), ...programsIn(command)].find((name) => !shellFinds(name, env, dir)) ?? null;
}
