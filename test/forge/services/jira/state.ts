// What a Jira Cloud site with one project holds.
import { Clock } from '../clock.js';
import type { Loopback } from '../loopback.js';
import { Refused, Routes } from '../routes.js';
import type { Document } from './documents.js';

const userCalled = (displayName: string, accountType = 'atlassian') => ({
  accountId: `712020:${displayName}`,
  displayName,
  accountType,
});

/** The stranger has an account and may comment, but cannot be assigned an issue. */
export const USERS = {
  runner: userCalled('runner'),
  maintainer: userCalled('maintainer'),
  stranger: userCalled('stranger'),
  customer: userCalled('customer', 'customer'),
  automation: userCalled('automation', 'app'),
};
export const ASSIGNABLE = [USERS.runner, USERS.maintainer, USERS.automation];

export type User = (typeof USERS)['runner'];

/** A wrong token makes an anonymous visitor. */
export interface Caller {
  isAnonymous: boolean;
}

const CATEGORIES = {
  'To Do': 'new',
  'In Review': 'indeterminate',
  'In Progress': 'indeterminate',
  "Won't Do": 'done',
  Done: 'done',
};

export type Status = keyof typeof CATEGORIES;

export const statusShape = (name: Status) => ({ name, statusCategory: { key: CATEGORIES[name] } });

export interface Transition {
  id: string;
  to: Status;
  needsResolution?: boolean;
}

interface ChangedField {
  field: string;
  fieldId: string;
  fromString: string | null;
  toString: string | null;
}

export interface Issue {
  id: string;
  key: string;
  summary: string;
  description: Document | null;
  status: Status;
  resolution?: string;
  /** The place in the site's order, with the highest first. */
  priority: number;
  labels: string[];
  creator: User;
  created: string;
  updated: string;
  blockers: Issue[];
  histories: { author: User; created: string; items: ChangedField[] }[];
  comments: { id: string; author: User; created: string; body: Document }[];
  links: { globalId?: string; url: string }[];
  notified: string[];
}

export const refusal = (status: number, message: string) =>
  new Refused([status, { errorMessages: [message], errors: {} }]);

export class Jira {
  readonly routes = new Routes<Caller>('/rest/api/3', 'jira.json');
  readonly issues: Issue[] = [];
  /** The runner's. */
  readonly permissions = new Set([
    'BROWSE_PROJECTS',
    'ADD_COMMENTS',
    'EDIT_OWN_COMMENTS',
    'TRANSITION_ISSUES',
    'LINK_ISSUES',
    'ASSIGN_ISSUES',
  ]);
  /** The statuses that each one leads to. */
  readonly workflow: Partial<Record<Status, Omit<Transition, 'id'>[]>> = {
    'To Do': [{ to: "Won't Do" }, { to: 'In Review' }, { to: 'In Progress' }, { to: 'Done' }],
    'In Progress': [{ to: 'To Do' }, { to: "Won't Do" }, { to: 'In Review' }, { to: 'Done' }],
    'In Review': [{ to: 'In Progress' }, { to: 'Done' }],
    Done: [{ to: 'In Progress' }],
  };
  private readonly clock = new Clock();
  private lastId = 10_000;

  constructor(readonly server: Loopback) {}

  nextId(): string {
    return String(++this.lastId);
  }

  /** In the user's zone, with no colon in the offset. */
  now(): string {
    return new Date(Date.parse(this.clock.now()) - 8 * 3600_000).toISOString().replace('Z', '-0800');
  }

  issue(idOrKey: string, caller?: Caller): Issue {
    const issue = this.issues.find(({ id, key }) => [id, key].includes(idOrKey.toUpperCase()));
    if (!issue || caller?.isAnonymous) throw refusal(404, 'There is no such issue, or you may not see it.');
    return issue;
  }

  addIssue(fields: Partial<Issue> & Pick<Issue, 'summary' | 'creator'>): Issue {
    const now = this.now();
    this.issues.push({
      id: this.nextId(),
      key: `ENG-${this.issues.length + 1}`,
      description: null,
      status: 'To Do',
      priority: 2,
      created: now,
      updated: now,
      labels: [],
      blockers: [],
      histories: [],
      comments: [],
      links: [],
      notified: [],
      ...fields,
    });
    return this.issues.at(-1)!;
  }

  addComment(issue: Issue, author: User, body: Document): Issue['comments'][number] {
    issue.updated = this.now();
    issue.comments.push({ id: this.nextId(), author, created: issue.updated, body });
    return issue.comments.at(-1)!;
  }

  record(
    issue: Issue,
    author: User,
    field: string,
    fromString: string | null,
    toString: string | null,
    fieldId = field,
  ): void {
    issue.updated = this.now();
    issue.histories.push({ author, created: issue.updated, items: [{ field, fieldId, fromString, toString }] });
  }

  setLabels(issue: Issue, author: User, labels: string[]): void {
    this.record(issue, author, 'labels', issue.labels.join(' '), labels.join(' '));
    issue.labels = labels;
  }

  setStatus(issue: Issue, author: User, status: Status): void {
    this.record(issue, author, 'status', issue.status, status);
    issue.status = status;
  }

  /** Their ids differ from issue to issue, and from status to status. */
  transitionsOf({ id, status }: Issue): Transition[] {
    const from = Object.keys(CATEGORIES).indexOf(status);
    const allowed = this.permissions.has('TRANSITION_ISSUES') ? (this.workflow[status] ?? []) : [];
    return allowed.map((transition, index) => ({ id: `${id}${from}${index}`, ...transition }));
  }

  /** Only the fields that are asked for. A link has the other issue, on the side that it is on. */
  issueShape(issue: Issue, wanted: string[]) {
    const { id, key, summary, description, labels, creator, created, updated } = issue;
    const type = { name: 'Blocks', inward: 'is blocked by', outward: 'blocks' };
    const brief = (other: Issue) => ({ key: other.key, fields: { status: statusShape(other.status) } });
    const blocked = this.issues.filter(({ blockers }) => blockers.some((each) => each.id === id));
    const issuelinks = [
      ...issue.blockers.map((other) => ({ type, inwardIssue: brief(other) })),
      ...blocked.map((other) => ({ type, outwardIssue: brief(other) })),
    ];
    const all = {
      summary,
      description,
      labels,
      creator,
      created,
      updated,
      issuelinks,
      status: statusShape(issue.status),
    };
    const fields = Object.fromEntries(Object.entries(all).filter(([name]) => wanted.includes(name)));
    return wanted.length > 0 ? { id, key, fields } : { id };
  }
}
