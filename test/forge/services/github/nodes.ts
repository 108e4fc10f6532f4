// The stand-in's data as the objects of GitHub's GraphQL schema.
import type { CheckRun } from './checks.js';
import { HOST, SITE, WRITERS, type Comment, type GitHubData, type Issue, type Pull } from './data.js';
import { headOf, mergeStateOf, reviewDecisionOf } from './merging.js';
import { NOT_FOR_THIS_TOKEN } from './rest.js';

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

export const actor = (login: string) => ({ __typename: login.endsWith('bot') ? 'Bot' : 'User', id: login, login });

/** Someone who only reads can be a member of the organisation, and a writer can look like an outsider. */
function commentNode(comment: Comment) {
  const authorCanPushToRepository = WRITERS.includes(comment.author);
  return {
    ...comment,
    author: actor(comment.author),
    authorAssociation: authorCanPushToRepository ? 'CONTRIBUTOR' : 'MEMBER',
    authorCanPushToRepository,
    pullRequestReview: { authorCanPushToRepository },
    viewerDidAuthor: comment.author === 'runner',
    isMinimized: comment.isMinimized ?? false,
    state: comment.state ?? 'SUBMITTED',
    submittedAt: comment.state === 'PENDING' ? null : comment.createdAt,
  };
}

/** Drafts are shown to their author alone. */
const commentsOf = (comments: Comment[]) =>
  paged(comments.filter(({ state, author }) => state !== 'PENDING' || author === 'runner').map(commentNode));

function rollupOf({ checks, withheld }: GitHubData, commit: string) {
  const runNode = ({ id, run, name, status, conclusion }: CheckRun) => ({
    __typename: 'CheckRun',
    id: `J${id}`,
    databaseId: id,
    name,
    status,
    conclusion,
    isRequired: checks.required.includes(name),
    checkSuite: { app: { id: 'actions' }, workflowRun: { databaseId: run, event: 'push', workflow: { name: 'CI' } } },
  });
  const statuses = checks.statuses
    .filter((status) => status.commit === commit)
    .map((status) => ({
      ...status,
      __typename: 'StatusContext',
      id: `S${status.context}`,
      isRequired: checks.required.includes(status.context),
    }));
  if (withheld.includes('checks')) throw new Error(NOT_FOR_THIS_TOKEN);
  const contexts = [...checks.lookAt(commit).map(runNode), ...statuses];
  return contexts.length > 0 ? { contexts: paged(contexts) } : null;
}

export function pullNode(data: GitHubData, pull: Pull) {
  const commit = (oid: string) => ({ oid, statusCheckRollup: () => rollupOf(data, oid) });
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
    headRepositoryOwner: actor(pull.owner),
    headRefOid: () => headOf(data, pull),
    mergeable: () => (mergeStateOf(data, pull) === 'DIRTY' ? 'CONFLICTING' : 'MERGEABLE'),
    mergeStateStatus: () => mergeStateOf(data, pull),
    reviewDecision: reviewDecisionOf(pull),
    labels: paged(pull.labels.map((name) => ({ name }))),
    commits: (range: Range) => page([{ commit: commit(headOf(data, pull)) }], range),
    reviewThreads: paged(pull.threads.map((thread) => ({ ...thread, line: 1, comments: commentsOf(thread.comments) }))),
    reviews: commentsOf(pull.reviews),
    comments: commentsOf(pull.comments),
  };
}

function issueNode({ issues }: GitHubData, issue: Issue) {
  const labellings = issue.labellings.map(({ createdAt, actor: login, name }) => ({
    __typename: 'LabeledEvent',
    createdAt,
    actor: actor(login),
    label: { name },
  }));
  return {
    ...issue,
    id: `N${issue.number}`,
    url: `${SITE}/issues/${issue.number}`,
    author: actor(issue.author),
    comments: commentsOf(issue.comments),
    timelineItems: paged(labellings),
    userContentEdits: paged(issue.edits.map((edit) => ({ ...edit, editor: actor(edit.editor) }))),
    labels: paged(issue.labels.map((name) => ({ name }))),
    blockedBy: paged(issues.filter(({ number }) => issue.blockedBy.includes(number))),
  };
}

export function repositoryNode(data: GitHubData, owner: string) {
  const hasLabel = ({ labels }: Issue, wanted: string) =>
    labels.some((label) => label.toLowerCase() === wanted.toLowerCase());
  return {
    id: owner,
    name: 'app',
    owner: actor(owner),
    url: `http://${HOST}/${owner}/app`,
    sshUrl: `git@${HOST}:${owner}/app.git`,
    viewerPermission: owner === 'acme' ? data.role : 'ADMIN',
    hasIssuesEnabled: true,
    hasWikiEnabled: false,
    isPrivate: false,
    squashMergeAllowed: data.methods.includes('squash'),
    mergeCommitAllowed: data.methods.includes('merge'),
    rebaseMergeAllowed: data.methods.includes('rebase'),
    defaultBranchRef: () => ({ name: data.repositories.git('branch', '--show-current') }),
    pullRequest: ({ number }: Pull) => pullNode(data, data.numbered(number) as Pull),
    pullRequests: (args: Range & { headRefName: string; states: string[] }) => {
      const found = data.pulls.filter(({ head, state }) => head === args.headRefName && args.states.includes(state));
      return page(
        found.map((pull) => pullNode(data, pull)),
        args,
      );
    },
    issue: ({ number }: Issue) => {
      const issue = data.issues.find((each) => each.number === number);
      if (!issue) throw new Error(`Could not resolve to an Issue with the number of ${number}.`);
      return issueNode(data, issue);
    },
    issues: (args: Range & { labels: string[]; states: string[] }) => {
      const found = data.issues.filter((issue) => hasLabel(issue, args.labels[0]) && args.states.includes(issue.state));
      return page(
        found.map((issue) => issueNode(data, issue)),
        args,
      );
    },
  };
}
