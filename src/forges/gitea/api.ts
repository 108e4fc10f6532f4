// Gitea's REST API, for one repository.
import { RalphError } from '../../loop/errors.js';
import { NOBODY, type Comment, type Person } from '../comment.js';
import type { Site } from '../forge.js';
import { HttpApi, requireVariable } from '../http.js';
import { explained, ifRefused } from '../refusal.js';
import { inUtc } from '../time.js';

export const GITEA = 'Gitea';

export type User = { id: number; login: string } | null;

export interface CommentNode {
  id: number;
  body: string;
  user: User;
  created_at: string;
}

export interface Repository {
  private: boolean;
  permissions: { admin: boolean; push: boolean };
  has_actions: boolean;
  allow_squash_merge: boolean;
  allow_merge_commits: boolean;
  allow_rebase: boolean;
}

interface Team {
  name: string;
  permission: string;
  units_map: Record<string, string> | null;
}

const ACTIONS_USER_ID = -2;
const PAGE_SIZE = 50;
const WRITING = ['write', 'admin', 'owner'];

export class GiteaApi {
  readonly http: HttpApi;
  /** The repository's path in the API. */
  readonly repo: string;

  /** The server may live in a folder of its host, so the repository is the last two parts of the address. */
  constructor(readonly site: Site) {
    const [, server, path] = /^(.*)\/([^/]+\/[^/]+)$/.exec(site.url) ?? [];
    const env = { GITEA_TOKEN: site.env.GITEA_TOKEN || site.env.GITEA_SERVER_TOKEN };
    const token = requireVariable(env, 'GITEA_TOKEN', `an access token for ${server}`);
    this.http = new HttpApi(GITEA, `${server}/api/v1/`, `token ${token}`, site.env);
    this.repo = `repos/${path}`;
  }

  get<T>(path: string): Promise<T> {
    return this.http.get<T>(`${this.repo}/${path}`);
  }

  send<T>(method: string, path: string, body: object): Promise<T> {
    return this.http.json<T>(method, `${this.repo}/${path}`, body);
  }

  /**
   * A whole list. A server may cap the size of a page, and the counts in its headers are not all true, so pages are read
   * until one brings nothing new.
   */
  async all<T extends { id: number }>(path: string, pick = (page: unknown) => page as T[] | null): Promise<T[]> {
    const items = new Map<number, T>();
    for (let [page, known] = [1, -1]; items.size > known; page++) {
      known = items.size;
      const query = `${path.includes('?') ? '&' : '?'}limit=${PAGE_SIZE}&page=${page}`;
      for (const item of pick(await this.get(path + query)) ?? []) items.set(item.id, item);
    }
    return [...items.values()];
  }

  repository(): Promise<Repository> {
    return this.http.get<Repository>(this.repo).catch(explained(`GITEA_TOKEN cannot read ${this.site.url}.`));
  }

  /** An empty request makes nothing. It is refused as invalid if the token has the scope, and as forbidden if not. */
  async requireScope(path: string, scope: string): Promise<void> {
    await this.send('POST', path, {})
      .catch(ifRefused(null, 422))
      .catch(explained(`GITEA_TOKEN needs the scope ${scope}.`));
  }

  /** Throws unless it can be told who we are, and who may write. */
  async requirePeople(): Promise<void> {
    await this.me();
    if ((await this.repository()).permissions.admin) return;
    // A person's repository has no teams, and Gitea refuses the question.
    const teams = await this.get<Team[]>('teams').catch(ifRefused([], 405));
    const reading = teams.find(
      ({ permission, units_map }) => !WRITING.includes(units_map?.['repo.code'] ?? permission),
    );
    if (reading)
      throw new RalphError(
        `Gitea tells only an administrator of ${this.site.url} who may write, and the team ${reading.name} may not. Use an administrator's token.`,
      );
  }

  async personOf(user: User): Promise<Person> {
    if (!user || user.id === -1) return NOBODY;
    const person = { name: user.login, isUs: user.id === (await this.me()).id };
    if (user.id === ACTIONS_USER_ID) return { ...person, role: 'bot' };
    return { ...person, role: person.isUs || (await this.canWrite(user.login)) ? 'writer' : 'other' };
  }

  async commentOf({ id, body, user, created_at }: CommentNode): Promise<Comment> {
    return { id: String(id), body, at: inUtc(created_at), author: await this.personOf(user) };
  }

  private me(): Promise<{ id: number }> {
    return this.http.remember<{ id: number }>('user').catch(explained('GITEA_TOKEN needs the scope read:user.'));
  }

  /** Only an administrator may ask for a permission. Others see who can be assigned: writers, and teams that only read. */
  private canWrite(login: string): Promise<boolean> {
    return this.http.remember(`${this.repo} ${login}`, async () => {
      const answer = await this.get<{ permission: string }>(`collaborators/${login}/permission`)
        .catch(ifRefused({ permission: 'none' }, 404))
        .catch(ifRefused(null, 403));
      if (answer) return WRITING.includes(answer.permission);
      return (await this.get<User[]>('assignees')).some((user) => user?.login === login);
    });
  }
}
