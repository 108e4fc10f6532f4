// The git commands that talk to a remote.
import { Git } from '../../host/git/git.js';
import { RalphError, ServiceAway } from '../../loop/errors.js';
import { runCommand } from '../exec/command.js';
import { isHalted } from '../store/halt.js';
import type { Run } from '../store/run.js';

const GIT_TIMEOUT_MS = 30 * 60_000;
/** Git says "unable to access" and "could not read from" when it is refused, too. */
const REFUSED =
  /returned error: 40[134]|Authentication failed|could not read (?:Username|Password)|Permission (?:denied|to .* denied)|not authori[sz]ed|not allowed to|Repository not found|Host key verification failed|certificate/i;
const PASSING =
  /fetch first|non-fast-forward|cannot lock ref|unable to access|could not read from|hung up|no end after/i;

export const isRefusal = (stderr: string): boolean => REFUSED.test(stderr);

/** It may need the forge's token. */
export const remoteGit = (run: Run): Git =>
  new Git(run.record.dir, { ...run.forgeEnv, LC_ALL: 'C' }, (elapsedMs) =>
    elapsedMs > GIT_TIMEOUT_MS ? 'the remote does not answer' : null,
  );

/** The remote is asked, since what a clone remembers may be old or missing. Null if it has no branch yet. */
export async function defaultBranchOf(git: Git, remote: string): Promise<string | null> {
  const { ok, stdout, stderr } = await git.attempt(['ls-remote', '--symref', remote, 'HEAD']);
  if (!ok) throw new RalphError(`git could not ask ${remote} for its default branch: ${stderr}`);
  return /^ref: refs\/heads\/(\S+)\tHEAD/m.exec(stdout)?.[1] ?? null;
}

/** The tip of a branch on a remote, with its commits fetched. Null if the remote has no such branch. */
export async function fetchTip(git: Git, remote: string, branch: string): Promise<string | null> {
  const tracking = `refs/remotes/${remote}/${branch}`;
  const { ok, stderr } = await git.attempt([
    'fetch',
    '--quiet',
    '--no-tags',
    remote,
    `+refs/heads/${branch}:${tracking}`,
  ]);
  if (ok) return git.resolve(tracking);
  if (stderr.includes("couldn't find remote ref")) return null;
  const problem = `git could not fetch ${branch} from ${remote}: ${stderr}`;
  throw REFUSED.test(stderr) ? new RalphError(problem) : new ServiceAway(remote, problem);
}

/** Throws if git's login may not write to the remote. A dry run signs in as a push does, and sends nothing. */
export async function requirePush(git: Git, remote: string): Promise<void> {
  const { stderr } = await git.attempt(['push', '--dry-run', '--no-verify', remote, ':refs/heads/ralph-client-probe']);
  if (REFUSED.test(stderr)) throw new RalphError(`git may not push to ${remote}: ${stderr}`);
}

interface Push {
  remote: string;
  branch: string;
  /** Without it, the local branch of that name is pushed, and tracks the remote one from then on. */
  commit?: string;
  logDir: string;
}

/** Pushes, never by force. */
export async function pushBranch(run: Run, { remote, branch, commit, logDir }: Push): Promise<void> {
  const what = commit ? [remote, `${commit}:refs/heads/${branch}`] : ['--set-upstream', remote, `refs/heads/${branch}`];
  const env = { ...run.forgeEnv, GIT_TERMINAL_PROMPT: '0', LANGUAGE: 'en' };
  const command = { argv: ['git', 'push', '--quiet', ...what], cwd: run.record.dir, env };
  // Work that ran out of time is still published.
  const { passed, how, excerpt } = await runCommand(run, logDir, command, { windsUp: !isHalted(run) });
  if (passed) return;
  const problem = `The push to ${remote} failed (${how}): ${excerpt.slice(0, 400)}`;
  throw PASSING.test(problem) && !REFUSED.test(problem) ? new ServiceAway(remote, problem) : new RalphError(problem);
}
