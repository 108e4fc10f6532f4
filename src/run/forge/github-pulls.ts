// A pull request as it stands on GitHub, and the things that are done to one.
import { allPages, PAGE_INFO, type Page } from './gh.js';
import { COMMENT, marked, markOf, type Comment, type GitHub } from './github.js';
import type { Remark } from './tracker.js';

export interface Check {
  id: string;
  name: string;
  state: 'passed' | 'failed' | 'pending';
  /** Set for a job of GitHub Actions, which has a log and can be run again. */
  actions: { job: number; run: number } | null;
  summary: string;
}

/** A review thread, or a review that asks for changes, whose last remark has no reply from us. */
export interface Thread {
  id: string;
  /** The file and line. A review as a whole has none. */
  place: string | null;
  remarks: Remark[];
  lastId: string;
}

interface Standing {
  id: string;
  number: number;
  state: 'OPEN' | 'MERGED' | 'CLOSED';
  head: string;
  base: string;
  isDraft: boolean;
  isInMergeQueue: boolean;
  mergeable: string;
  mergeStateStatus: string;
  reviewDecision: string | null;
}

export interface Pull extends Standing {
  checks: Check[];
  threads: Thread[];
  /** The remarks that we have replied to. */
  answered: string[];
  mergeMethod: string;
}

interface CheckNode {
  id: string;
  name: string;
  conclusion?: string | null;
  state?: string;
  summary: string | null;
  databaseId?: number;
  checkSuite?: { workflowRun: { databaseId: number } | null };
}

interface PullNode extends Standing {
  commits: { nodes: { commit: { statusCheckRollup: { contexts: Page<CheckNode> } | null } }[] };
  reviewThreads: Page<{ id: string; isResolved: boolean; path: string; line: number | null; comments: Page<Comment> }>;
  reviews: Page<Comment & { state: string }>;
  comments: Page<Comment>;
}

type Answer = { pullRequest: PullNode; squash: boolean; merge: boolean };

const PULL = `squash: squashMergeAllowed merge: mergeCommitAllowed pullRequest(number: $number) {
  id number state head: headRefOid base: baseRefName isDraft isInMergeQueue mergeable mergeStateStatus reviewDecision
  commits(last: 1) { nodes { commit { statusCheckRollup { contexts(first: 100, after: $checks) { ${PAGE_INFO} nodes {
    ... on CheckRun { id name conclusion summary databaseId checkSuite { workflowRun { databaseId } } }
    ... on StatusContext { id name: context state summary: description } } } } } } }
  reviewThreads(first: 100, after: $threads) { ${PAGE_INFO} nodes {
    id isResolved path line comments(last: 100) { nodes { ${COMMENT} } } } }
  reviews: latestOpinionatedReviews(first: 100, writersOnly: true) { nodes { state ${COMMENT} } }
  comments(first: 100, after: $comments) { ${PAGE_INFO} nodes { ${COMMENT} } } }`;

const NO_PAGE = { nodes: [], pageInfo: { hasNextPage: false, endCursor: null } };
const PASSED = ['SUCCESS', 'NEUTRAL', 'SKIPPED'];
const PENDING = ['PENDING', 'EXPECTED', 'ACTION_REQUIRED'];

const checksIn = ({ commits }: PullNode): Page<CheckNode> =>
  commits.nodes[0]?.commit.statusCheckRollup?.contexts ?? NO_PAGE;

function checkOf({ id, name, conclusion, state, summary, databaseId, checkSuite }: CheckNode): Check {
  const result = conclusion ?? state ?? 'PENDING';
  const run = checkSuite?.workflowRun?.databaseId;
  return {
    id,
    name,
    summary: summary ?? '',
    actions: run && databaseId ? { job: databaseId, run } : null,
    state: PASSED.includes(result) ? 'passed' : PENDING.includes(result) ? 'pending' : 'failed',
  };
}

export class GitHubPulls {
  constructor(private readonly github: GitHub) {}

  async read(number: number): Promise<Pull> {
    const declared = '$number: Int!, $checks: String, $threads: String, $comments: String';
    const ask = (cursors = {}): Promise<Answer> => this.github.query<Answer>(declared, PULL, { number, ...cursors });
    const { pullRequest: node, squash, merge } = await ask();
    const whole = <T>(cursor: string, pick: (node: PullNode) => Page<T>): Promise<T[]> =>
      allPages(async (after) => pick((await ask({ [cursor]: after })).pullRequest), pick(node));
    const comments = await whole('comments', (each) => each.comments);
    const onLines = await whole('threads', (each) => each.reviewThreads);
    const answered = [...comments, ...onLines.flatMap((thread) => thread.comments.nodes)].flatMap((comment) =>
      comment.viewerDidAuthor ? (marked('reply', comment) ?? []) : [],
    );
    const reviews = node.reviews.nodes.filter(({ state }) => state === 'CHANGES_REQUESTED');
    const threads: Thread[] = [];
    for (const { id, path, line, comments: own } of onLines.filter(({ isResolved }) => !isResolved))
      threads.push(...(await this.unanswered(id, line ? `${path}, line ${line}` : path, own.nodes, answered)));
    for (const review of reviews) threads.push(...(await this.unanswered(review.id, null, [review], answered)));
    const checks = (await whole('checks', checksIn)).map(checkOf);
    return { ...node, checks, threads, answered, mergeMethod: squash ? 'squash' : merge ? 'merge' : 'rebase' };
  }

  async rerun(run: number): Promise<void> {
    await this.github.gh.rest('POST', `actions/runs/${run}/rerun-failed-jobs`);
  }

  logOf(job: number): Promise<string> {
    return this.github.gh.rest('GET', `actions/jobs/${job}/logs`);
  }

  reply(pull: Pull, { id, place, lastId }: Omit<Thread, 'remarks'>, text: string): Promise<void> {
    const body = `${markOf('reply', lastId)}\n${text}`;
    if (place === null) return this.github.mutate('addComment', { subjectId: pull.id, body });
    return this.github.mutate('addPullRequestReviewThreadReply', { pullRequestReviewThreadId: id, body });
  }

  /** GitHub refuses if the branch has moved on from the commit that was looked at. Success may only mean queued. */
  async merge({ number, head, mergeMethod }: Pull): Promise<void> {
    await this.github.gh.run(['pr', 'merge', String(number), `--${mergeMethod}`, '--match-head-commit', head]);
  }

  private async unanswered(id: string, place: string | null, said: Comment[], answered: string[]): Promise<Thread[]> {
    const remarks = await this.github.remarksIn(said);
    const lastId = remarks.at(-1)?.id;
    return lastId && !answered.includes(lastId) ? [{ id, place, remarks, lastId }] : [];
  }
}
