// What a Linear workspace with one team holds. Fields have the schema's names.
import { randomUUID } from 'node:crypto';
import { GraphQLError } from 'graphql';
import { Clock } from '../clock.js';
import type { Loopback } from '../loopback.js';

/** Changes in this time count as part of making the issue, and are in no history. */
export const CREATION_MS = 3 * 60_000;

const userCalled = (name: string, more = {}) => ({
  id: randomUUID(),
  name,
  isMe: false,
  guest: false,
  app: false,
  ...more,
});

export const USERS = {
  runner: userCalled('runner', { isMe: true }),
  maintainer: userCalled('maintainer'),
  stranger: userCalled('stranger', { guest: true }),
  agent: userCalled('agent', { app: true }),
};

export type User = (typeof USERS)['runner'];
type Named = { name: string };

/** The API does not list them in their order. */
export const STATES = [
  { name: 'In Review', type: 'started', position: 1002 },
  { name: 'Duplicate', type: 'duplicate', position: 5 },
  { name: 'Canceled', type: 'canceled', position: 4 },
  { name: 'Done', type: 'completed', position: 3 },
  { name: 'In Progress', type: 'started', position: 2 },
  { name: 'Todo', type: 'unstarted', position: 1 },
].map((state) => ({ id: randomUUID(), ...state }));

export const stateCalled = (name: string) => STATES.find((state) => state.name === name)!;

export interface Comment {
  id: string;
  body: string;
  createdAt: string;
  user: User | null;
  externalUser?: Named;
  botActor?: Named;
}

interface Change {
  addedLabelIds?: string[];
  removedLabelIds?: string[];
  updatedDescription?: boolean;
  descriptionUpdatedBy?: User[];
  toStateId?: string;
}

export interface Issue {
  id: string;
  identifier: string;
  title: string;
  description: string | null;
  priority: number;
  createdAt: string;
  updatedAt: string;
  archivedAt?: string;
  state: (typeof STATES)[number];
  creator: User | null;
  externalUserCreator?: Named;
  asksExternalUserRequester?: Named;
  botActor?: Named;
  labels: { id: string; name: string }[];
  comments: Comment[];
  history: (Change & { id: string; createdAt: string; updatedAt: string; actor: User })[];
  /** Each has the issue that it comes from. */
  inverseRelations: { id: string; type: string; issue: Issue }[];
  links: string[];
  notified: string[];
}

export const inputError = (message: string, userPresentableMessage = message) =>
  new GraphQLError(message, {
    extensions: { type: 'invalid input', code: 'INPUT_ERROR', userError: true, userPresentableMessage },
  });

export class Linear {
  readonly clock = new Clock();
  readonly issues: Issue[] = [];
  /** Of the hourly limit on complexity. */
  pointsUsed = 0;
  private readonly labels = new Map<string, string>();

  constructor(readonly server: Loopback) {}

  issue(idOrKey: string): Issue {
    const issue = this.issues.find(({ id, identifier }) => [id, identifier].includes(idOrKey));
    if (!issue) throw inputError('Entity not found: Issue', 'There is no such issue.');
    return issue;
  }

  addIssue(fields: Partial<Issue> & Pick<Issue, 'title' | 'creator'>): Issue {
    const now = this.clock.now();
    this.issues.push({
      id: randomUUID(),
      identifier: `ENG-${this.issues.length + 1}`,
      description: null,
      priority: 0,
      createdAt: now,
      updatedAt: now,
      state: stateCalled('Todo'),
      labels: [],
      comments: [],
      history: [],
      inverseRelations: [],
      links: [],
      notified: [],
      ...fields,
    });
    return this.issues.at(-1)!;
  }

  addComment(issue: Issue, fields: Omit<Comment, 'id' | 'createdAt'>): void {
    issue.updatedAt = this.clock.now();
    issue.comments.push({ id: randomUUID(), createdAt: issue.updatedAt, ...fields });
  }

  relate(issue: Issue, type: string, other: Issue): void {
    issue.inverseRelations.push({ id: randomUUID(), type, issue: other });
  }

  setLabel(issue: Issue, actor: User, name: string, isAdded: boolean): void {
    const id = this.labels.get(name) ?? randomUUID();
    this.labels.set(name, id);
    issue.labels = [...issue.labels.filter((label) => label.id !== id), ...(isAdded ? [{ id, name }] : [])];
    this.record(issue, actor, isAdded ? { addedLabelIds: [id] } : { removedLabelIds: [id] });
  }

  setDescription(issue: Issue, actor: User, description: string): void {
    issue.description = description;
    this.record(issue, actor, { updatedDescription: true, descriptionUpdatedBy: [actor] });
  }

  setState(issue: Issue, actor: User, state: Issue['state']): void {
    issue.state = state;
    this.record(issue, actor, { toStateId: state.id });
  }

  /** What one person does in quick succession becomes one event. */
  private record(issue: Issue, actor: User, change: Change): void {
    const now = (issue.updatedAt = this.clock.now());
    const isRecent = (time: string, durationMs: number) => Date.parse(now) - Date.parse(time) < durationMs;
    if (isRecent(issue.createdAt, CREATION_MS)) return;
    const last = issue.history.at(-1);
    if (last?.actor !== actor || !isRecent(last.createdAt, 60_000)) {
      issue.history.push({ id: randomUUID(), createdAt: now, updatedAt: now, actor, ...change });
      return;
    }
    const addedLabelIds = [...(last.addedLabelIds ?? []), ...(change.addedLabelIds ?? [])];
    Object.assign(last, change, { updatedAt: now, addedLabelIds });
  }
}
