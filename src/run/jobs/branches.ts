// A job's work with git: merging without a checkout of the user's, and pushing on top of what others pushed.
import { randomUUID } from 'node:crypto';
import type { Git } from '../../host/git/git.js';
import { commitTree } from '../../host/git/trees.js';
import { NeedsPerson } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { gitIn } from '../exec/command.js';
import { fetchTip, pushBranch, remoteGit } from '../forge/remote.js';
import { mergeCommits } from '../git/merge.js';
import { identityFor } from '../workspace/identity.js';
import { CONFLICT_MARK } from './briefs.js';
import type { Job } from './job.js';

export async function gitOf({ run }: Job, root = run.record.dir): Promise<Git> {
  return gitIn(run, root, await identityFor(gitIn(run, root)));
}

/** For merging, which works from the top of the repository. */
export const rootGitOf = async (job: Job): Promise<Git> =>
  gitOf(job, await (await gitOf(job)).run(['rev-parse', '--show-toplevel']));

export const fetchHead = (job: Job, branch = job.record.branch): Promise<string | null> =>
  fetchTip(remoteGit(job.run), job.target.remote, branch);

export async function fetchBase(job: Job): Promise<string> {
  const { baseRemote, base } = job.target;
  const tip = await fetchTip(remoteGit(job.run), baseRemote, base);
  if (!tip) throw new NeedsPerson(`${baseRemote} no longer has the branch ${base}.`);
  return tip;
}

/** Those of `paths` that hold a conflict marker in the commit. */
export async function markedIn(git: Git, commit: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const root = await git.run(['rev-parse', '--show-toplevel']);
  const { stdout } = await git.attempt(['-C', root, 'grep', '-lzE', CONFLICT_MARK, commit, '--', ...paths]);
  return paths.filter((path) => stdout.split('\0').includes(`${commit}:${path}`));
}

/** A merge commit, on no branch. Where files conflict, it holds them with their markers. */
export async function mergeOf(
  job: Job,
  ours: string,
  theirs: string,
  subject: string,
): Promise<{ commit: string; conflicts: string[] }> {
  const git = await rootGitOf(job);
  const { tree, conflicts } = await mergeCommits(git, ours, theirs, { ours: 'HEAD', theirs });
  return { commit: await commitTree(git, tree, [ours, theirs], `${subject}\n`, { signed: true }), conflicts };
}

/** Pushes, never by force, and returns the branch's new tip. `from` is where the branch stood when the work began. */
export async function deliver(job: Job, commit: string, from: string | null, kept: string): Promise<string> {
  const { branch } = job.record;
  const git = await gitOf(job);
  const theirs = await fetchHead(job);
  if (theirs && (await git.isAncestor(commit, theirs))) return theirs;
  if (from && !(theirs && (await git.isAncestor(from, theirs))))
    throw new NeedsPerson(`Someone rewrote ${branch} meanwhile. The new work is on ${kept}.`);
  const joins = theirs && !(await git.isAncestor(theirs, commit));
  const { commit: tip, conflicts } = joins
    ? await mergeOf(job, commit, theirs, `Merge what others pushed to ${branch}`)
    : { commit, conflicts: [] };
  if (conflicts.length > 0)
    throw new NeedsPerson(`The work on ${kept} conflicts with what others pushed, in ${listSome(conflicts)}.`);
  const logDir = job.run.path('pushes', randomUUID());
  await pushBranch(job.run, { remote: job.target.remote, branch, commit: tip, logDir });
  return tip;
}
