// Whether a pull request has CI that is configured and has not run.
import { parse } from 'yaml';
import type { Forge, Pull } from '../../forges/forge.js';
import type { Git } from '../../host/git/git.js';

/** Services that report to any forge. */
const OUTSIDE_CI = [
  '.circleci/config.yml',
  '.drone.yml',
  '.woodpecker.yml',
  '.woodpecker',
  '.buildkite',
  'Jenkinsfile',
];

type Triggers = Record<string, Record<string, unknown> | null>;

function runsOnAnyBranch(filters: Record<string, unknown>): boolean {
  if ('branches' in filters) return [filters.branches].flat().includes('**');
  return 'branches-ignore' in filters || !('tags' in filters || 'tags-ignore' in filters);
}

/** A workflow that runs only on a schedule, for tags or for named branches has nothing to say about a request. */
export function runsOnRequests(workflow: string): boolean {
  try {
    const { on } = parse(workflow, { logLevel: 'error' }) as { on: string | string[] | Triggers };
    const triggers: Triggers =
      typeof on === 'string' || Array.isArray(on) ? Object.fromEntries([on].flat().map((name) => [name, null])) : on;
    if ('pull_request' in triggers || 'pull_request_target' in triggers) return true;
    return 'push' in triggers && runsOnAnyBranch(triggers.push ?? {});
  } catch {
    // One that does not read was meant to run.
    return true;
  }
}

async function configuredIn(git: Git, commit: string, paths: string[]): Promise<string | null> {
  if (paths.length === 0) return null;
  for (const path of await git.list(['ls-tree', '-rz', '--name-only', '--full-tree', commit, '--', ...paths])) {
    if (!path.includes('/workflows/')) return path;
    if (/\.ya?ml$/.test(path) && runsOnRequests(await git.run(['show', `${commit}:${path}`]))) return path;
  }
  return null;
}

/** `fetchCommits` gives the request's head and its base, so that deleting a workflow does not get round it. */
export async function missingCi(
  git: Git,
  forge: Forge,
  { checks }: Pull,
  fetchCommits: () => Promise<string[]>,
): Promise<string | null> {
  if (checks.some(({ job }) => job !== null)) return null;
  const { paths, hint } = await forge.ownCi();
  for (const commit of await fetchCommits()) {
    const own = await configuredIn(git, commit, paths);
    if (own) return `CI, which ${own} configures and which has not started. ${hint}`;
    const outside = checks.length === 0 && (await configuredIn(git, commit, OUTSIDE_CI));
    if (outside) return `CI, which ${outside} configures and which has not reported`;
  }
  return null;
}
