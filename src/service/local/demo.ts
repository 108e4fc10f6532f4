import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Git } from '../../host/git/git.js';
import { packagePath } from '../../host/install.js';
import { identityFor } from '../../run/workspace/identity.js';

export async function makeDemoProject(env: NodeJS.ProcessEnv): Promise<string> {
  const dir = join(mkdtempSync(join(tmpdir(), 'ralph-')), 'demo');
  cpSync(packagePath('assets/demo/project'), dir, { recursive: true });
  const git = new Git(dir, env);
  await git.run(['init', '--quiet']);
  await git.run(['config', 'commit.gpgsign', 'false']);
  await git.run(['add', '--all']);
  await git.run(['commit', '--quiet', '--message', 'Add the plan'], { env: await identityFor(git) });
  return dir;
}
