// The git and GitHub side of `init`.
import { execa } from 'execa';
import { Git } from '../../../host/git/git.js';
import { pushRemote } from '../../../host/git/repository.js';
import { findProgram } from '../../../host/install.js';
import { RalphError } from '../../../loop/errors.js';
import { identityFor } from '../../../run/workspace/identity.js';

export function requireProgram(name: string, option: string, env: NodeJS.ProcessEnv): void {
  if (!findProgram(name, env)) throw new RalphError(`${option} needs ${name} on PATH. Install it, or leave that out.`);
}

/** Makes `paths` the first commit, if there is none. Whatever else is there, staged or not, stays as it is. */
export async function commitFirst(git: Git, paths: string[]): Promise<boolean> {
  if (paths.length === 0 || (await git.resolve('HEAD'))) return false;
  const wanted = await git.list(['ls-files', '-z', '--others', '--exclude-standard', '--', ...paths]);
  if (wanted.length === 0) return false;
  await git.run(['add', '--', ...wanted]);
  await git.run(['commit', '--quiet', '--message', 'Set up ralph-client', '--', ...wanted], {
    env: await identityFor(git),
  });
  return true;
}

/** Creates a private repository as `origin`, and pushes nothing. Returns what to tell the person. */
export async function createRemote(root: string, env: NodeJS.ProcessEnv): Promise<string> {
  const remote = await pushRemote(root);
  if (remote) return `Kept the remote ${remote}, so no GitHub repository was created.`;
  const args = ['repo', 'create', '--private', '--source', '.', '--remote', 'origin'];
  const gh = await execa('gh', args, { cwd: root, env, extendEnv: false, stdin: 'ignore', reject: false });
  if (!gh.failed) return `Created a private GitHub repository as origin; --push sends work there. ${gh.stdout}`.trim();
  throw new RalphError(
    `gh could not create the repository: ${gh.stderr || gh.shortMessage}\n` +
      'The folder is set up. Check `gh auth status`, then run `ralph-client init --github` again.',
  );
}
