// The sample projects. Their agents are scripts, so they need no account and cost nothing.
import { cpSync, existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Git } from '../../host/git/git.js';
import { packagePath } from '../../host/install.js';
import { RalphError, UsageError } from '../../loop/errors.js';
import { identityFor } from '../../run/workspace/identity.js';

/** The projects that the guides use, each a folder in assets/demo. */
const SAMPLES = ['books', 'shop'];

const SAMPLE_CONFIG = `# A script stands in for the agent. Delete these three lines to use your own.
agent = "custom"
agent-cmd = "node .demo/agent.mjs"
agent-output = "claude"
`;

async function commitAll(dir: string, message: string, env: NodeJS.ProcessEnv): Promise<void> {
  const git = new Git(dir, env);
  await git.run(['init', '--quiet', '--initial-branch=main']);
  await git.run(['config', 'commit.gpgsign', 'false']);
  await git.run(['add', '--all']);
  await git.run(['commit', '--quiet', '--message', message], { env: await identityFor(git) });
}

export async function makeDemoProject(env: NodeJS.ProcessEnv): Promise<string> {
  const dir = join(mkdtempSync(join(tmpdir(), 'ralph-')), 'demo');
  cpSync(packagePath('assets/demo/project'), dir, { recursive: true });
  await commitAll(dir, 'Add the plan', env);
  return dir;
}

/** Makes the folder `name` in `parent`. The agent is committed with the project, so worktrees and hosts have it too. */
export async function makeSample(name: string, parent: string, env: NodeJS.ProcessEnv): Promise<void> {
  if (!SAMPLES.includes(name))
    throw new UsageError(`There is no sample project "${name}". Name one of ${SAMPLES.join(', ')}.`);
  const dir = join(parent, name);
  if (existsSync(dir)) throw new RalphError(`${dir} exists already. Run this in another folder.`);
  cpSync(packagePath(`assets/demo/${name}`), dir, { recursive: true });
  cpSync(packagePath('assets/demo/player.mjs'), join(dir, '.demo/player.mjs'));
  writeFileSync(join(dir, 'ralph.toml'), SAMPLE_CONFIG);
  // npm leaves a file of this name out of a package.
  writeFileSync(join(dir, '.gitignore'), 'node_modules\n');
  await commitAll(dir, `Start the ${name} sample`, env);
}
