// Which repository a pull request goes to, on which forge, and where its branch lives.
import * as z from 'zod/mini';
import { addressOf, serverIn, webAddressOf } from '../../forges/address.js';
import { detectForge } from '../../forges/detect.js';
import type { Forge, MergeMethod, Route, Site } from '../../forges/forge.js';
import { DEFAULT_FORGE, FORGE_NAMES, FORGES, TRACKERS, type ForgeName } from '../../forges/registry.js';
import type { Tracker } from '../../forges/tracker.js';
import type { Git } from '../../host/git/git.js';
import { RalphError } from '../../loop/errors.js';
import { added, maybeText, text } from '../store/fact-schemas.js';
import type { Run } from '../store/run.js';
import { defaultBranchOf, remoteGit, requirePush } from './remote.js';

export const targetSchema = z.object({
  forge: added(z.enum(FORGE_NAMES), DEFAULT_FORGE),
  /** The web address of the repository that takes the request. */
  url: text,
  base: text,
  /** The remote that has the base, and the one that the branch is pushed to. They differ in a fork. */
  baseRemote: text,
  remote: text,
  /** The path of the fork, if there is one. Earlier releases stored its owner alone. */
  forkOwner: maybeText,
});
export type Target = z.infer<typeof targetSchema>;

interface Remote {
  name: string;
  address: string;
  use: string;
}

const siteOf = (run: Run, { url }: Target): Site => ({ url, dir: run.record.dir, env: run.forgeEnv });

export const forgeOf = (run: Run, target: Target): Promise<Forge> => FORGES[target.forge].open(siteOf(run, target));

export async function trackerOf(run: Run, target: Target): Promise<Tracker> {
  const { tracker } = run.settings();
  return tracker ? TRACKERS[tracker].open(siteOf(run, target)) : (await forgeOf(run, target)).issues;
}

export const routeOf = ({ base, forkOwner }: Target, branch: string): Route => ({ branch, base, fork: forkOwner });

export async function mergeMethodFor(run: Run, forge: Forge, base: string): Promise<MergeMethod> {
  const [wanted, allowed] = [run.settings()['merge-method'], await forge.mergeMethods(base)];
  const method = allowed.find((each) => each === (wanted ?? each));
  if (method) return method;
  const problem = wanted ? `--merge-method ${wanted} is not allowed` : 'No way of merging is allowed';
  throw new RalphError(`${problem} into ${base}. ${forge.name} allows: ${allowed.join(', ') || 'none'}.`);
}

async function remotesOf(git: Git): Promise<Remote[]> {
  const lines = (await git.run(['remote', '--verbose'])).matchAll(/^(\S+)\t(\S+) \((fetch|push)\)/gm);
  return [...lines].map(([, name = '', address = '', use = '']) => ({ name, address, use }));
}

/** A remote called `upstream` on the same host is the repository that ours is a fork of. */
async function locate(run: Run, forge: ForgeName, remotes: Remote[], pushedTo: string): Promise<string> {
  const entry = FORGES[forge];
  if (entry.locate) return entry.locate(run.record.dir, run.forgeEnv);
  const upstream = remotes.find(
    ({ name, address }) => name === 'upstream' && addressOf(address)?.host === addressOf(pushedTo)?.host,
  );
  const url = webAddressOf(upstream?.address ?? pushedTo, serverIn(run.forgeEnv, entry.servers));
  if (!url) throw new RalphError(`The remote ${run.safe(pushedTo)} is not the address of a repository on a server.`);
  return url;
}

/** Throws unless the base is there. Without `wantedBase`, that is the default branch. */
async function findTarget(run: Run, remote: string, wantedBase: string | null): Promise<Target> {
  const git = remoteGit(run);
  const remotes = await remotesOf(git);
  const pushedTo = remotes.find(({ name, use }) => name === remote && use === 'push')?.address ?? '';
  const forge = run.settings().forge ?? (await detectForge(pushedTo, run.forgeEnv));
  const url = await locate(run, forge, remotes, pushedTo);
  // An ssh address lacks the folder that the server may live in.
  const isBase = (address: string): boolean => url.toLowerCase().endsWith(`/${addressOf(address)?.path.toLowerCase()}`);
  const upstream = remotes.find(({ address, use }) => use === 'fetch' && isBase(address))?.name;
  // With no remote for it, the repository was renamed and the old address still leads there.
  const forkOwner = upstream && !isBase(pushedTo) ? (addressOf(pushedTo)?.path ?? null) : null;
  const baseRemote = forkOwner && upstream ? upstream : remote;
  const base = wantedBase ?? (await defaultBranchOf(git, baseRemote));
  const listed = base && (await git.run(['ls-remote', baseRemote, `refs/heads/${base}`]));
  if (!base || !listed)
    throw new RalphError(
      `A pull request needs its base, ${base ?? 'a default branch'}, on ${baseRemote}. Push that first.`,
    );
  return { forge, url, base, baseRemote, remote, forkOwner };
}

/** The target, once it is known that the logins may do all that the run will ask of them. */
export async function checkTarget(run: Run, remote: string, wantedBase: string | null): Promise<Target> {
  const target = await findTarget(run, remote, wantedBase);
  const [forge, { merge, follow }] = [await forgeOf(run, target), run.settings()];
  await requirePush(remoteGit(run), remote);
  await forge.checkAccess(merge ? 'merge' : follow ? 'follow' : 'open', target.base);
  if (merge) await mergeMethodFor(run, forge, target.base);
  return target;
}
