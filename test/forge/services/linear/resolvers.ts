// The queries and mutations that the stand-in answers.
import { DEFAULT_PAGE } from './complexity.js';
import { inputError, STATES, USERS, type Issue, type Linear } from './state.js';

interface Paging {
  first?: number;
  after?: string | null;
}

type Filter = Record<string, unknown>;

const LARGEST_PAGE = 250;

/** The newest comes first. */
const connection =
  <T extends { id: string }>(oldestFirst: T[], show: (node: T) => unknown = (node) => node) =>
  ({ first = DEFAULT_PAGE, after }: Paging) => {
    if (first > LARGEST_PAGE) throw inputError('Argument Validation Error');
    const all = oldestFirst.toReversed();
    const start = after ? all.findIndex(({ id }) => id === after) + 1 : 0;
    const nodes = all.slice(start, start + first);
    return {
      nodes: nodes.map(show),
      pageInfo: { hasNextPage: start + first < all.length, endCursor: nodes.at(-1)?.id },
    };
  };

function fits(value: unknown, filter: Filter): boolean {
  return Object.entries(filter).every(([key, wanted]) => {
    if (key === 'some') return (value as unknown[]).some((each) => fits(each, wanted as Filter));
    if (key === 'eq') return value === wanted;
    if (key === 'eqIgnoreCase') return String(value).toLowerCase() === String(wanted).toLowerCase();
    if (key === 'in' || key === 'nin') return (wanted as unknown[]).includes(value) === (key === 'in');
    if (typeof value !== 'object' || !value || !(key in value)) throw new Error(`The filter ${key} is not known.`);
    return fits((value as Filter)[key], wanted as Filter);
  });
}

const issueShape = (issue: Issue): object => ({
  ...issue,
  url: `https://linear.app/acme/issue/${issue.identifier}`,
  team: { states: connection(STATES.toReversed()) },
  labels: connection(issue.labels),
  comments: connection(issue.comments),
  history: connection(issue.history),
  inverseRelations: connection(issue.inverseRelations, (relation) => ({
    ...relation,
    issue: () => issueShape(relation.issue),
  })),
});

/** Markdown is stored as rich text, which has no HTML comments. The address of a profile becomes a mention. */
function stored(issue: Issue, markdown: string): string {
  return markdown
    .replace(/(?<!\\)<!--[^]*?-->/g, '')
    .replace(/https:\/\/linear\.app\/\w+\/profiles\/(\w+)/g, (_, name: string) => {
      issue.notified.push(name);
      return `@${name}`;
    });
}

export function resolversOf(linear: Linear): object {
  const change = (name: string, work: () => unknown) =>
    linear.server.change(name, work).then(() => ({ success: true }));
  return {
    viewer: USERS.runner,
    issue: ({ id }: { id: string }) => issueShape(linear.issue(id)),
    issues({ filter = {}, ...paging }: Paging & { filter?: Filter }) {
      const fitting = linear.issues.filter((issue) => !issue.archivedAt && fits(issue, filter));
      return connection(fitting, issueShape)(paging);
    },
    issueUpdate({ id, input }: { id: string; input: { stateId?: string } }) {
      const issue = linear.issue(id);
      const state = STATES.find((each) => each.id === input.stateId);
      if (!state) throw inputError('Entity not found: WorkflowState');
      return change('updateIssue', () => linear.setState(issue, USERS.runner, state));
    },
    commentCreate({ input }: { input: { issueId: string; body: string } }) {
      const issue = linear.issue(input.issueId);
      return change('comment', () => linear.addComment(issue, { user: USERS.runner, body: stored(issue, input.body) }));
    },
    commentUpdate({ id, input }: { id: string; input: { body: string } }) {
      const issue = linear.issues.find(({ comments }) => comments.some((each) => each.id === id));
      const comment = issue?.comments.find((each) => each.id === id);
      if (!issue || comment?.user !== USERS.runner) throw inputError('Entity not found: Comment');
      return change('editComment', () => (comment.body = stored(issue, input.body)));
    },
    attachmentCreate({ input }: { input: { issueId: string; url: string } }) {
      const issue = linear.issue(input.issueId);
      return change('link', () => (issue.links = [...new Set([...issue.links, input.url])]));
    },
  };
}
