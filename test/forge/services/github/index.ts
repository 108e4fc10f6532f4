// A GitHub for the real gh: its published GraphQL schema and a few REST routes, over a bare git repository.
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { execaSync } from 'execa';
import { buildSchema, execute, OverlappingFieldsCanBeMergedRule, parse, specifiedRules, validate } from 'graphql';
import { Machine } from '../support/machine.js';
import { Project, type ProjectOptions } from '../support/project.js';
import { atEnd, scratch, write } from '../support/scratch.js';

const fromRoot = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const SCHEMA = buildSchema(readFileSync(fromRoot('node_modules/@octokit/graphql-schema/schema.graphql'), 'utf8'), {
  assumeValid: true,
});
const RULES = specifiedRules.filter((rule) => rule !== OverlappingFieldsCanBeMergedRule);
const SITE = 'http://github.localhost/acme/app';
const WRITERS = ['runner', 'maintainer'];
const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };

interface Range {
  first?: number;
  last?: number;
  after?: string;
}

function page<T>(all: T[], { first, last, after }: Range) {
  const size = first ?? last ?? 0;
  if (size < 1 || size > 100) throw new Error('A page must have 1 to 100 records.');
  const from = last ? Math.max(0, all.length - last) : Number(after ?? 0);
  const pageInfo = { hasNextPage: from + size < all.length, endCursor: String(from + size) };
  return { nodes: all.slice(from, from + size), totalCount: all.length, pageInfo };
}

const paged =
  <T>(all: T[]) =>
  (range: Range) =>
    page(all, range);
const user = (login: string) => ({ __typename: 'User', id: login, login });

type Comment = ReturnType<GitHub['comment']>;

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
  events: object[];
  edits: object[];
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
  reviewDecision: string | null;
  threads: { id: string; path: string; isResolved: boolean; comments: Comment[] }[];
  reviews: (Comment & { state: string })[];
  comments: Comment[];
  mergedHead?: string;
}

export class GitHub {
  readonly root = scratch();
  readonly issues: Issue[] = [];
  readonly pulls: Pull[] = [];
  /** Every request, and of those the ones that changed something. */
  readonly requests: string[] = [];
  readonly writes: string[] = [];
  /** Answers to give in place of the next real ones. */
  readonly troubles: { status: number; message: string; headers?: Record<string, string> }[] = [];
  /** The log of a commit's failing CI, or null where it passes. */
  ci: (commit: string, reruns: number) => string | null = () => null;
  /** Runs after a change is made and before it is answered. */
  afterWrite: (name: string) => unknown = () => {};
  private readonly ciRuns: { commit: string; reruns: number }[] = [];
  private ticks = 0;

  constructor() {
    const server = createServer((request, response) => {
      void this.answer(request).then(([status, body, headers]) => {
        const type = typeof body === 'string' ? 'text/plain' : 'application/json';
        response.writeHead(status, { 'content-type': type, ...headers });
        response.end(typeof body === 'string' ? body : JSON.stringify(body));
      });
    }).listen(join(this.root, 'api'));
    atEnd(() => server.close().closeAllConnections());
    write(this.root, {
      'gh/config.yml': `version: "1"\nhttp_unix_socket: ${this.root}/api\n`,
      // Git's stand-in for ssh runs the remote command here.
      'ssh.sh': `cd ${this.root} && exec sh -c "$2"\n`,
    });
  }

  /** A project that is pushed to acme/app. Give several tests one machine, and they share a runtime. */
  project(machine: Machine, options: ProjectOptions, branch = 'main'): Project {
    const env = {
      GH_CONFIG_DIR: join(this.root, 'gh'),
      GH_HOST: 'github.localhost',
      GH_TOKEN: 'token-of-the-runner',
      GH_TELEMETRY: 'false',
      GH_NO_UPDATE_NOTIFIER: '1',
      RALPH_POLL_INTERVAL: '0.5s',
    };
    const project = new Project(machine, { ...options, env: { ...env, ...options.env } });
    project.git('branch', '--move', branch);
    project.git('config', 'core.sshCommand', `sh ${this.root}/ssh.sh`);
    project.git('config', 'ssh.variant', 'simple');
    this.addRemote(project, 'origin', 'acme', branch);
    return project;
  }

