import { allPages, PAGE_INFO, type Page } from './gh.js';
import { ACTOR, COMMENT, marked, markOf, type Actor, type Comment, type GitHub } from './github.js';
import type { Issue, ListedIssue, Tracker } from './tracker.js';

interface Labelled {
  labels: { nodes: { name: string }[] };
}

interface ListedNode extends Labelled, Pick<ListedIssue, 'number' | 'createdAt' | 'updatedAt'> {
  blockedBy: { nodes: ({ state: string } | null)[] };
}

/** A labelling, or else a change of the title or the body. */
interface Event {
  createdAt: string;
  actor: Actor;
  label?: { name: string };
}

interface IssueNode extends Labelled, Pick<Issue, 'id' | 'title' | 'body'>, Event {
  state: string;
  comments: Page<Comment>;
  events: Page<Event>;
  edits: Page<Event>;
}

const LABELS = 'labels(first: 100) { nodes { name } }';
const LIST = `issues(labels: [$label], states: [OPEN], first: 100, after: $after) {
  ${PAGE_INFO} nodes { number createdAt updatedAt ${LABELS} blockedBy(first: 50) { nodes { state } } } }`;
const ISSUE = `issue(number: $number) {
  id title body state createdAt actor: author ${ACTOR} ${LABELS}
  comments(first: 100, after: $comments) { ${PAGE_INFO} nodes { ${COMMENT} } }
  edits: userContentEdits(first: 100, after: $edits) { ${PAGE_INFO} nodes { createdAt: editedAt actor: editor ${ACTOR} } }
  events: timelineItems(itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT], first: 100, after: $events) { ${PAGE_INFO} nodes {
    ... on LabeledEvent { createdAt actor ${ACTOR} label { name } }
    ... on RenamedTitleEvent { createdAt actor ${ACTOR} } } } }`;

/** GitHub ignores the case of a label. */
const labelsOf = ({ labels }: Labelled): string[] => labels.nodes.map(({ name }) => name.toLowerCase());

export class GitHubIssues implements Tracker {
  constructor(private readonly github: GitHub) {}

  async list(label: string): ReturnType<Tracker['list']> {
    let requests = 0;
    const nodes = await allPages(async (after) => {
      requests++;
      const declared = '$label: String!, $after: String';
      return (await this.github.query<{ issues: Page<ListedNode> }>(declared, LIST, { label, after })).issues;
    });
    const issues = nodes.map(({ blockedBy, ...node }) => ({
      ...node,
      labels: labelsOf(node),
      isBlocked: blockedBy.nodes.some((blocker) => blocker?.state !== 'CLOSED'),
    }));
    return { issues, requests };
  }

  async read(number: number, label: string | null): Promise<Issue> {
    const declared = '$number: Int!, $comments: String, $edits: String, $events: String';
    const ask = async (cursors = {}): Promise<IssueNode> =>
      (await this.github.query<{ issue: IssueNode }>(declared, ISSUE, { number, ...cursors })).issue;
    const node = await ask();
    const comments = await allPages(async (after) => (await ask({ comments: after })).comments, node.comments);
    const edits = await allPages(async (after) => (await ask({ edits: after })).edits, node.edits);
    const events = await allPages(async (after) => (await ask({ events: after })).events, node.events);
    const statuses = comments.filter((comment) => marked('status', comment) !== undefined);
    const claims: string[] = [];
    for (const status of statuses)
      if (status.viewerDidAuthor || (await this.github.canWrite(status.author)))
        claims.push(marked('status', status) ?? '');
    return {
      id: node.id,
      number,
      title: node.title,
      body: node.body,
      isOpen: node.state === 'OPEN',
      ...(await this.judge([node, ...edits, ...events], label)),
      labels: labelsOf(node),
      remarks: await this.github.remarksIn(comments),
      statusId: statuses.find(({ viewerDidAuthor }) => viewerDidAuthor)?.id ?? null,
      claims,
    };
  }

  report({ id, statusId }: Issue, labelledAt: string, text: string): Promise<void> {
    const body = `${markOf('status', labelledAt)}\n${text}`;
    if (statusId) return this.github.mutate('updateIssueComment', { id: statusId, body });
    return this.github.mutate('addComment', { subjectId: id, body });
  }

  /** A label vouches for the text as it was then. Opening the issue counts as its first edit. */
  private async judge(events: Event[], label: string | null): Promise<Pick<Issue, 'labelledAt' | 'distrust'>> {
    let labelledAt = '';
    for (const { label: given, actor, createdAt } of events) {
      const counts = given && (label === null || given.name.toLowerCase() === label);
      if (counts && createdAt > labelledAt && (await this.github.canWrite(actor))) labelledAt = createdAt;
    }
    if (label !== null && !labelledAt) return { labelledAt, distrust: 'Nobody with write access has labelled it.' };
    for (const { actor } of events.filter((event) => !event.label && event.createdAt >= labelledAt)) {
      if (await this.github.canWrite(actor)) continue;
      const who = actor?.login ?? 'a deleted account';
      return { labelledAt, distrust: `It has text from ${who}, who has no write access. Read it, then label it anew.` };
    }
    return { labelledAt, distrust: null };
  }
}
