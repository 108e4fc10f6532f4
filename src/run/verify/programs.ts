import { shellFinds } from '../../host/shell.js';
import { RalphError } from '../../loop/errors.js';
import { labelOf, type Check } from './check-result.js';

const BUILT_IN = /^(cd|echo|printf|test|\[|true|false|:|exit|set|exec|umask|ulimit|unset|trap|time|wait|read|pwd)$/;
/** After these, or after anything with more syntax than `&&`, `;` and `|`, only running it can tell. */
const BEYOND_READING = /^(\.|source|export|eval|command|type|hash|if|for|while|until|case)$/;

/** The programs that a command line is sure to look for on PATH. */
export function programsIn(line: string): string[] {
  const plain = line.replace(/'[^']*'|"[^"]*"/g, '""').replace(/\d?>&\d/g, '');
  if (/\|\||[(){}`<#]|\bPATH=/.test(plain)) return [];
  const firsts = plain
    .split(/&&|[;|&\n]/)
    .map((part) => part.replace(/^(\s*(!|\w+=\S*)(?=\s|$))*\s*/, '').split(/\s/)[0] ?? '');
  const end = firsts.findIndex((word) => BEYOND_READING.test(word));
  return firsts.slice(0, end < 0 ? undefined : end).filter((word) => /^\w[\w.+-]*$/.test(word) && !BUILT_IN.test(word));
}

/** No agent can put a program on the PATH that the checks run with. */
export function requirePrograms(checks: Check[], env: NodeJS.ProcessEnv, dir: string): void {
  for (const check of checks) {
    const missing = programsIn(check.command).find((name) => !shellFinds(name, env, dir));
    if (!missing) continue;
    throw new RalphError(
      `The check ${labelOf(check)} needs ${missing}, which is not on PATH. Install it, or give other checks with --validate.`,
    );
  }
}
