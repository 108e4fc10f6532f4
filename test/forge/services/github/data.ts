// What the stand-in for GitHub holds, and what people do to it.
import { Repositories } from '../repositories.js';
import { Checks } from './checks.js';

export const HOST = 'github.localhost';
export const SITE = `http://${HOST}/acme/app`;
export const WRITERS = ['runner', 'maintainer'];

export interface Comment {
  id: string;
  body: string;
  createdAt: string;
  author: string;
  /** Of a review, or of a comment in one. `PENDING` is a draft. */
  state?: string;
  isMinimized?: boolean;
}

export interface Issue {
  number: number;
  title: string;
  body: string;
  state: string;
  author: string;
  createdAt: string;
  updatedAt: string;
  labels: string[];
  blockedBy: number[];
  labellings: { createdAt: string; actor: string; name: string }[];
  edits: { editedAt: string; editor: string }[];
  comments: Comment[];
}

export interface Pull {
  number: number;
  title: string;
  body: string;
  state: string;
  owner: string;
  head: string;
  base: string;
  /** A rule of the base branch. Without it GitHub gives no `reviewDecision`. */
  needsApproval: boolean;
  labels: string[];
  threads: { id: string; path: string; isResolved: boolean; comments: Comment[] }[];
  reviews: Comment[];
  comments: Comment[];
  merged?: { head: string; method: string };
}

export class GitHubData {
  readonly repositories = new Repositories(HOST);
  readonly checks = new Checks();
  readonly issues: Issue[] = [];
  readonly pulls: Pull[] = [];
  /** The runner's role in acme/app, and the permissions that its token lacks. */
  role: 'WRITE' | 'READ' = 'WRITE';
  withheld: string[] = [];
  /** What the repository allows, and what a ruleset leaves of that. */
  methods = ['squash', 'merge', 'rebase'];
  rulesetMethods: string[] | null = null;
  /** False for an Enterprise Server before 3.19. */
  hasBlockers = true;
  private ticks = 0;

  now(): string {
    return new Date(Date.UTC(2026, 0, 1) + ++this.ticks * 1000).toISOString().replace('.000', '');
  }

  comment(author: string, body: string, state?: string): Comment {
    const createdAt = this.now();
    return { id: `C${this.ticks}`, body, createdAt, author, state };
  }

  addIssue(title: string, more: Partial<Issue> = {}, labeller: string | null = 'maintainer'): Issue {
    const createdAt = this.now();
    const issue: Issue = {
      number: this.nextNumber(),
      title,
      body: '',
      state: 'OPEN',
      author: 'maintainer',
      createdAt,
      updatedAt: createdAt,
      labels: [],
      blockedBy: [],
      labellings: [],
      edits: [],
      comments: [],
      ...more,
    };
    this.issues.push(issue);
    if (labeller) this.label(issue, labeller);
    return issue;
  }

  label(issue: Issue, actor: string, name = 'ralph'): void {
    issue.labels.push(name);
    issue.updatedAt = this.now();
    issue.labellings.push({ createdAt: issue.updatedAt, actor, name });
  }

  edit(issue: Issue, editor: string, body: string): void {
    Object.assign(issue, { body, updatedAt: this.now() });
    issue.edits.unshift({ editedAt: issue.updatedAt, editor });
  }

  addPull(fields: Pick<Pull, 'title' | 'body' | 'owner' | 'head' | 'base'>): Pull {
    const empty = { state: 'OPEN', needsApproval: false, labels: [], threads: [], reviews: [], comments: [] };
    this.pulls.push({ number: this.nextNumber(), ...empty, ...fields });
    return this.pulls.at(-1)!;
  }

  addThread(pull: Pull, path: string, login: string, body: string, state = 'SUBMITTED') {
    const comment = this.comment(login, body, state);
    pull.threads.push({ id: `T${comment.id}`, path, isResolved: false, comments: [comment] });
    return pull.threads.at(-1)!;
  }

  review(pull: Pull, login: string, state: string, body = ''): Comment {
    pull.reviews.push(this.comment(login, body, state));
    return pull.reviews.at(-1)!;
  }

  /** Issues and pull requests share their numbers. */
  numbered(number: number | string): Issue | Pull | undefined {
    return [...this.issues, ...this.pulls].find((each) => each.number === Number(number));
  }

  private nextNumber(): number {
    return this.issues.length + this.pulls.length + 1;
  }
}
