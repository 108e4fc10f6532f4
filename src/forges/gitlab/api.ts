// GitLab's REST API, for one project.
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

export const DEVELOPER = 30;
/** GitLab's own reviewer, which is a member of no project. */
const REVIEW_BOT = 'GitLabDuo';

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

  /** A whole list. Pages shift: an item comes twice after one is added, and is passed over after one is removed. */
  async all<T extends { id: number | string }>(path: string, project = this.project): Promise<T[]> {
    const address = `${project}/${path}${path.includes('?') ? '&' : '?'}per_page=100`;
    const items = new Map<T['id'], T>();
    let lastTotal = 0;
    for (let page: string | undefined = '1'; page;) {
      const answer = await this.http.send('GET', `${address}&page=${page}`);
      const total = Number(answer.headers.get('x-total'));
      if (total < lastTotal) return this.all(path, project);
      for (const item of this.http.parse<T[]>(answer)) items.set(item.id, item);
      lastTotal = total;
      page = answer.headers.get('x-next-page');
    }
    return [...items.values()];
  }

  settings(): Promise<Project> {
    return this.http.get<Project>(this.project).catch(explained(`GITLAB_TOKEN cannot read ${this.site.url}.`));
  }

  /** Anyone can have a bot, so one that is not a member is a stranger. */
  async personOf(user: User): Promise<Person> {
    if (!user) return NOBODY;
    const person = { name: user.username, isUs: user.id === (await this.me()).id };
    const level = await this.levelOf(user.id);
    if ((level > 0 || user.username === REVIEW_BOT) && (await this.isBot(user.id))) return { ...person, role: 'bot' };
    return { ...person, role: person.isUs || level >= DEVELOPER ? 'writer' : 'other' };
  }

  async commentOf({ id, body, author, created_at }: NoteNode): Promise<Comment> {
    return { id: String(id), body, at: created_at, author: await this.personOf(author) };
  }

  me(): Promise<{ id: number }> {
    return this.http.remember('user');
  }

  /** `all` includes those who are members through a group. */
  levelOf(userId: number): Promise<number> {
    return this.http.remember(`${this.project} ${userId}`, async () => {
      const member = await this.get<{ access_level: number }>(`members/all/${userId}`).catch(ifRefused(null, 404));
      return member?.access_level ?? 0;
    });
  }

  /** A service account can have any name, and a note does not say what its author is. */
  private async isBot(userId: number): Promise<boolean> {
    return (await this.http.remember<{ bot: boolean }>(`users/${userId}`)).bot;
  }
}
