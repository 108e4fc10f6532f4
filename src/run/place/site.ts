// Where a run works: the checkout as it is, the checkout on another branch, or a worktree of its own.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { copyEntry } from '../../host/files.js';
import { Git } from '../../host/git/git.js';
import { readStatus } from '../../host/git/index-file.js';
import { findRepository, pushRemote, type Repository } from '../../host/git/repository.js';
import { once, readRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { findTaskFile } from '../project.js';
import type { Run } from '../run.js';
import { checkoutPath, runPath } from '../store/paths.js';
import { readyBranch, workBranch } from './branch.js';
import { claimCheckout, claimPath } from './claim.js';
import { isInput } from './roles.js';
import { addWorktree, furnish } from './worktrees.js';

export interface Site {
  /** The project folder to work in. */
  dir: string;
  repo: Repository | null;
  /** The branch that the user had checked out. */
  userBranch: string | null;
  /** The root of the user's checkout, when the run has a worktree of its own. */
  userRoot: string | null;
  remote: string | null;
  claim: string;
  /** Variables that give git an identity, where the user has none. */
  identity: Record<string, string>;
  /** What a person should know about the branch. */
  notes?: string[];
}

const NAME = 'ralph-client';
const EMAIL = 'ralph-client@localhost';
const OUR_IDENTITY = {
  GIT_AUTHOR_NAME: NAME,
  GIT_AUTHOR_EMAIL: EMAIL,
  GIT_COMMITTER_NAME: NAME,
  GIT_COMMITTER_EMAIL: EMAIL,
};

export async function identityFor(git: Git): Promise<Record<string, string>> {
  const known = await Promise.all(['AUTHOR', 'COMMITTER'].map((role) => git.attempt(['var', `GIT_${role}_IDENT`])));
  return known.every(({ ok }) => ok) ? {} : OUR_IDENTITY;
}

export const findSite = (ref: RunRef): Site | null => readRecord(runPath(ref, 'site.json'));

export function siteOf(run: Run): Site {
  const site = findSite(run.ref);
  if (!site) throw new RalphError('This run has not begun.');
  return site;
}

export function openSite(run: Run): Promise<Site> {
  return once(run.path('site.json'), async () => {
    const { dir } = run.record;
    // On record, because the branch is about to change.
    const repo = await once(run.path('found.json'), () => findRepository(dir, run.env));
    const claim = claimPath(dir, repo);
    claimCheckout(run, claim);
    const site: Site = { dir, repo, userBranch: null, userRoot: null, remote: null, claim, identity: {} };
    if (!repo) return site;

    const settings = run.settings();
    const git = new Git(repo.root, run.env);
    const remote = settings.push || settings.pr ? await pushRemote(dir) : null;
    const onGit: Site = { ...site, userBranch: repo.branch, remote, identity: await identityFor(git) };
    const branch = workBranch(settings, repo.branch);
    if (!branch) return onGit;
    const author = new Git(repo.root, { ...run.env, ...onGit.identity });
    const { fresh, notes } =
      branch === repo.branch ? { fresh: false, notes: [] } : await readyBranch(run, author, branch, onGit);
    if (settings.worktree) return openWorktree(run, { ...onGit, notes }, git, branch, fresh);
    await git.run(['switch', '--quiet', ...((await git.resolve(branch)) ? [branch] : ['-C', branch])]);
    return { ...onGit, notes, repo: { ...repo, branch } };
  });
}

async function openWorktree(run: Run, site: Site, git: Git, branch: string, fresh: boolean): Promise<Site> {
  const root = checkoutPath(run.ref.loop, 'worktree');
  await addWorktree(git, root, [branch]);
  const prefix = relative(git.root, site.dir);
  const settings = run.settings();
  const taskFile = findTaskFile(site.dir, settings, site.userBranch);
  const dirty = (await readStatus(git)).files.filter((file) => isInput(settings, prefix, file));
  for (const path of [...dirty.map((file) => file.path), ...(taskFile ? [join(prefix, taskFile)] : [])]) {
    // A branch that has work of its own also has the newer plan.
    const wanted = existsSync(join(git.root, path)) && (fresh || !existsSync(join(root, path)));
    if (wanted && !path.startsWith('..')) copyEntry(join(git.root, path), join(root, path));
  }
  const dir = join(root, prefix);
  const moved = { ...site, dir, repo: await findRepository(root, run.env), userRoot: git.root };
  await furnish(run, moved, run.path('setup'));
  return moved;
}
