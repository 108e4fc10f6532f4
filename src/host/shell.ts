import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { findProgram } from './install.js';
import { IS_WINDOWS } from './system.js';

const BUILT_INTO_CMD =
  /^(call|cd|chdir|cls|copy|del|dir|echo|erase|exit|for|if|md|mkdir|mklink|move|pushd|rd|rem|ren|rename|rmdir|set|start|type|ver)$/i;

/** Whether the shell that runs checks would find a command's first word. True too where only running it would tell. */
export function shellFinds(word: string, env: NodeJS.ProcessEnv, dir: string): boolean {
  if (findProgram(word, env, dir)) return true;
  // cmd.exe also looks in the current folder, and another shell has commands of its own.
  return (
    IS_WINDOWS && (Boolean(env.RALPH_SHELL) || BUILT_INTO_CMD.test(word) || findProgram(`./${word}`, env, dir) !== null)
  );
}

/** Why that shell cannot read a line, which is not run; null if it can. */
export function syntaxErrorIn(line: string): string | null {
  if (IS_WINDOWS) return null;
  const ask = (...args: string[]): SpawnSyncReturns<string> => spawnSync('/bin/sh', args, { encoding: 'utf8' });
  // To a shell that lacks it, this is only the name of a program.
  if (/(?:^|[\s;&|(])\[\[ /.test(line) && ask('-c', '[[ a ]]').status !== 0) return '/bin/sh has no [[';
  const { status, stderr } = ask('-n', '-c', line.replaceAll('\0', ''));
  return status ? stderr.trim().replace(/^.*?\d+: /, '') : null;
}
