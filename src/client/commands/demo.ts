import { packagePath } from '../../host/install.js';
import { makeDemoProject, makeSample } from '../../service/local/demo.js';
import { KEYS, variablesOf } from '../../settings/table.js';
import type { Invocation } from '../invocation.js';
import { print, say } from '../terminal.js';
import { takeKeyboard } from '../views/keyboard.js';
import { start } from './start.js';

/** The user's own settings and cluster have no say in the demo. */
function withoutSettings(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const settings = new Set(['RALPH_CONFIG', ...KEYS.flatMap(variablesOf).map((name) => name.replace('!', ''))]);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !settings.has(name) && !/^TEMPORAL_/.test(name)));
}

/** A demo that nobody watches must still end. */
const OFFER_MS = 15_000;

function wantsPage(): Promise<boolean> {
  return new Promise((resolve) => {
    const end = (isWanted: boolean): void => {
      clearTimeout(timer);
      release?.();
      resolve(isWanted);
    };
    const timer = setTimeout(() => end(false), OFFER_MS);
    const release = process.stdout.isTTY ? takeKeyboard((input) => end(/^[\r\ny]/i.test(input))) : null;
    if (release) say('Press Enter to open it now, or any other key to leave.', 'bold');
    else end(false);
  });
}

export async function demo(invocation: Invocation): Promise<number | void> {
  const [sample] = invocation.args;
  if (sample === undefined) return runDemo(invocation);
  await makeSample(sample, invocation.dir, invocation.env);
  print(`Made the sample project ${sample}. Its agent is a script, not a model, and costs nothing.`);
}

async function runDemo(invocation: Invocation): Promise<number | void> {
  const env = { ...withoutSettings(invocation.env), DEMO_AGENT: packagePath('assets/demo/agent.js') };
  const dir = await makeDemoProject(env);
  say(`Building a sample project in ${dir}.`, 'bold');
  say('The agent is a script, not a model, and costs nothing. On one task it cheats, by editing a test.');
  const flags = { 'agent-cmd': 'node "$DEMO_AGENT"', 'agent-output': 'claude' };
  const exitCode = await start({ args: ['build'], options: {}, flags, dir, env });
  say(`\nIn ${dir}, try \`git log\` and \`ralph-client report\`.`);
  say('The runtime stays up until `ralph-client runtime down`.', 'dim');
  say('\n`ralph-client web` shows the run, its diffs and its evidence on a page.');
  if (await wantsPage()) await (await import('./web.js')).web({ args: [], options: {}, flags: {}, dir, env });
  return exitCode;
}
