// What is needed of a service that hosts a repository. A merge request is called a pull request here.
import type { Mergeability, MergeResult } from '../loop/job.js';
import type { Comment, Note } from './comment.js';
import type { Tracker } from './tracker.js';

/** In the order in which they are preferred. */
export const MERGE_METHODS = ['squash', 'merge', 'rebase'] as const;
export type MergeMethod = (typeof MERGE_METHODS)[number];

/** What an adapter is opened with. `url` is the repository's web address. */
export interface Site {
  url: string;
  dir: string;
  env: NodeJS.ProcessEnv;
}

/** A request from `branch` into `base`. `fork` is the path of the repository that has the branch, if that is another. */
export interface Route {
  branch: string;
  base: string;
  fork: string | null;
}

export interface Description {
  title: string;
  body: string;
}

export interface ListedPull extends Description {
  id: string;
  url: string;
}

export interface Check {
  /** It changes when the check is run again. */
  id: string;
  name: string;
  state: 'passed' | 'failed' | 'pending' | 'needs-person';
  /** The repository's rules let a request be merged without it. */
  isOptional: boolean;
  summary: string;
  /** Set for the forge's own CI: the job that has the log, or '' if the summary is all there is. */
  job: string | null;
  /** What to run again, where that can be asked for. */
  rerun: string | null;
}

export interface Thread {
  id: string;
  /** The file and line, if it is about one. */
  place: string | null;
  isResolved: boolean;
  comments: Comment[];
}

export interface Review extends Comment {
  verdict: 'approves' | 'objects' | 'comments' | 'dismissed';
}

/** Lists are oldest first, and hold no drafts. */
export interface Pull {
  id: string;
  state: 'open' | 'merged' | 'closed';
  head: string;
  base: string;
  labels: string[];
  /** `unclear` may be a conflict. Git can tell. */
  mergeability: Mergeability | 'unclear';
  /** The newest run of each. */
  checks: Check[];
  threads: Thread[];
  reviews: Review[];
  comments: Comment[];
}

/** What a run will do. Following includes opening a request, and merging includes following. */
export type Use = 'open' | 'follow' | 'merge';

export interface OwnCi {
  /** The files and folders that configure it. Empty if it is switched off. */
  paths: string[];
  /** The usual reasons why it does not run. */
  hint: string;
}

/** A method throws `ServiceAway` in an outage or at a rate limit, and `Refusal` when the service says no. */
export interface Forge {
  readonly name: string;
  readonly issues: Tracker;
  /** Throws if the token lacks a permission for that use. */
  checkAccess(use: Use, base: string): Promise<void>;
  findPull(route: Route): Promise<ListedPull | null>;
  openPull(route: Route, description: Description): Promise<ListedPull>;
  describePull(id: string, description: Description): Promise<void>;
  readPull(id: string): Promise<Pull>;
  ownCi(): Promise<OwnCi>;
  logOf(job: string): Promise<string>;
  rerun(handle: string): Promise<void>;
  /** With no thread, the reply goes into the conversation. */
  reply(pullId: string, threadId: string | null, note: Note): Promise<void>;
  mergeMethods(base: string): Promise<MergeMethod[]>;
  /** Merges only if the request still has that head. */
  merge(pull: Pull, method: MergeMethod): Promise<MergeResult>;
}

const ASKS_FOR_A_PERSON =
  /\b(?:authori[sz]ation|approval) (?:is )?required|\b(?:needs|awaiting) (?:authori[sz]ation|approval)/i;

/** A plain commit status has no state for "someone must allow this", so services say that in a failure's text. */
export const failureState = (summary: string): Check['state'] =>
  ASKS_FOR_A_PERSON.test(summary) ? 'needs-person' : 'failed';
