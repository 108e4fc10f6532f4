import { RalphError } from '../../loop/errors.js';
import { markdownOf, type Note } from '../comment.js';
import { ForgeTracker } from '../forge-tracker.js';
import { priorityOf } from '../priority.js';
import { ifRefused } from '../refusal.js';
import { mapInTurn } from '../remember.js';
import { inUtc } from '../time.js';
import type { Change, Issue, Tracker } from '../tracker.js';
import { GITEA, type CommentNode, type GiteaApi, type User } from './api.js';

interface IssueNode {
  id: number;
  number: number;
  html_url: string;
  title: string;
  body: string;
  state: string;
  user: User;
  labels: { name: string }[];
  pull_request: object | null;
  created_at: string;
  updated_at: string;
}

/** The body of a `label` event is "1" if the label was added. */
interface Event extends CommentNode {
  type: string;
  label: { name: string } | null;
}

/** A labelling moves the issue's time of change, which is in whole seconds and is written after the event's. */
const SAME_MOMENT_MS = 1000;

const labelsOf = ({ labels }: IssueNode): string[] => labels.map(({ name }) => name.toLowerCase());

export class GiteaTracker extends ForgeTracker implements Tracker {
  readonly name = GITEA;

  constructor(private readonly api: GiteaApi) {
    super();
  }

  async checkAccess(): Promise<void> {
    await this.api.requireScope('issues', 'write:issue');
    await this.api.requirePeople();
  }

  /** Gitea ignores a label that does not exist, and lists every issue. */
  async list(label: string): ReturnType<Tracker['list']> {
    const nodes = await this.api.all<IssueNode>(`issues?type=issues&state=open&labels=${encodeURIComponent(label)}`);
    const issues = nodes
      .filter((node) => labelsOf(node).includes(label))
      .map((node) => ({
        id: String(node.number),
        createdAt: inUtc(node.created_at),
        updatedAt: inUtc(node.updated_at),
        priority: priorityOf(labelsOf(node)),
        isBlocked: false,
      }));
    return { issues, requests: 1 + Math.floor(nodes.length / 100) };
  }

  async read(id: string): Promise<Issue> {
    const node = await this.api.get<IssueNode>(`issues/${id}`);
    if (node.pull_request) throw new RalphError(`${id} is a pull request, not an issue.`);
    const events = await this.api.all<Event>(`issues/${id}/timeline`);
    // A repository can have dependencies switched off.
    const blockers = await this.api.all<IssueNode>(`issues/${id}/dependencies`).catch(ifRefused([], 404));
    const comments = events.filter(({ type }) => type === 'comment');
    return {
      id,
      url: node.html_url,
      title: node.title,
      body: node.body,
      isOpen: node.state === 'open',
      isBlocked: blockers.some(({ state }) => state !== 'closed'),
      labels: labelsOf(node),
      changes: await this.changesOf(node, events),
      comments: await mapInTurn(comments, (each) => this.api.commentOf(each)),
    };
  }

  async comment(id: string, note: Note, replaces: string | null): Promise<void> {
    const body = { body: markdownOf(note) };
    if (replaces) await this.api.send('PATCH', `issues/comments/${replaces}`, body);
    else await this.api.send('POST', `issues/${id}/comments`, body);
  }

  async finish(id: string): Promise<void> {
    await this.api.send('PATCH', `issues/${id}`, { state: 'closed' });
  }

  commentCommand(): null {
    return null;
  }

  /**
   * The API shows no edit of a body. Apart from writers, only the author can make one, so any change to the issue after
   * its last labelling is put down to the author.
   */
  private async changesOf(node: IssueNode, events: Event[]): Promise<Change[]> {
    const told = events.filter(({ type, body }) => type === 'change_title' || (type === 'label' && body === '1'));
    const changes = await mapInTurn(told, async ({ type, created_at, user, label }) => ({
      at: inUtc(created_at),
      by: await this.api.personOf(user),
      // A label that was deleted has no name.
      label: type === 'label' ? (label?.name.toLowerCase() ?? '') : null,
    }));
    const labelledMs = Date.parse(changes.findLast(({ label }) => label !== null)?.at ?? node.created_at);
    const mayBeEdited = Date.parse(node.updated_at) > labelledMs + SAME_MOMENT_MS;
    const author = await this.api.personOf(node.user);
    const written = mayBeEdited ? [node.created_at, node.updated_at] : [node.created_at];
    return [...written.map((at) => ({ at: inUtc(at), by: author, label: null })), ...changes];
  }
}
