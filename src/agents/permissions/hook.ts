// Lets a CLI that has hooks ask our own judge about each shell command, in place of matching prefixes.
import { inHome } from '../environment.js';
import { packageFile } from '../package-file.js';
import type { AgentRequest } from '../types.js';
import type { Policy } from './judge.js';
import { shellQuote } from '../../loop/shell-words.js';

export function policyOf({ permission, allowedCommands, cwd, scratchDir, env }: AgentRequest): Policy {
  return {
    permission,
    allowedCommands,
    cwd,
    scratchDir,
    homeDir: inHome(env),
    tempDir: inHome(env, env.TMPDIR || '/tmp'),
  };
}

/** The shell command that runs the hook. */
export const hookCommand = (request: AgentRequest): string =>
  [process.execPath, packageFile('dist/bridges/permission-hook.js'), JSON.stringify(policyOf(request))]
    .map(shellQuote)
    .join(' ');
