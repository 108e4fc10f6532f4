// An issue as it stands in Linear.
import { NOBODY, type Person } from '../comment.js';
import { PAGE_INFO, withLists, type Page } from '../pages.js';
import type { Change, Issue } from '../tracker.js';
import type { LinearApi } from './api.js';

type User = { name: string; isMe: boolean; guest: boolean; app: boolean } | null;

type Outsider = { name: string | null } | null;

/** `issue` is the other one. */
export interface Relation {
  type: string;
  issue: { archivedAt: string | null; state: { type: string } };
}

interface CommentNode {
  id: string;
  body: string;
  createdAt: string;
  user: User;
  externalUser: Outsider;
  botActor: Outsider;
}

interface Event {
  createdAt: string;
  updatedAt: string;
  actor: User;
  botActor: Outsider;
  addedLabelIds: string[] | null;
  toTitle: string | null;
  updatedDescription: boolean | null;
  descriptionUpdatedBy: User[] | null;
}

interface IssueNode {
  url: string;
  title: string;
  description: string | null;
  createdAt: string;
  archivedAt: string | null;
  state: { type: string };
  creator: User;
  externalUserCreator: Outsider;
  asksExternalUserRequester: Outsider;
  botActor: Outsider;
  inverseRelations: Page<Relation>;
  labels: { nodes: { id: string; name: string }[] };
  comments: Page<CommentNode>;
  history: Page<Event>;
}

export const ENDED = ['completed', 'canceled', 'duplicate'];
export const RELATION = '{ type issue { archivedAt state { type } } }';

const USER = '{ name isMe guest app }';
const ISSUE = `query($id: String!, $comments: String, $history: String, $relations: String) { issue(id: $id) {
  url title description createdAt archivedAt state { type } labels(first: 100) { nodes { id name } }
  creator ${USER} externalUserCreator { name } asksExternalUserRequester { name } botActor { name }
  inverseRelations(first: 25, after: $relations) { ${PAGE_INFO} nodes ${RELATION} }
  comments(first: 100, after: $comments) { ${PAGE_INFO} nodes {
    id body createdAt user ${USER} externalUser { name } botActor { name } } }
  history(first: 50, after: $history) { ${PAGE_INFO} nodes {
    createdAt updatedAt actor ${USER} botActor { name } addedLabelIds toTitle updatedDescription descriptionUpdatedBy ${USER} } } } }`;

/** An issue that is deleted keeps its state, and is archived. */
const isOpen = ({ state, archivedAt }: Relation['issue']): boolean => !ENDED.includes(state.type) && !archivedAt;

export const blocks = ({ type, issue }: Relation): boolean => type === 'blocks' && isOpen(issue);

/** Members of the workspace may write. Guests and apps may not, and an integration may bring anyone's text in a member's name. */
function personOf(user: User, outsider: Outsider = null): Person {
  if (outsider) return { name: outsider.name ?? 'an integration', role: 'other', isUs: user?.isMe ?? false };
  if (!user) return NOBODY;
  return { name: user.name, isUs: user.isMe, role: user.app ? 'bot' : user.guest ? 'other' : 'writer' };
}

/** Linear joins changes that are close in time into one event, so an edit counts from the event's last update. */
function changesIn(event: Event, nameOf: Map<string, string>): Change[] {
  const by = personOf(event.actor, event.botActor);
  const editors = event.updatedDescription ? (event.descriptionUpdatedBy ?? []).map((user) => personOf(user)) : [];
  if (event.toTitle || (event.updatedDescription && editors.length === 0)) editors.push(by);
  return [
    ...editors.map((editor) => ({ at: event.updatedAt, by: editor, label: null })),
    ...(event.addedLabelIds ?? []).map((id) => ({ at: event.createdAt, by, label: nameOf.get(id) ?? '' })),
  ];
}

export async function readIssue(api: LinearApi, id: string): Promise<Issue> {
  const ask = async (cursors: object): Promise<IssueNode> =>
    (await api.ask<{ issue: IssueNode }>(ISSUE, { id, ...cursors })).issue;
  const { node, whole } = await withLists(ask);
  const comments = await whole('comments', (each) => each.comments);
  const history = await whole('history', (each) => each.history);
  const relations = await whole('relations', (each) => each.inverseRelations);
  const nameOf = new Map(node.labels.nodes.map((label) => [label.id, label.name.toLowerCase()]));
  const later = history.flatMap((event) => changesIn(event, nameOf));
  // A label that the issue was made with, or got in its first three minutes, is in no event.
  const first = [...nameOf.values()].filter((name) => !later.some(({ label }) => label === name));
  const creator = personOf(node.creator, node.externalUserCreator ?? node.asksExternalUserRequester ?? node.botActor);
  return {
    id,
    url: node.url,
    title: node.title,
    body: node.description ?? '',
    isOpen: isOpen(node),
    isBlocked: relations.some(blocks),
    labels: [...nameOf.values()],
    changes: [...[null, ...first].map((label) => ({ at: node.createdAt, by: creator, label })), ...later],
    comments: comments
      .map((each) => ({
        id: each.id,
        body: each.body,
        at: each.createdAt,
        author: personOf(each.user, each.externalUser ?? each.botActor),
      }))
      .toSorted((a, b) => a.at.localeCompare(b.at)),
  };
}
