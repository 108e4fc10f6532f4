// A pull request as it stands on GitHub.
import type { Mergeability } from '../../loop/job.js';
import type { Pull, Review, Thread } from '../forge.js';
import { PAGE_INFO, withLists, type Page } from '../pages.js';
import { mapInTurn } from '../remember.js';
import { COMMENT, type CommentNode, type GitHubApi } from './api.js';
import { CHECK, checksOf, type CheckNode } from './checks.js';

interface ThreadNode {
  id: string;
  isResolved: boolean;
  path: string;
  line: number | null;
  comments: {
    nodes: (CommentNode & { state: string; review: { authorCanPushToRepository: boolean } | null })[];
  };
}

interface PullNode {
  state: 'OPEN' | 'MERGED' | 'CLOSED';
  head: string;
  base: string;
  isDraft: boolean;
  isInMergeQueue: boolean;
  mergeable: string;
  mergeStateStatus: string;
  reviewDecision: string | null;
  labels: { nodes: { name: string }[] };
  commits: { nodes: { commit: { statusCheckRollup: { contexts: Page<CheckNode> } | null } }[] };
  reviewThreads: Page<ThreadNode>;
  reviews: Page<CommentNode & { state: string; submittedAt: string | null }>;
  comments: Page<CommentNode>;
}

const DECLARED = '$number: Int!, $checks: String, $threads: String, $reviews: String, $comments: String';
const PULL = `pullRequest(number: $number) {
  state head: headRefOid base: baseRefName isDraft isInMergeQueue mergeable mergeStateStatus reviewDecision
  labels(first: 100) { nodes { name } }
  commits(last: 1) { nodes { commit { statusCheckRollup {
    contexts(first: 100, after: $checks) { ${PAGE_INFO} nodes { ${CHECK} } } } } } }
  reviewThreads(first: 100, after: $threads) { ${PAGE_INFO} nodes { id isResolved path line
    comments(last: 100) { nodes { ${COMMENT} state review: pullRequestReview { authorCanPushToRepository } } } } }
  reviews(first: 100, after: $reviews) { ${PAGE_INFO} nodes { ${COMMENT} state submittedAt authorCanPushToRepository } }
  comments(first: 100, after: $comments) { ${PAGE_INFO} nodes { ${COMMENT} } } }`;

const NO_PAGE = { nodes: [], pageInfo: { hasNextPage: false, endCursor: null } };
const STATES = { OPEN: 'open', MERGED: 'merged', CLOSED: 'closed' } as const;
const VERDICTS: Record<string, Review['verdict']> = {
  APPROVED: 'approves',
  CHANGES_REQUESTED: 'objects',
  DISMISSED: 'dismissed',
};
/** UNSTABLE means that a check which is not required has not passed. Checks are judged by themselves. */
const MERGE_STATES: Record<string, Mergeability> = {
  CLEAN: 'ready',
  HAS_HOOKS: 'ready',
  UNSTABLE: 'ready',
  BEHIND: 'behind',
  UNKNOWN: 'checking',
};

/** GitHub shows the caller's own unsent review. */
const isSent = ({ state }: { state: string }): boolean => state !== 'PENDING';

/** `reviewDecision` is null where no review is required, even if one asks for changes. */
function mergeabilityOf(node: PullNode): Mergeability {
  if (node.mergeable === 'CONFLICTING') return 'conflict';
  if (node.isInMergeQueue) return 'queued';
  if (node.isDraft) return 'draft';
  if ((node.reviewDecision ?? 'APPROVED') !== 'APPROVED') return 'unapproved';
  return MERGE_STATES[node.mergeStateStatus] ?? 'blocked';
}

async function threadOf(api: GitHubApi, { id, isResolved, path, line, comments }: ThreadNode): Promise<Thread> {
  const sent = comments.nodes.filter(isSent).map((node) => ({ ...node, ...node.review }));
  return { id, isResolved, place: line ? `${path}, line ${line}` : path, comments: await api.commentsOf(sent) };
}

export async function readPull(api: GitHubApi, id: string): Promise<Pull> {
  const ask = async (cursors: object): Promise<PullNode> =>
    (await api.query<{ pullRequest: PullNode }>(DECLARED, PULL, { number: Number(id), ...cursors })).pullRequest;
  const { node, whole } = await withLists(ask);
  const checks = await whole(
    'checks',
    ({ commits }) => commits.nodes[0]?.commit.statusCheckRollup?.contexts ?? NO_PAGE,
  );
  const reviews = await mapInTurn((await whole('reviews', (each) => each.reviews)).filter(isSent), async (review) => ({
    ...(await api.commentOf({ ...review, createdAt: review.submittedAt ?? review.createdAt })),
    verdict: VERDICTS[review.state] ?? 'comments',
  }));
  return {
    id,
    state: STATES[node.state],
    head: node.head,
    base: node.base,
    labels: node.labels.nodes.map(({ name }) => name),
    mergeability: mergeabilityOf(node),
    checks: checksOf(checks),
    threads: await mapInTurn(await whole('threads', (each) => each.reviewThreads), (each) => threadOf(api, each)),
    reviews: reviews.toSorted((a, b) => a.at.localeCompare(b.at)),
    comments: await api.commentsOf(await whole('comments', (each) => each.comments)),
  };
}
