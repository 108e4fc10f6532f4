// An issue as it stands in Jira.
import { mapInTurn } from '../remember.js';
import { inUtc } from '../time.js';
import type { Change, Issue } from '../tracker.js';
import type { JiraApi, User } from './api.js';
import { textOf, type DocumentNode } from './document.js';

/** The category is `new`, `indeterminate` or `done`, whatever a project calls its statuses. */
export interface Status {
  name: string;
  statusCategory: { key: string };
}

export interface Fields {
  summary: string;
  description: DocumentNode | null;
  status: Status;
  labels: string[];
  created: string;
  updated: string;
  creator: User;
  /** A link holds the other issue alone. With an `inwardIssue`, this one "is blocked by" it. */
  issuelinks?: { type: { name: string; inward: string }; inwardIssue?: { fields: { status: Status } } }[];
}

interface History {
  author: User;
  created: string;
  items: { field: string; fieldId?: string; fromString: string | null; toString: string | null }[];
}

interface CommentNode {
  id: string;
  author: User;
  created: string;
  body: DocumentNode;
}

export const isDone = ({ statusCategory }: Status): boolean => statusCategory.key === 'done';

export const isBlocked = ({ issuelinks = [] }: Fields): boolean =>
  issuelinks.some(
    ({ type, inwardIssue }) =>
      (type.name === 'Blocks' || /blocked by/i.test(type.inward)) && inwardIssue && !isDone(inwardIssue.fields.status),
  );

/** The history gives all the labels before and after, with spaces between them. */
const labelsIn = (listed: unknown): string[] =>
  typeof listed === 'string' ? (listed.toLowerCase().match(/\S+/g) ?? []) : [];

function labelsAndEditsIn({ items }: History): (string | null)[] {
  return items.flatMap((item) => {
    // A custom field can have any name.
    const field = item.fieldId ?? item.field;
    if (field === 'summary' || field === 'description') return [null];
    const before = labelsIn(item.fromString);
    return field === 'labels' ? labelsIn(item['toString']).filter((label) => !before.includes(label)) : [];
  });
}

export async function readIssue(api: JiraApi, id: string): Promise<Issue> {
  const wanted = 'summary,description,status,labels,created,creator,issuelinks';
  const { fields } = await api.http.get<{ fields: Fields }>(`issue/${id}?fields=${wanted}`);
  const labels = fields.labels.map((label) => label.toLowerCase());
  const later: Change[] = [];
  for (const history of await api.all<History>(`issue/${id}/changelog`, 'values'))
    for (const label of labelsAndEditsIn(history))
      later.push({ at: inUtc(history.created), by: await api.personOf(history.author, id), label });
  // A label that the issue was made with is not in its history.
  const first = labels.filter((name) => !later.some(({ label }) => label === name));
  const creator = await api.personOf(fields.creator, id);
  const comments = await api.all<CommentNode>(`issue/${id}/comment?orderBy=created`, 'comments');
  return {
    id,
    url: await api.addressOf(id),
    title: fields.summary,
    body: textOf(fields.description),
    isOpen: !isDone(fields.status),
    isBlocked: isBlocked(fields),
    labels,
    changes: [...[null, ...first].map((label) => ({ at: inUtc(fields.created), by: creator, label })), ...later],
    comments: await mapInTurn(comments, async (each) => ({
      id: each.id,
      body: textOf(each.body),
      at: inUtc(each.created),
      author: await api.personOf(each.author, id),
    })),
  };
}
