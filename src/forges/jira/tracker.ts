import { RalphError } from '../../loop/errors.js';
import type { Note } from '../comment.js';
import { issueKeyOf } from '../issue-ids.js';
import type { Issue, ListedIssue, Tracker } from '../tracker.js';
import { JIRA, JiraApi, timeOf } from './api.js';
import { documentOf } from './document.js';
import { isBlocked, isDone, readIssue, type Fields, type Status } from './read-issue.js';

interface Found {
  issues: { key: string; fields: Fields }[];
  nextPageToken?: string | null;
}

const PERMISSIONS = [
  'BROWSE_PROJECTS',
  'ADD_COMMENTS',
  'EDIT_OWN_COMMENTS',
  'TRANSITION_ISSUES',
  'LINK_ISSUES',
  'ASSIGN_ISSUES',
];
/** Statuses of the category `done` that do not mean done. */
const GIVEN_UP = /won.?t|cancel|reject|declin|duplicate|invalid|abandon/i;

export class JiraTracker implements Tracker {
  readonly name = JIRA;
  private readonly api: JiraApi;

  constructor(env: NodeJS.ProcessEnv) {
    this.api = new JiraApi(env);
  }

  /** With no project named, Jira says whether the user has a permission in any. */
  async checkAccess(): Promise<void> {
    await this.api.me();
    const { permissions } = await this.api.http.get<{
      permissions: Record<string, { name: string; havePermission: boolean }>;
    }>(`mypermissions?permissions=${PERMISSIONS.join()}`);
    const missing = Object.values(permissions).flatMap(({ name, havePermission }) => (havePermission ? [] : name));
    if (missing.length > 0) throw new RalphError(`The Jira user lacks these permissions: ${missing.join(', ')}.`);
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
    const issues: ListedIssue[] = [];
    let nextPageToken: string | undefined;
    do {
      const found = await this.api.http.json<Found>('POST', 'search/jql', { ...search, nextPageToken });
      for (const { key, fields } of found.issues) {
        const times = { createdAt: timeOf(fields.created), updatedAt: timeOf(fields.updated) };
        issues.push({ id: key, ...times, priority: issues.length, isBlocked: isBlocked(fields) });
      }
      nextPageToken = found.nextPageToken ?? undefined;
    } while (nextPageToken);
    return { issues, requests: 1 + Math.floor(issues.length / 100) };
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
    return this.move(id, 'indeterminate', /progress/i);
  }

  /** A link with the same global id replaces the one before. */
  async link(id: string, url: string): Promise<void> {
    await this.api.http.send('POST', `issue/${id}/remotelink`, {
      globalId: url,
      object: { url, title: 'Pull request' },
    });
  }

  finish(id: string): Promise<void> {
    return this.move(id, 'done', /done|resolved/i);
  }

  referenceTo(id: string): string {
    return id;
  }

  commentCommand(): null {
    return null;
  }

  /** Each issue has its own transitions. Of those into the category, one with the usual name is preferred. */
  private async move(id: string, category: string, usual: RegExp): Promise<void> {
    const { status } = (await this.api.http.get<{ fields: Fields }>(`issue/${id}?fields=status`)).fields;
    if (isDone(status) || status.statusCategory.key === category) return;
    const { transitions } = await this.api.http.get<{ transitions: { id: string; to: Status }[] }>(
      `issue/${id}/transitions`,
    );
    const fitting = transitions.filter(({ to }) => to.statusCategory.key === category && !GIVEN_UP.test(to.name));
    const chosen = fitting.find(({ to }) => usual.test(to.name)) ?? fitting[0];
    if (!chosen) throw new RalphError(`${id} has no transition from ${status.name} to a status that fits.`);
    await this.api.http.send('POST', `issue/${id}/transitions`, { transition: { id: chosen.id } });
  }
}
