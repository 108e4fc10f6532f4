// What a GitLab token and its user may do.
import { RalphError } from '../../loop/errors.js';
import { ifRefused } from '../refusal.js';
import { matchesStarPattern } from '../star-pattern.js';
import { DEVELOPER, type GitLabApi } from './api.js';

/** A level of 0 allows no one. */
interface Grant {
  access_level: number | null;
  user_id?: number | null;
  group_id?: number | null;
}

interface Protection {
  id: number;
  /** A branch, or a pattern with stars. */
  name: string;
  merge_access_levels: Grant[];
}

/** An OAuth token cannot describe itself. */
export async function requireScope(api: GitLabApi): Promise<void> {
  await api.settings();
  const token = await api.http
    .get<{ scopes: string[] }>('personal_access_tokens/self')
    .catch(ifRefused(null, 400, 404));
  if (token && !token.scopes.includes('api'))
    throw new RalphError(`GITLAB_TOKEN needs the scope api. It has ${token.scopes.join(', ')}.`);
}

export async function requireDeveloper(api: GitLabApi, purpose: string): Promise<void> {
  if ((await api.levelOf((await api.me()).id)) < DEVELOPER)
    throw new RalphError(`${purpose} needs the role Developer or higher in ${api.site.url}.`);
}

/** Whoever may push to a branch may merge into it, and any one of its rules is enough. Grants to groups are not judged. */
export async function requireMerging(api: GitLabApi, base: string): Promise<void> {
  if ((await api.get<{ can_push: boolean }>(`repository/branches/${encodeURIComponent(base)}`)).can_push) return;
  const protections = await api.all<Protection>('protected_branches').catch(ifRefused([], 403));
  const rules = protections.filter(({ name }) => matchesStarPattern(name, base));
  const { id } = await api.me();
  const level = await api.levelOf(id);
  const allows = ({ access_level, user_id, group_id }: Grant): boolean =>
    user_id ? user_id === id : Boolean(group_id || (access_level && level >= access_level));
  if (rules.length > 0 && !rules.some((rule) => rule.merge_access_levels.some(allows)))
    throw new RalphError(`The user of GITLAB_TOKEN may not merge into the protected branch ${base}.`);
}
