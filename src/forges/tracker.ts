// What is needed of an issue tracker. Every forge has one, and some services are nothing else.
import type { Comment, Note, Person } from './comment.js';

export interface ListedIssue {
  /** As people write it, such as `12` or `ENG-12`. */
  id: string;
  createdAt: string;
  /** Changes whenever the issue does. */
  updatedAt: string;
  /** The lowest goes first. */
  priority: number;
  /** False also where the list does not say. Reading the issue does. */
  isBlocked: boolean;
  /** Set where the passing of time may unblock it. */
  blockedUntilMs?: number;
}

/** A label was added, or else the title or the body was written. Opening the issue is its first change. */
export interface Change {
  at: string;
  by: Person;
  label: string | null;
}

/** Labels are in lower case. */
export interface Issue {
  id: string;
  url: string;
  title: string;
  body: string;
  isOpen: boolean;
  isBlocked: boolean;
  labels: string[];
  changes: Change[];
  /** Oldest first. */
  comments: Comment[];
}

/** A method throws as those of a `Forge` do. Claiming, linking and finishing can be repeated. */
export interface Tracker {
  readonly name: string;
  /** Throws if the token cannot read issues, or comment on them. */
  checkAccess(): Promise<void>;
  /** The id in what a person typed. Throws if it is not one of this tracker's. */
  idOf(typed: string): string;
  /** All open issues with the label, and how many requests that took. The list may lag behind the issues. */
  list(label: string): Promise<{ issues: ListedIssue[]; requests: number }>;
  read(id: string): Promise<Issue>;
  /** Adds a comment, or replaces one of ours. */
  comment(id: string, note: Note, replaces: string | null): Promise<void>;
  /** Shows the issue as being worked on, where issues have such a state. */
  claim(id: string): Promise<void>;
  link(id: string, pullUrl: string): Promise<void>;
  finish(id: string): Promise<void>;
  /** How a pull request names the issue. */
  referenceTo(id: string): string;
  /** A command that comments on the issue, if the service has a usual one. */
  commentCommand(id: string): string | null;
}
