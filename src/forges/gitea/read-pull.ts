// A pull request as it stands on Gitea.
import { isRemark, type Comment } from '../comment.js';
import { failureState, type Check, type Pull, type Review, type Thread } from '../forge.js';
import { mapInTurn } from '../remember.js';
import { matchesStarPattern } from '../star-pattern.js';
import type { CommentNode, GiteaApi, User } from './api.js';

export interface PullNode {
  id: number;
  number: number;
  html_url: string;
  title: string;
  body: string;
  state: string;
  merged: boolean;
  mergeable: boolean;
  draft: boolean;
  labels: { name: string }[];
  head: { ref: string; sha: string; repo: { full_name: string } | null; repo_id: number };
  base: { ref: string; repo_id: number };
}

interface ReviewNode extends Omit<CommentNode, 'created_at'> {
  state: string;
  submitted_at: string;
  official: boolean;
  dismissed: boolean;
  comments_count: number;
}

/** `position` is a line of the new file, and `original_position` one of the old. */
interface LineComment extends CommentNode {
  path: string;
  position: number;
  original_position: number;
  resolver: User;
  pull_request_review_id: number;
}

/** A thread's id is this as JSON. */
export type Line = [path: string, newLine: number, oldLine: number];

interface Status {
  id: number;
  status: string;
  context: string;
  description: string;
  target_url: string;
}

interface Branch {
  required_approvals: number;
  enable_status_check: boolean;
  status_check_contexts: string[] | null;
}

const VERDICTS: Record<string, Review['verdict']> = {
  APPROVED: 'approves',
  REQUEST_CHANGES: 'objects',
  COMMENT: 'comments',
};
const ACTIONS_JOB = /\/actions\/runs\/\d+\/jobs\/\d+$/;

/** Each review's part of a thread is resolved by itself, so a new review of a resolved line opens the thread again. */
async function threadOf(api: GiteaApi, id: string, nodes: LineComment[]): Promise<Thread> {
  const comments = await mapInTurn(nodes, (node) => api.commentOf(node));
  const resolved = nodes.filter(({ resolver }) => resolver).map((node) => node.pull_request_review_id);
  const open = nodes.filter((node) => !resolved.includes(node.pull_request_review_id)).map((node) => String(node.id));
  const [path, newLine, oldLine] = JSON.parse(id) as Line;
  const isResolved = !comments.some((comment) => open.includes(comment.id) && isRemark(comment));
  return { id, place: `${path}, line ${newLine || oldLine}`, isResolved, comments };
}

/** Gitea has no threads of its own. The comments on one line are taken as one. */
async function threadsOf(api: GiteaApi, id: string, reviews: ReviewNode[]): Promise<Thread[]> {
  const lists = await mapInTurn(
    reviews.filter(({ comments_count }) => comments_count > 0),
    (review) => api.get<LineComment[]>(`pulls/${id}/reviews/${review.id}/comments`),
  );
  const byLine = new Map<string, LineComment[]>();
  for (const node of lists.flat().toSorted((a, b) => a.id - b.id)) {
    const line = JSON.stringify([node.path, node.position, node.original_position] satisfies Line);
    byLine.set(line, [...(byLine.get(line) ?? []), node]);
  }
  return mapInTurn([...byLine], ([line, nodes]) => threadOf(api, line, nodes));
}

function stateOf({ status, description }: Status): Check['state'] {
  if (status === 'pending') return 'pending';
  return status === 'success' || status === 'skipped' ? 'passed' : failureState(description);
}

/** A rule names the required checks by patterns with `*`. One that no check matches yet is waited for. */
function checksOf(statuses: Status[], head: string, { enable_status_check, status_check_contexts }: Branch): Check[] {
  const required = enable_status_check ? (status_check_contexts ?? []) : [];
  const missing = required.filter((pattern) => !statuses.some((status) => matchesStarPattern(pattern, status.context)));
  const blank = { isOptional: false, summary: '', job: null, rerun: null };
  return [
    ...statuses.map((status) => ({
      ...blank,
      id: String(status.id),
      name: status.context,
      state: stateOf(status),
      isOptional: required.length > 0 && !required.some((pattern) => matchesStarPattern(pattern, status.context)),
      summary: status.description,
      job: ACTIONS_JOB.test(status.target_url) ? `${head} ${ACTIONS_JOB.exec(status.target_url)?.[0]}` : null,
    })),
    ...missing.map((name): Check => ({ ...blank, id: name, name, state: 'pending' })),
  ];
}

/** `mergeable` is also false for a draft, and while Gitea looks for conflicts. */
function mergeabilityOf({ mergeable, draft }: PullNode, reviews: ReviewNode[], branch: Branch): Pull['mergeability'] {
  if (draft) return 'draft';
  if (!mergeable) return 'unclear';
  const approvals = reviews.filter(({ state, official, dismissed }) => state === 'APPROVED' && official && !dismissed);
  return approvals.length < branch.required_approvals ? 'unapproved' : 'ready';
}

export async function readPull(api: GiteaApi, id: string): Promise<Pull> {
  const node = await api.get<PullNode>(`pulls/${id}`);
  const { head, base } = node;
  const basics = { id, head: head.sha, base: base.ref, labels: node.labels.map(({ name }) => name) };
  if (node.state !== 'open') {
    const state = node.merged ? 'merged' : 'closed';
    return { ...basics, state, mergeability: 'blocked', checks: [], threads: [], reviews: [], comments: [] };
  }
  const branch = await api.get<Branch>(`branches/${encodeURIComponent(base.ref)}`);
  const statuses = await api.all(
    `commits/${head.sha}/status`,
    (page) => (page as { statuses: Status[] | null }).statuses,
  );
  const sent = (await api.all<ReviewNode>(`pulls/${id}/reviews`)).filter(({ state }) => VERDICTS[state]);
  const reviews = await mapInTurn(sent, async (review): Promise<Review> => {
    const comment: Comment = await api.commentOf({ ...review, created_at: review.submitted_at });
    const verdict = review.dismissed ? 'dismissed' : (VERDICTS[review.state] ?? 'comments');
    // Reviews and comments are numbered apart.
    return { ...comment, id: `review-${review.id}`, verdict };
  });
  return {
    ...basics,
    state: 'open',
    mergeability: mergeabilityOf(node, sent, branch),
    checks: checksOf(statuses, head.sha, branch),
    threads: await threadsOf(api, id, sent),
    reviews,
    comments: await mapInTurn(await api.get<CommentNode[]>(`issues/${id}/comments`), (each) => api.commentOf(each)),
  };
}
