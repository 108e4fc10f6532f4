// GitLab's REST API, for one project.
import { RalphError } from '../../loop/errors.js';
import { serverIn } from '../address.js';
import { NOBODY, type Comment, type Person } from '../comment.js';
import type { Site } from '../forge.js';
import { HttpApi, requireVariable } from '../http.js';
import { explained, ifRefused } from '../refusal.js';

export const GITLAB = 'GitLab';

export type User = { id: number; username: string } | null;

export interface NoteNode {
  id: number;
  body: string;
  author: User;
  created_at: string;
  /** Written by GitLab, about something that the author did. */
  system: boolean;
}

export interface Project {
  id: number;
  builds_access_level: string;
  ci_config_path: string | null;
  merge_method: string;
  squash_option: string;
}

interface AccessRule {
  access_level: number;
  user_id?: number | null;
  group_id?: number | null;
}

const DEVELOPER = 30;
/** The users of project and group tokens, and service accounts. */
const BOT_NAME = /^(?:project|group)_\d+_bot|^service_account_/;

export const projectPath = (path: string | number): string => `projects/${encodeURIComponent(path)}`;

export class GitLabApi {
  readonly http: HttpApi;
  readonly project: string;
  /** The folder that the server lives in, which is part of an https remote's path. */
  private readonly folder: string;

  /** Groups nest, so only a variable can say that the server lives in a folder of its host. */
  constructor(
    readonly site: Site,
    serverVariables: readonly string[],
  ) {
    const named = serverIn(site.env, serverVariables);
    const server = named && site.url.startsWith(`${named}/`) ? named : new URL(site.url).origin;
    const env = { GITLAB_TOKEN: site.env.GITLAB_TOKEN || site.env.GITLAB_ACCESS_TOKEN };
    const token = requireVariable(env, 'GITLAB_TOKEN', `an access token for ${server}, with the scope api`);
    this.http = new HttpApi(GITLAB, `${server}/api/v4/`, `Bearer ${token}`, site.env);
    this.project = projectPath(site.url.slice(server.length + 1));
    this.folder = new URL(`${server}/`).pathname.slice(1);
  }

  /** Another project, by the path in its remote's address. */
  projectAt(path: string): string {
    return projectPath(path.startsWith(this.folder) ? path.slice(this.folder.length) : path);
  }

  get<T>(path: string): Promise<T> {
    return this.http.get<T>(`${this.project}/${path}`);
  }

  send<T>(method: string, path: string, body: object): Promise<T> {
    return this.http.json<T>(method, `${this.project}/${path}`, body);
  }

  /** A whole list. Pages shift when an item is added, so one may come twice. */
  async all<T extends { id: number | string }>(path: string, project = this.project): Promise<T[]> {
    const items = new Map<T['id'], T>();
    for (let page: string | undefined = '1'; page;) {
      const answer = await this.http.send(
        'GET',
        `${project}/${path}${path.includes('?') ? '&' : '?'}per_page=100&page=${page}`,
      );
      for (const item of this.http.parse<T[]>(answer)) items.set(item.id, item);
      page = answer.headers.get('x-next-page');
    }
    return [...items.values()];
  }

  settings(): Promise<Project> {
    return this.http.get<Project>(this.project).catch(explained(`GITLAB_TOKEN cannot read ${this.site.url}.`));
  }

  /** An OAuth token cannot describe itself. */
  async requireScope(): Promise<void> {
    await this.settings();
    const token = await this.http.get<{ scopes: string[] }>('personal_access_tokens/self').catch(ifRefused(null));
    if (token && !token.scopes.includes('api'))
      throw new RalphError(`GITLAB_TOKEN needs the scope api. It has ${token.scopes.join(', ')}.`);
  }

  async requireDeveloper(purpose: string): Promise<void> {
    if ((await this.levelOf((await this.me()).id)) < DEVELOPER)
      throw new RalphError(`${purpose} needs the role Developer or higher in ${this.site.url}.`);
  }

  /** A default branch is protected from the start, and only maintainers merge into it. Rules for groups are not judged. */
  async requireMerging(base: string): Promise<void> {
    const path = `protected_branches/${encodeURIComponent(base)}`;
    const rules = (await this.get<{ merge_access_levels: AccessRule[] }>(path).catch(ifRefused(null)))
      ?.merge_access_levels;
    const { id } = await this.me();
    const level = await this.levelOf(id);
    const allows = ({ access_level, user_id, group_id }: AccessRule): boolean =>
      user_id ? user_id === id : Boolean(group_id) || (access_level > 0 && level >= access_level);
    if (rules && !rules.some(allows)) throw new RalphError(`The user of GITLAB_TOKEN may not merge into ${base}.`);
  }

  async personOf(user: User): Promise<Person> {
    if (!user) return NOBODY;
    const person = { name: user.username, isUs: user.id === (await this.me()).id };
    if (BOT_NAME.test(user.username)) return { ...person, role: 'bot' };
    return { ...person, role: person.isUs || (await this.levelOf(user.id)) >= DEVELOPER ? 'writer' : 'other' };
  }

  async commentOf({ id, body, author, created_at }: NoteNode): Promise<Comment> {
    return { id: String(id), body, at: created_at, author: await this.personOf(author) };
  }

  private me(): Promise<{ id: number }> {
    return this.http.remember('user');
  }

  /** `all` includes those who are members through a group. */
  private levelOf(userId: number): Promise<number> {
    return this.http.remember(`${this.project} ${userId}`, async () => {
      const member = await this.get<{ access_level: number }>(`members/all/${userId}`).catch(ifRefused(null, 404));
      return member?.access_level ?? 0;
    });
  }
}
