// Whether gh can do what a run will ask of it. A fine-grained token does not tell its permissions, so each is tried.
import { findProgram } from '../../host/install.js';
import { RalphError } from '../../loop/errors.js';
import type { Use } from '../forge.js';
import { explained, ifRefused } from '../refusal.js';
import type { GitHubApi } from './api.js';
import { Gh } from './gh.js';

export function locate(dir: string, env: NodeJS.ProcessEnv): Promise<string> {
  if (!findProgram('gh', env))
    throw new RalphError(
      'Pull requests on GitHub need its CLI, gh, on PATH. For GitLab or Gitea, set GITLAB_TOKEN or GITEA_TOKEN, or give --forge.',
    );
  return new Gh({ url: '', dir, env })
    .run(['repo', 'view', '--json', 'url', '--jq', '.url'])
    .catch(explained('gh cannot reach this repository. Check the login with `gh auth status`, or give --forge.'));
}

const lacks = (permission: string): string => `The GitHub token lacks the permission "${permission}".`;

/** An empty request makes nothing. It is refused as invalid if the token may write there, and as forbidden if not. */
export async function requireWrite({ gh }: GitHubApi, path: string, permission: string): Promise<void> {
  await gh
    .rest('POST', path, {})
    .catch(ifRefused('', 422))
    .catch(explained(lacks(`${permission}: read and write`)));
}

export async function requireWriterRole(api: GitHubApi, purpose: string): Promise<void> {
  const { viewerPermission } = await api.query<{ viewerPermission: string | null }>('', 'viewerPermission', {});
  // An app's token has no role.
  if (viewerPermission === 'READ' || viewerPermission === 'TRIAGE')
    throw new RalphError(`${purpose} needs write access to ${api.site.url}, which gh's login does not have.`);
}

export async function checkAccess(api: GitHubApi, use: Use, base: string): Promise<void> {
  await requireWrite(api, 'pulls', 'Pull requests');
  if (use === 'open') return;
  const commit = `commits/${encodeURIComponent(base)}`;
  const reads = {
    [`${commit}/check-runs`]:
      "The GitHub token cannot read check runs. In a private repository a fine-grained token never can: use `gh auth login`, a classic token or an app's.",
    [`${commit}/status`]: lacks('Commit statuses: read'),
    'actions/runs': lacks('Actions: read'),
  };
  for (const [path, advice] of Object.entries(reads))
    // An Enterprise Server may have no Actions.
    await api.gh.rest('GET', `${path}?per_page=1`).catch(ifRefused('', 404)).catch(explained(advice));
  if (use !== 'merge') return;
  await requireWriterRole(api, '--merge');
  await requireWrite(api, 'git/refs', 'Contents');
}
