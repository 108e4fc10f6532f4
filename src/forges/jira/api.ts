// Jira Cloud's REST API.
import { RalphError } from '../../loop/errors.js';
import { serverIn } from '../address.js';
import { NOBODY, type Person } from '../comment.js';
import { HttpApi, requireVariable } from '../http.js';
import { explained } from '../refusal.js';

export const JIRA = 'Jira';

/** The type is `atlassian` for a person, `customer` for a service desk's outsider, or `app`. */
export type User = { accountId: string; displayName: string; accountType: string } | null | undefined;

const SCOPED_TOKENS = 'A token with scopes works only if JIRA_URL is https://api.atlassian.com/ex/jira/CLOUD_ID.';

export class JiraApi {
  readonly http: HttpApi;

  constructor(env: NodeJS.ProcessEnv) {
    const server = serverIn(env, ['JIRA_URL', 'JIRA_BASE_URL']);
    if (!server) throw new RalphError("Set JIRA_URL to the site's address, such as https://example.atlassian.net.");
    const email = requireVariable(env, 'JIRA_EMAIL', 'the address that you sign in to Jira with');
    const token = requireVariable(env, 'JIRA_API_TOKEN', 'an API token of that account');
    this.http = new HttpApi(JIRA, `${server}/rest/api/3/`, `Basic ${btoa(`${email}:${token}`)}`, env);
  }

  /** Most of the API takes a wrong token for an anonymous visitor, and finds nothing. This request refuses it. */
  me(): Promise<{ accountId: string }> {
    return this.http
      .get<{ accountId: string }>('myself')
      .catch(explained(`JIRA_EMAIL and JIRA_API_TOKEN are not accepted. ${SCOPED_TOKENS}`));
  }

  /** JIRA_URL may be Atlassian's gateway, which serves no pages. */
  async addressOf(issue: string): Promise<string> {
    return `${(await this.http.remember<{ baseUrl: string }>('serverInfo')).baseUrl}/browse/${issue}`;
  }

  /** A whole list that is paged by offset. A page may be short, and an item is passed over after one is removed. */
  async all<T>(path: string, field: string): Promise<T[]> {
    const address = `${path}${path.includes('?') ? '&' : '?'}maxResults=100`;
    const items: T[] = [];
    for (let lastTotal = 0; ;) {
      const page = await this.http.get<Record<string, unknown>>(`${address}&startAt=${items.length}`);
      const [more, total] = [page[field] as T[], Number(page.total)];
      if (total < lastTotal) return this.all(path, field);
      items.push(...more);
      if (more.length === 0 || items.length >= total) return items;
      lastTotal = total;
    }
  }

  /** Only an administrator may ask for another user's permissions, so a writer is someone who can be assigned the issue. */
  async personOf(user: User, issue: string): Promise<Person> {
    if (!user) return NOBODY;
    const { accountId, displayName, accountType } = user;
    const person = {
      name: displayName,
      isUs: accountId === (await this.http.remember('me', () => this.me())).accountId,
    };
    if (accountType !== 'atlassian') return { ...person, role: accountType === 'app' ? 'bot' : 'other' };
    const query = new URLSearchParams({ issueKey: issue, accountId });
    const found = person.isUs ? [user] : await this.http.remember<User[]>(`user/assignable/search?${query.toString()}`);
    return { ...person, role: found.some((each) => each?.accountId === accountId) ? 'writer' : 'other' };
  }
}
