import type { Note } from '../comment.js';
import { issueKeyOf } from '../issue-ids.js';
import { inUtc } from '../time.js';
import type { Issue, ListedIssue, Tracker } from '../tracker.js';
import { checkAccess } from './access.js';
import { JIRA, JiraApi } from './api.js';
import { documentOf } from './document.js';
import { move } from './move.js';
import { isBlocked, readIssue, type Fields } from './read-issue.js';

interface Found {
  issues: { key: string; fields: Fields }[];
  nextPageToken?: string | null;
}

export class JiraTracker implements Tracker {
  readonly name = JIRA;
  private readonly api: JiraApi;

  constructor(env: NodeJS.ProcessEnv) {
    this.api = new JiraApi(env);
  }

  checkAccess(): Promise<void> {
    return checkAccess(this.api);
  }

  idOf(typed: string): string {
    return issueKeyOf(typed);
  }

  /** A site has its own priorities in its own order, so the search sorts, and an issue's place is its priority. */
  async list(label: string): ReturnType<Tracker['list']> {
    // A token that has expired would find no issue, and no error.
    await this.api.me();
    const jql = `labels = ${JSON.stringify(label)} AND statusCategory != Done ORDER BY priority DESC, created ASC`;
    const search = { jql, fields: ['created', 'updated', 'issuelinks'], maxResults: 100 };
    const issues = new Map<string, ListedIssue>();
    let requests = 0;
    let nextPageToken: string | undefined;
    do {
      const found = await this.api.http.json<Found>('POST', 'search/jql', { ...search, nextPageToken });
      for (const { key, fields } of found.issues) {
        const times = { createdAt: inUtc(fields.created), updatedAt: inUtc(fields.updated) };
        if (!issues.has(key))
          issues.set(key, { id: key, ...times, priority: issues.size, isBlocked: isBlocked(fields) });
      }
      requests++;
      nextPageToken = found.nextPageToken ?? undefined;
    } while (nextPageToken);
    return { issues: [...issues.values()], requests };
  }

  read(id: string): Promise<Issue> {
    return readIssue(this.api, id);
  }

  async comment(id: string, note: Note, replaces: string | null): Promise<void> {
    const body = { body: documentOf(note) };
    if (replaces) await this.api.http.send('PUT', `issue/${id}/comment/${replaces}`, body);
    else await this.api.http.send('POST', `issue/${id}/comment`, body);
  }

  claim(id: string): Promise<void> {
    return move(this.api, id, 'indeterminate');
  }

  /** A link with the same global id replaces the one before. */
  async link(id: string, url: string): Promise<void> {
    await this.api.http.send('POST', `issue/${id}/remotelink`, {
      globalId: url,
      object: { url, title: 'Pull request' },
    });
  }

  finish(id: string): Promise<void> {
    return move(this.api, id, 'done');
  }

  referenceTo(id: string): string {
    return id;
  }

  commentCommand(): null {
    return null;
  }
}
