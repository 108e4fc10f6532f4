// What the contract tests need of a service: its adapter, and the things that people do there.
import type { Forge, MergeMethod } from '../../../src/forges/forge.js';
import type { Tracker } from '../../../src/forges/tracker.js';
import type { Machine } from '../../support/machine.js';
import type { Project, ProjectOptions } from '../../support/project.js';
import type { Loopback } from './loopback.js';

/** `maintainer` may write and `stranger` may not. Our own token is that of `runner`, who may. */
export type Who = 'maintainer' | 'stranger';
type Done<T = unknown> = T | Promise<T>;

export interface TrackerWorld {
  server: Loopback;
  /** The variables that lead the product here. */
  env: Record<string, string>;
  /** The same with a token that may only read. */
  readOnlyEnv: Record<string, string>;
  /** Whether an issue has a state for work in progress, and a list of links. */
  hasStates: boolean;
  tracker(env?: Record<string, string>): Promise<Tracker>;
  /** Returns its id. */
  addIssue(issue: { title: string; body?: string; author?: Who; priority?: 'urgent' | 'low' }): Done<string>;
  /** A maintainer does it. It must be later than all that came before, at the precision of the service's clock. */
  label(id: string, name: string): Done;
  unlabel(id: string, name: string): Done;
  /** Also later than all that came before. */
  editBody(id: string, who: Who, body: string): Done;
  commentOnIssue(id: string, who: Who, body: string): Done;
  block(id: string, blockerId: string): Done;
  closeIssue(id: string): Done;
  /** `comments` has the text of each as it is stored, and `notified` the people whom ours have mentioned. */
  issue(
    id: string,
  ): Done<{ state: 'open' | 'started' | 'done'; comments: string[]; links: string[]; notified: string[] }>;
  /** The next request is refused as this service does at its rate limit, with a wait of two seconds. */
  limitRate(): void;
}

export interface ForgeWorld extends TrackerWorld {
  forge(env?: Record<string, string>): Promise<Forge>;
  /** A project whose `origin` is the repository here, with `main` pushed. The repository is empty until then. */
  project(machine: Machine, options: ProjectOptions): Done<Project>;
  /** A maintainer commits, and the commit is returned. A new branch begins at `main`. */
  push(branch: string, files: Record<string, string>, message: string): Done<string>;
  read(ref: string, path: string): Done<string | null>;
  /** Only these can be used from now on. */
  allowMerging(methods: MergeMethod[]): Done;
  /** Sets the commit's one check, `test`. The text of a failure must reach the agent. */
  setCheck(commit: string, state: 'pending' | 'passed' | 'failed', text?: string): Done;
  review(pullId: string, who: Who, verdict: 'approves' | 'objects', body?: string): Done;
  commentOnPull(pullId: string, who: Who, body: string): Done;
  /** On the file's first line. Returns what resolves the thread. */
  addThread(pullId: string, who: Who, path: string, body: string): Done<() => Done>;
}
