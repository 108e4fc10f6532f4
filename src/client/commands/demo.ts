import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Git } from '../../host/git/git.js';
import { packagePath } from '../../host/install.js';
import { identityFor } from '../../run/workspace/identity.js';
import { KEYS, variablesOf } from '../../settings/table.js';
import type { Invocation } from '../invocation.js';
import { say } from '../terminal.js';
import { start } from './start.js';

/** The user's own settings and cluster have no say in the demo. */
function withoutSettings(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const settings = new Set(['RALPH_CONFIG', ...KEYS.flatMap(variablesOf).map((name) => name.replace('!', ''))]);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !settings.has(name) && !/^TEMPORAL_/.test(name)));
}

async function makeProject(env: NodeJS.ProcessEnv): Promise<string> {
  const dir = join(mkdtempSync(join(tmpdir(), 'ralph-')), 'demo');
  cpSync(packagePath('assets/demo/project'), dir, { recursive: true });
  const git = new Git(dir, env);
  await git.run(['init', '--quiet']);
  await git.run(['config', 'commit.gpgsign', 'false']);
  await git.run(['add', '--all']);
  await git.run(['commit', '--quiet', '--message', 'Add the plan'], { env: await identityFor(git) });
  return dir;
}

export async function demo(invocation: Invocation): Promise<number | void> {
  const env = { ...withoutSettings(invocation.env), DEMO_AGENT: packagePath('assets/demo/agent.js') };
  const dir = await makeProject(env);
  say(`Building a sample project in ${dir}.`, 'bold');
  say('The agent is a script, not a model, and costs nothing. On one task it cheats, by editing a test.');
  const flags = { 'agent-cmd': 'node "$DEMO_AGENT"', 'agent-output': 'claude' };
  const exitCode = await start({ args: ['build'], options: {}, flags, dir, env });
  say(`\nIn ${dir}, try \`git log\`, \`ralph-client report\` and \`ralph-client ui\`.`);
  say('The runtime stays up until `ralph-client runtime down`.', 'dim');
  return exitCode;
}
