// Which repository a pull request goes to, and where its branch lives.
import * as z from 'zod/mini';
import { Git } from '../../host/git/git.js';
import { messageOf, RalphError } from '../../loop/errors.js';
import { maybeText, text } from '../store/fact-schemas.js';
import type { Run } from '../store/run.js';
import { ForgeAway, Gh } from './gh.js';

export const targetSchema = z.object({
  /** The address of the repository that takes the request. */
  url: text,
  base: text,
  /** The remote that has the base, and the one that the branch is pushed to. They differ in a fork. */
  baseRemote: text,
  remote: text,
  forkOwner: maybeText,
});
export type Target = z.infer<typeof targetSchema>;

/** `owner/name`, from the address of a repository on any host. */
export const slugOf = (url: string): string | null =>
  /^(?!file:)(?:\w+:\/\/[^/]+\/|[^/:]{2,}:\/?)([^/]+\/[^/]+?)(?:\.git)?\/?$/.exec(url)?.[1] ?? null;

export const ghFor = (run: Run, { url }: Pick<Target, 'url'>): Gh => new Gh(run.record.dir, run.forgeEnv, url);

const GIT_TIMEOUT_MS = 30 * 60_000;

/** Git for talking to a remote, which may need gh's token. */
export const remoteGit = (run: Run): Git =>
  new Git(run.record.dir, run.forgeEnv, (elapsedMs) =>
    elapsedMs > GIT_TIMEOUT_MS ? 'the remote does not answer' : null,
  );

/** The remote is asked, since what a clone remembers may be old or missing. Null if it has no branch yet. */
export async function defaultBranchOf(git: Git, remote: string): Promise<string | null> {
  const { ok, stdout, stderr } = await git.attempt(['ls-remote', '--symref', remote, 'HEAD']);
  if (!ok) throw new RalphError(`git could not ask ${remote} for its default branch: ${stderr}`);
  return /^ref: refs\/heads\/(\S+)\tHEAD/m.exec(stdout)?.[1] ?? null;
}

const explained =
  (advice: string) =>
  (error: unknown): never => {
    throw error instanceof ForgeAway ? error : new RalphError(`${advice} ${messageOf(error)}`);
  };

/** Throws unless gh is logged in and the base is there. Without `wantedBase`, that is the default branch. */
export async function findTarget(run: Run, remote: string, wantedBase: string | null): Promise<Target> {
  const git = remoteGit(run);
  const url = await ghFor(run, { url: '' })
    .run(['repo', 'view', '--json', 'url', '--jq', '.url'])
    .catch(explained('gh cannot reach this repository. Check the login with `gh auth status`.'));
  const isBase = (address = ''): boolean => slugOf(address)?.toLowerCase() === slugOf(url)?.toLowerCase();
  const remotes = [...(await git.run(['remote', '--verbose'])).matchAll(/^(\S+)\t(\S+) \((fetch|push)\)/gm)];
  const pushUrl = remotes.find(([, name, , use]) => name === remote && use === 'push')?.[2] ?? '';
  const upstream = remotes.find(([, , address, use]) => use === 'fetch' && slugOf(url) && isBase(address))?.[1];
  // With no remote for it, the repository was renamed and the old address still leads there.
  const forkOwner = upstream && !isBase(pushUrl) ? (slugOf(pushUrl)?.split('/')[0] ?? null) : null;
  const baseRemote = forkOwner && upstream ? upstream : remote;
  const base = wantedBase ?? (await defaultBranchOf(git, baseRemote));
  const listed = base && (await git.run(['ls-remote', baseRemote, `refs/heads/${base}`]));
  if (!base || !listed)
    throw new RalphError(
      `A pull request needs its base, ${base ?? 'a default branch'}, on ${baseRemote}. Push that first.`,
    );
  return { url, base, baseRemote, remote, forkOwner };
}

/** The tip of a branch on a remote, with its commits fetched. Null if the remote has no such branch. */
export async function fetchTip(git: Git, remote: string, branch: string): Promise<string | null> {
  const tracking = `refs/remotes/${remote}/${branch}`;
  const args = ['fetch', '--quiet', '--no-tags', remote, `+refs/heads/${branch}:${tracking}`];
  const { ok, stderr } = await git.attempt(args, { env: { LC_ALL: 'C' } });
  if (ok) return git.resolve(tracking);
  if (stderr.includes("couldn't find remote ref")) return null;
  throw new ForgeAway(`git could not fetch ${branch} from ${remote}: ${stderr}`);
}
