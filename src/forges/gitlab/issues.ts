import { shellWord } from '../../loop/shell-words.js';
import { markdownOf, type Note } from '../comment.js';
import { ForgeTracker } from '../forge-tracker.js';
import { priorityOf } from '../priority.js';
import { mapInTurn } from '../remember.js';
import type { Change, Issue, Tracker } from '../tracker.js';
import { requireDeveloper, requireScope } from './access.js';
import { GITLAB, type GitLabApi, type NoteNode, type User } from './api.js';

interface IssueNode {
  id: number;
  iid: number;
  web_url: string;
  title: string;
  description: string | null;
  state: string;
  author: User;
  labels: string[];
  created_at: string;
  updated_at: string;
}

interface LabelEvent {
  id: number;
  action: string;
  user: User;
  created_at: string;
  /** Null once the label has been deleted. */
  label: { name: string } | null;
}

/** An edit that ticks a box is noted only as that, whatever else it changes. */
const TEXT_CHANGED = /^(?:<\w+>)?(?:changed (?:the description|title from)|marked the (?:checklist item|task) )/;

const labelsOf = ({ labels }: IssueNode): string[] => labels.map((name) => name.toLowerCase());

export class GitLabTracker extends ForgeTracker implements Tracker {
  readonly name = GITLAB;

  constructor(private readonly api: GitLabApi) {
    super();
  }

  async checkAccess(): Promise<void> {
    await requireScope(this.api);
    await requireDeveloper(this.api, 'Taking issues');
  }

  /** GitLab minds the case of a label, so the spellings that the project has are looked up first. */
  async list(label: string): ReturnType<Tracker['list']> {
    const labels = await this.api.all<{ id: number; name: string }>(`labels?search=${encodeURIComponent(label)}`);
    const spellings = new Set(labels.flatMap(({ name }) => (name.toLowerCase() === label ? name : [])));
    const lists = await mapInTurn([...spellings], (name) =>
      this.api.all<IssueNode>(`issues?state=opened&order_by=created_at&sort=asc&labels=${encodeURIComponent(name)}`),
    );
    const issues = [...new Map(lists.flat().map((node) => [node.iid, node])).values()].map((node) => ({
      id: String(node.iid),
      createdAt: node.created_at,
      updatedAt: node.updated_at,
      priority: priorityOf(labelsOf(node)),
      isBlocked: false,
    }));
    return { issues, requests: 1 + Math.floor(issues.length / 100) };
  }

  async read(id: string): Promise<Issue> {
    const node = await this.api.get<IssueNode>(`issues/${id}`);
    const notes = await this.api.all<NoteNode>(`issues/${id}/notes?order_by=created_at&sort=asc`);
    const links = await this.api.get<{ link_type: string; state: string }[]>(`issues/${id}/links`);
    return {
      id,
      url: node.web_url,
      title: node.title,
      body: node.description ?? '',
      isOpen: node.state === 'opened',
      isBlocked: links.some(({ link_type, state }) => link_type === 'is_blocked_by' && state !== 'closed'),
      labels: labelsOf(node),
      changes: await this.changesOf(node, notes),
      comments: await mapInTurn(
        notes.filter(({ system }) => !system),
        (note) => this.api.commentOf(note),
      ),
    };
  }

  async comment(id: string, note: Note, replaces: string | null): Promise<void> {
    const body = { body: markdownOf(note) };
    if (replaces) await this.api.send('PUT', `issues/${id}/notes/${replaces}`, body);
    else await this.api.send('POST', `issues/${id}/notes`, body);
  }

  async finish(id: string): Promise<void> {
    await this.api.send('PUT', `issues/${id}`, { state_event: 'close' });
  }

  commentCommand(id: string): string {
    return `glab issue note ${id} --repo ${shellWord(this.api.site.url)} --message TEXT`;
  }

  private async changesOf(node: IssueNode, notes: NoteNode[]): Promise<Change[]> {
    const events = await this.api.all<LabelEvent>(`issues/${node.iid}/resource_label_events`);
    const edits = notes.filter(({ system, body }) => system && TEXT_CHANGED.test(body));
    const all = [
      ...[node, ...edits].map(({ author, created_at }) => ({ user: author, created_at, label: null })),
      ...events.filter(({ action, label }) => action === 'add' && label),
    ];
    return mapInTurn(all, async ({ user, created_at, label }) => ({
      at: created_at,
      by: await this.api.personOf(user),
      label: label?.name.toLowerCase() ?? null,
    }));
  }
}
