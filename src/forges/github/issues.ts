import { messageOf } from '../../loop/errors.js';
import { shellWord } from '../../loop/shell-words.js';
import { markdownOf, type Note } from '../comment.js';
import { ForgeTracker } from '../forge-tracker.js';
import { allPages, PAGE_INFO, withLists, type Page } from '../pages.js';
import { priorityOf } from '../priority.js';
import { mapInTurn } from '../remember.js';
import type { Issue, Tracker } from '../tracker.js';
import { requireWriterRole, requireWrite } from './access.js';
import { ACTOR, COMMENT, type Actor, type CommentNode, type GitHubApi } from './api.js';
import { GITHUB } from './gh.js';

interface ListedNode {
  number: number;
  createdAt: string;
  updatedAt: string;
  labels: { nodes: { name: string }[] };
  blockedBy?: { nodes: ({ state: string } | null)[] };
}

/** A labelling, or else a change of the title or the body. */
interface Event {
  createdAt: string;
  actor: Actor;
  label?: { name: string };
}

interface IssueNode extends ListedNode, Event, Pick<Issue, 'url' | 'title' | 'body'> {
  state: string;
  comments: Page<CommentNode>;
  events: Page<Event>;
  edits: Page<Event>;
}

const BLOCKERS = 'blockedBy(first: 50) { nodes { state } }';
const LISTED = `number createdAt updatedAt labels(first: 100) { nodes { name } } ${BLOCKERS}`;
const LIST = `issues(labels: [$label], states: [OPEN], first: 100, after: $after) { ${PAGE_INFO} nodes { ${LISTED} } }`;
const ISSUE = `issue(number: $number) {
  ${LISTED} url title body state actor: author ${ACTOR}
  comments(first: 100, after: $comments) { ${PAGE_INFO} nodes { ${COMMENT} } }
  edits: userContentEdits(first: 100, after: $edits) { ${PAGE_INFO} nodes { createdAt: editedAt actor: editor ${ACTOR} } }
  events: timelineItems(itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT], first: 100, after: $events) { ${PAGE_INFO} nodes {
    ... on LabeledEvent { createdAt actor ${ACTOR} label { name } }
    ... on RenamedTitleEvent { createdAt actor ${ACTOR} } } } }`;

/** Enterprise Server has blockers since 3.19. */
const sitesWithoutBlockers = new Set<string>();

const labelsOf = ({ labels }: ListedNode): string[] => labels.nodes.map(({ name }) => name.toLowerCase());
const isBlocked = ({ blockedBy }: ListedNode): boolean =>
  blockedBy?.nodes.some((blocker) => blocker?.state !== 'CLOSED') ?? false;

export class GitHubTracker extends ForgeTracker implements Tracker {
  readonly name = GITHUB;

  constructor(private readonly api: GitHubApi) {
    super();
  }

  async checkAccess(): Promise<void> {
    await requireWriterRole(this.api, 'Taking issues');
    await requireWrite(this.api, 'issues', 'Issues');
  }

  async list(label: string): ReturnType<Tracker['list']> {
    let requests = 0;
    const nodes = await allPages(async (after) => {
      requests++;
      const declared = '$label: String!, $after: String';
      return (await this.query<{ issues: Page<ListedNode> }>(declared, LIST, { label, after })).issues;
    });
    const issues = nodes.map((node) => ({
      id: String(node.number),
      createdAt: node.createdAt,
      updatedAt: node.updatedAt,
      priority: priorityOf(labelsOf(node)),
      isBlocked: isBlocked(node),
    }));
    return { issues, requests };
  }

  async read(id: string): Promise<Issue> {
    const declared = '$number: Int!, $comments: String, $edits: String, $events: String';
    const ask = async (cursors: object): Promise<IssueNode> =>
      (await this.query<{ issue: IssueNode }>(declared, ISSUE, { number: Number(id), ...cursors })).issue;
    const { node, whole } = await withLists(ask);
    const comments = await whole('comments', (each) => each.comments);
    const edits = await whole('edits', (each) => each.edits);
    const events = await whole('events', (each) => each.events);
    const changes = await mapInTurn<Event, Issue['changes'][number]>([node, ...edits, ...events], async (event) => ({
      at: event.createdAt,
      by: await this.api.personOf(event.actor),
      label: event.label?.name.toLowerCase() ?? null,
    }));
    return {
      id,
      url: node.url,
      title: node.title,
      body: node.body,
      isOpen: node.state === 'OPEN',
      isBlocked: isBlocked(node),
      labels: labelsOf(node),
      changes,
      comments: await this.api.commentsOf(comments),
    };
  }

  async comment(id: string, note: Note, replaces: string | null): Promise<void> {
    const body = markdownOf(note);
    if (replaces) await this.api.mutate('updateIssueComment', { id: replaces, body });
    else await this.api.gh.rest('POST', `issues/${id}/comments`, { body });
  }

  async finish(id: string): Promise<void> {
    await this.api.gh.rest('PATCH', `issues/${id}`, { state: 'closed', state_reason: 'completed' });
  }

  commentCommand(id: string): string {
    return `gh issue comment ${id} --repo ${shellWord(this.api.site.url)} --body TEXT`;
  }

  private async query<T>(declared: string, fields: string, variables: object): Promise<T> {
    const { url } = this.api.site;
    if (sitesWithoutBlockers.has(url)) return this.api.query<T>(declared, fields.replace(BLOCKERS, ''), variables);
    try {
      return await this.api.query<T>(declared, fields, variables);
    } catch (error) {
      if (!/Field 'blockedBy' doesn't exist/.test(messageOf(error))) throw error;
      sitesWithoutBlockers.add(url);
      return this.query<T>(declared, fields, variables);
    }
  }
}