  addRemote(project: Project, name: string, owner: string, branch = 'main'): void {
    project.git('init', '--bare', '--initial-branch', branch, join(this.root, owner, 'app.git'));
    project.git('remote', 'add', name, `git@github.localhost:${owner}/app.git`);
    project.git('push', name, branch);
  }

  git(...args: string[]): string {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    const options = { cwd: join(this.root, 'acme/app.git'), env: GIT_ENV, extendEnv: false };
    return execaSync('git', [...identity, ...args], options).stdout;
  }

  /** A file on a branch or commit, or null. */
  read(ref: string, path: string): string | null {
    return this.git('ls-tree', ref, path) ? this.git('show', `${ref}:${path}`) : null;
  }

  /** Commits as another person would. */
  push(branch: string, files: Record<string, string>, message: string): void {
    const dir = join(scratch(), 'clone');
    this.git('clone', '--branch', branch, '.', dir);
    write(dir, files);
    for (const args of [['add', '--all'], ['commit', '--message', message], ['push']]) this.git('-C', dir, ...args);
  }

  now(): string {
    return new Date(Date.UTC(2026, 0, 1) + ++this.ticks * 1000).toISOString().replace('.000', '');
  }

  comment(login: string, body: string) {
    const createdAt = this.now();
    return { id: `C${this.ticks}`, body, createdAt, author: user(login), viewerDidAuthor: login === 'runner' };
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
      events: [],
      edits: [],
      comments: [],
      ...more,
    };
    this.issues.push(issue);
    if (labeller) this.label(issue, labeller);
    return issue;
  }

  label(issue: Issue, login: string, name = 'ralph'): void {
    issue.labels.push(name);
    issue.updatedAt = this.now();
    issue.events.push({ __typename: 'LabeledEvent', createdAt: issue.updatedAt, actor: user(login), label: { name } });
  }

  edit(issue: Issue, login: string, body: string): void {
    Object.assign(issue, { body, updatedAt: this.now() });
    issue.edits.unshift({ editedAt: issue.updatedAt, editor: user(login) });
  }

  addPull(fields: Pick<Pull, 'title' | 'body' | 'owner' | 'head' | 'base'>): Pull {
    const empty = { state: 'OPEN', reviewDecision: null, threads: [], reviews: [], comments: [] };
    this.pulls.push({ number: this.nextNumber(), ...empty, ...fields });
    return this.pulls.at(-1)!;
  }

  addThread(pull: Pull, path: string, login: string, body: string) {
    const comment = this.comment(login, body);
    pull.threads.push({ id: `T${comment.id}`, path, isResolved: false, comments: [comment] });
    return pull.threads.at(-1)!;
  }

  private nextNumber(): number {
    return this.issues.length + this.pulls.length + 1;
  }

  private tip(pull: Pull): string {
    return pull.mergedHead ?? this.git('--git-dir', `../../${pull.owner}/app.git`, 'rev-parse', pull.head);
  }

  private mergedTree(pull: Pull): string | null {
    try {
      return this.git('merge-tree', '--write-tree', pull.base, this.tip(pull));
    } catch {
      return null;
    }
  }

  private mergeState(pull: Pull): string {
    if (!this.mergedTree(pull)) return 'DIRTY';
    const isApproved = (pull.reviewDecision ?? 'APPROVED') === 'APPROVED';
    return isApproved && this.checkOf(this.tip(pull)).conclusion === 'SUCCESS' ? 'CLEAN' : 'BLOCKED';
  }

  private checkOf(commit: string) {
    if (!this.ciRuns.some((run) => run.commit === commit)) this.ciRuns.push({ commit, reruns: 0 });
    const id = this.ciRuns.findIndex((run) => run.commit === commit);
    const { reruns } = this.ciRuns[id];
    return {
      __typename: 'CheckRun',
      id: `J${id}-${reruns}`,
      databaseId: 100 + id * 10 + reruns,
      name: 'test',
      status: 'COMPLETED',
      conclusion: this.ci(commit, reruns) === null ? 'SUCCESS' : 'FAILURE',
      checkSuite: { workflowRun: { databaseId: 100 + id } },
    };
  }

  private pullNode(pull: Pull) {
    const commit = (oid: string) => ({ oid, statusCheckRollup: () => ({ contexts: paged([this.checkOf(oid)]) }) });
    return {
      ...pull,
      id: `N${pull.number}`,
      url: `${SITE}/pull/${pull.number}`,
      isDraft: false,
      isInMergeQueue: false,
      isMergeQueueEnabled: false,
      headRefName: pull.head,
      baseRefName: pull.base,
      isCrossRepository: pull.owner !== 'acme',
      headRepositoryOwner: user(pull.owner),
      headRefOid: () => this.tip(pull),
      mergeable: () => (this.mergedTree(pull) ? 'MERGEABLE' : 'CONFLICTING'),
      mergeStateStatus: () => this.mergeState(pull),
      commits: (range: Range) => page([{ commit: commit(this.tip(pull)) }], range),
      reviewThreads: paged(pull.threads.map((thread) => ({ ...thread, line: 1, comments: paged(thread.comments) }))),
      latestOpinionatedReviews: paged(pull.reviews),
      comments: paged(pull.comments),
    };
  }

  private issueNode(issue: Issue): object {
    return {
      ...issue,
      id: `N${issue.number}`,
      author: user(issue.author),
      comments: paged(issue.comments),
      timelineItems: paged(issue.events),
      userContentEdits: paged(issue.edits),
      labels: paged(issue.labels.map((name) => ({ name }))),
      blockedBy: paged(this.issues.filter(({ number }) => issue.blockedBy.includes(number))),
    };
  }

  private repository({ owner }: { owner: string }) {
    return {
      id: owner,
      name: 'app',
      owner: user(owner),
      url: `http://github.localhost/${owner}/app`,
      sshUrl: `git@github.localhost:${owner}/app.git`,
      viewerPermission: 'WRITE',
      hasIssuesEnabled: true,
      hasWikiEnabled: false,
      isPrivate: false,
      squashMergeAllowed: true,
      mergeCommitAllowed: true,
      rebaseMergeAllowed: true,
      defaultBranchRef: () => ({ name: this.git('branch', '--show-current') }),
      pullRequest: ({ number }: Pull) => this.pullNode(this.pulls.find((pull) => pull.number === number)!),
      pullRequests: (args: Range & { headRefName: string; states: string[] }) => {
        const found = this.pulls.filter(({ head, state }) => head === args.headRefName && args.states.includes(state));
        return page(
          found.map((pull) => this.pullNode(pull)),
          args,
        );
      },
      issue: ({ number }: Issue) => {
        const issue = this.issues.find((each) => each.number === number);
        if (!issue) throw new Error(`Could not resolve to an Issue with the number of ${number}.`);
        return this.issueNode(issue);
      },
      issues: (args: Range & { labels: string[]; states: string[] }) => {
        const found = this.issues.filter(
          ({ labels, state }) => labels.includes(args.labels[0]) && args.states.includes(state),
        );
        return page(
          found.map((issue) => this.issueNode(issue)),
          args,
        );
      },
    };
  }

  private merge(pull: Pull, expected: string): void {
    const head = this.tip(pull);
    if (pull.state !== 'OPEN' || head !== expected || this.mergeState(pull) !== 'CLEAN')
      throw new Error('Not mergeable');
    const commit = this.git('commit-tree', this.mergedTree(pull)!, '-p', pull.base, '-m', pull.title);
    this.git('update-ref', `refs/heads/${pull.base}`, commit);
    Object.assign(pull, { state: 'MERGED', mergedHead: head });
    for (const issue of this.issues)
      if (new RegExp(`Closes #${issue.number}\\b`).test(pull.body)) issue.state = 'CLOSED';
  }

  private mutations() {
    const all = [...this.issues, ...this.pulls];
    const byId = (id: string) => all.find(({ number }) => id === `N${number}`)!;
    const changes: Record<string, (input: Record<string, string>) => unknown> = {
      createPullRequest: ({ title, body, headRefName, baseRefName }) => {
        const [head, owner = 'acme'] = headRefName.split(':').reverse();
        const pull = this.addPull({ title, body, head, owner, base: baseRefName });
        this.tip(pull);
        return { pullRequest: this.pullNode(pull) };
      },
      mergePullRequest: ({ pullRequestId, expectedHeadOid }) =>
        this.merge(byId(pullRequestId) as Pull, expectedHeadOid),
      addComment: ({ subjectId, body }) => void byId(subjectId).comments.push(this.comment('runner', body)),
      updateIssueComment: ({ id, body }) => {
        all.flatMap(({ comments }) => comments).find((comment) => comment.id === id)!.body = body;
      },
      addPullRequestReviewThreadReply: ({ pullRequestReviewThreadId, body }) => {
        const thread = this.pulls.flatMap(({ threads }) => threads).find(({ id }) => id === pullRequestReviewThreadId)!;
        thread.comments.push(this.comment('runner', body));
      },
    };
    const resolvers = Object.entries(changes).map(([name, change]) => [
      name,
      ({ input }: { input: Record<string, string> }) => this.change(name, () => change(input) ?? {}),
    ]);
    return Object.fromEntries(resolvers);
  }

  private async change<T>(name: string, work: () => T): Promise<T> {
    this.writes.push(name);
    const result = work();
    await this.afterWrite(name);
    return result;
  }

  private async graphql({ query, variables }: { query: string; variables: Record<string, unknown> }) {
    if (query.includes('projectCards')) return { errors: [{ message: 'Projects (classic) is being deprecated' }] };
    const document = parse(query);
    const errors = validate(SCHEMA, document, RULES);
    if (errors.length > 0) return { errors };
    const rootValue = {
      repository: (args: { owner: string }) => this.repository(args),
      viewer: user('runner'),
      ...this.mutations(),
    };
    return execute({ schema: SCHEMA, document, rootValue, variableValues: variables });
  }

  private async answer(request: IncomingMessage): Promise<[number, unknown, Record<string, string>?]> {
    const route = `${request.method} ${request.url!.replace('/repos/acme/app', '')}`;
    const body = JSON.parse((await text(request).catch(() => '')) || '{}');
    this.requests.push(route);
    if (!request.headers.authorization?.endsWith('token-of-the-runner')) return [401, { message: 'Bad credentials' }];
    const trouble = this.troubles.shift();
    if (trouble) return [trouble.status, { message: trouble.message }, trouble.headers];
    if (route === 'POST /graphql') return [200, await this.graphql(body)];

    const login = /^GET \/collaborators\/(.*)\/permission$/.exec(route)?.[1];
    if (login) return [200, { permission: WRITERS.includes(login) ? 'write' : 'read' }];
    const id = Number(/\d+/.exec(route)?.[0]);
    const pull = this.pulls.find(({ number }) => route === `PATCH /pulls/${number}`);
    if (pull) return [200, await this.change('updatePull', () => Object.assign(pull, body))];
    if (route === `POST /actions/runs/${id}/rerun-failed-jobs`)
      return [201, await this.change('rerun', () => ({ reruns: ++this.ciRuns[id - 100].reruns }))];
    if (route === `GET /actions/jobs/${id}/logs`)
      return [200, this.ci(this.ciRuns[Math.floor(id / 10) - 10].commit, id % 10)];
    return [404, { message: 'Not Found' }];
  }
}

/** A machine with one of the two gh programs that scripts/install-forges.sh fetches. */
export function machineWith(gh: 'current' | 'debian', env: Record<string, string> = {}): Machine {
  const program = fromRoot(`.cache/gh/${gh}/bin/gh`);
  if (!existsSync(program)) throw new Error(`${program} is missing. Run scripts/install-forges.sh.`);
  const machine = new Machine(env);
  symlinkSync(program, join(machine.bin, 'gh'));
  // gh would run ssh to look up the host's aliases.
  writeFileSync(join(machine.bin, 'ssh'), '#!/bin/sh\necho "hostname $2"\n', { mode: 0o755 });
  return machine;
}
