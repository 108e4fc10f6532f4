// What a GitLab with one project holds.
import { Clock } from '../clock.js';
import type { Loopback } from '../loopback.js';
import { Repositories } from '../repositories.js';
import { Refused, Routes } from '../routes.js';

export const ROLES = { none: 0, guest: 10, reporter: 20, developer: 30, maintainer: 40 };
export const PROJECT = { id: 1, path: 'acme/app' };
export const FORK = { id: 2, path: 'runner/app' };

export interface User {
  id: number;
  username: string;
  level: number;
  bot: boolean;
}

export interface Caller {
  user: User;
  token: string;
}

export interface Note {
  id: number;
  discussion: string;
  type: 'DiffNote' | 'DiscussionNote' | null;
  body: string;
  author: User;
  created_at: string;
  system: boolean;
  resolved: boolean;
  path: string | null;
}

/** An issue or a merge request. */
export interface Item {
  id: number;
  iid: number;
  title: string;
  description: string | null;
  state: 'opened' | 'closed' | 'merged';
  author: User;
  labels: string[];
  created_at: string;
  updated_at: string;
  notes: Note[];
  /** Those whom the runner's text has mentioned. */
  notified: string[];
}

export interface Issue extends Item {
  labelEvents: { id: number; action: 'add' | 'remove'; user: User; created_at: string; name: string }[];
  blockers: Issue[];
}

export interface MergeRequest extends Item {
  source: typeof PROJECT;
  source_branch: string;
  target_branch: string;
  sha: string;
  /** The commit of the target that `mergeStatus` is about. */
  baseSha: string;
  mergeStatus: 'preparing' | 'unchecked' | 'checking' | 'can_be_merged' | 'cannot_be_merged';
  merge_error: string | null;
  squash: boolean;
  pipeline: Pipeline | null;
}

export interface Job {
  id: number;
  name: string;
  status: string;
  allow_failure: boolean;
  /** A status that another CI system has posted is in the pipeline, and is no job. */
  isExternal: boolean;
  text: string;
}

export interface Pipeline {
  id: number;
  sha: string;
  /** For a pipeline of a merged result, the request's head. */
  sourceSha?: string;
  yaml_errors?: string;
  jobs: Job[];
}

export const refusal = (status: number, message: unknown) => new Refused([status, { message }]);

export function found<T>(value: T | undefined, kind = ''): T {
  if (value === undefined) throw refusal(404, kind ? `404 ${kind} Not Found` : '404 Not found');
  return value;
}

export class GitLab {
  readonly routes = new Routes<Caller>('/api/v4', 'gitlab.yaml');
  readonly clock = new Clock();
  readonly repositories = new Repositories('127.0.0.1');
  readonly users: User[] = [];
  readonly issues: Issue[] = [];
  readonly requests: MergeRequest[] = [];
  readonly pipelines: Pipeline[] = [];
  readonly labels: { id: number; name: string }[] = [];
  readonly protections = [{ name: 'main', push: ROLES.maintainer, merge: ROLES.maintainer }];
  readonly settings = {
    builds_access_level: 'enabled',
    ci_config_path: null as string | null,
    merge_method: 'merge',
    squash_option: 'default_off',
    only_allow_merge_if_pipeline_succeeds: false,
    only_allow_merge_if_all_discussions_are_resolved: false,
  };
  /** What a server hook says against every merge. */
  hookError: string | null = null;
  private lastId = 1000;

  constructor(readonly server: Loopback) {
    this.addUser('runner', ROLES.maintainer);
    this.addUser('maintainer', ROLES.maintainer);
    this.addUser('stranger', ROLES.none);
  }

  nextId(): number {
    return ++this.lastId;
  }

  addUser(username: string, level: number, bot = false): void {
    this.users.push({ id: this.nextId(), username, level, bot });
  }

  user(name: string): User {
    return found(
      this.users.find(({ username }) => username === name),
      'User',
    );
  }

  project(idOrPath: string): typeof PROJECT {
    return found(
      [PROJECT, FORK].find(({ id, path }) => [String(id), path].includes(idOrPath)),
      'Project',
    );
  }

  /** Issues and merge requests are numbered apart. */
  issue(iid: string, project = PROJECT.path): Issue {
    return found(this.project(project) === PROJECT ? this.issues[Number(iid) - 1] : undefined);
  }

  request(iid: string, project = PROJECT.path): MergeRequest {
    return found(this.project(project) === PROJECT ? this.requests[Number(iid) - 1] : undefined);
  }

  newItem(iid: number, author: User, title: string, description: string | null): Item {
    const now = this.clock.now();
    return {
      id: this.nextId(),
      iid,
      title,
      description,
      author,
      state: 'opened',
      labels: [],
      notes: [],
      notified: [],
      created_at: now,
      updated_at: now,
    };
  }

  /** The most permissive of the rules that fit decides. */
  allows(user: User, action: 'push' | 'merge', branch: string): boolean {
    const rules = this.protections.filter(({ name }) => new RegExp(`^${name.replaceAll('*', '.*')}$`).test(branch));
    if (user.level < ROLES.developer) return false;
    return rules.length === 0 || rules.some((rule) => rule[action] > 0 && user.level >= rule[action]);
  }
}
