import { z } from 'zod';
import { digits } from '../routes.js';
import { isDocument, mentionedIn, plainTextOf, type Document } from './documents.js';
import { refusal, statusShape, USERS, type Jira, type Transition } from './state.js';

const LARGEST_PAGE = 100;
const LONGEST_COMMENT = 32_767;
const PAGING = { startAt: digits.optional(), maxResults: digits.optional() };
const COMMENT = { body: z.custom<Document>(isDocument, 'This is not in the Atlassian Document Format.') };
const BY_ID = z.strictObject({ id: z.string() });
const MOVE = { transition: BY_ID, fields: z.strictObject({ resolution: BY_ID }).optional() };
const LINK = {
  globalId: z.string().max(255).optional(),
  object: z.strictObject({ url: z.url(), title: z.string().min(1) }),
};
const RESOLUTIONS = [
  { id: '3', name: 'Duplicate' },
  { id: '2', name: 'Incomplete' },
  { id: '1', name: 'Fixed' },
];

function pageOf(field: string, all: unknown[], { startAt = 0, maxResults = LARGEST_PAGE }) {
  const size = Math.min(maxResults, LARGEST_PAGE);
  return { startAt, maxResults: size, total: all.length, [field]: all.slice(startAt, startAt + size) };
}

function transitionShape({ id, to, needsResolution }: Transition, hasFields: boolean) {
  const fields = needsResolution ? { resolution: { required: true, allowedValues: RESOLUTIONS } } : {};
  return { id, name: `Move ${id}`, to: statusShape(to), ...(hasFields && { fields }) };
}

export function addIssueRoutes(jira: Jira): void {
  const { routes, server } = jira;
  function requirePermission(status: number, ...anyOf: string[]): void {
    if (!anyOf.some((key) => jira.permissions.has(key))) throw refusal(status, 'You do not have the permission.');
  }
  function requireShort(body: Document): void {
    if (plainTextOf(body).length > LONGEST_COMMENT) throw refusal(400, 'The text is too long.');
  }

  routes.add('GET /issue/:key', { fields: z.string() }, ({ fields }, { key }, caller) => [
    200,
    jira.issueShape(jira.issue(key, caller), fields.split(',')),
  ]);

  routes.add('GET /issue/:key/changelog', PAGING, (query, { key }, caller) => [
    200,
    pageOf('values', jira.issue(key, caller).histories, query),
  ]);

  routes.add(
    'GET /issue/:key/comment',
    { ...PAGING, orderBy: z.enum(['created', '+created', '-created']).optional() },
    (query, { key }, caller) => {
      const { comments } = jira.issue(key, caller);
      return [200, pageOf('comments', query.orderBy === '-created' ? comments.toReversed() : comments, query)];
    },
  );

  routes.add('POST /issue/:key/comment', COMMENT, ({ body }, { key }, caller) => {
    const issue = jira.issue(key, caller);
    requirePermission(400, 'ADD_COMMENTS');
    requireShort(body);
    issue.notified.push(...mentionedIn(body));
    return server.change('comment', () => [201, jira.addComment(issue, USERS.runner, body)]);
  });

  routes.add('PUT /issue/:key/comment/:id', COMMENT, ({ body }, { key, id }, caller) => {
    const issue = jira.issue(key, caller);
    const comment = issue.comments.find((each) => each.id === id);
    if (!comment) throw refusal(404, 'There is no such comment.');
    requirePermission(400, 'EDIT_ALL_COMMENTS', ...(comment.author === USERS.runner ? ['EDIT_OWN_COMMENTS'] : []));
    requireShort(body);
    issue.notified.push(...mentionedIn(body));
    return server.change('editComment', () => [200, Object.assign(comment, { body })]);
  });

  routes.add(
    'GET /issue/:key/transitions',
    { expand: z.literal('transitions.fields').optional() },
    ({ expand }, { key }, caller) => {
      const transitions = jira.transitionsOf(jira.issue(key, caller));
      return [200, { transitions: transitions.map((each) => transitionShape(each, expand !== undefined)) }];
    },
  );

  routes.add('POST /issue/:key/transitions', MOVE, ({ transition, fields }, { key }, caller) => {
    const issue = jira.issue(key, caller);
    const chosen = jira.transitionsOf(issue).find(({ id }) => id === transition.id);
    if (!chosen) throw refusal(400, 'The issue has no such transition.');
    const resolution = RESOLUTIONS.find(({ id }) => id === fields?.resolution.id)?.name;
    if (chosen.needsResolution ? !resolution : fields) throw refusal(400, 'The fields are not those of the screen.');
    return server.change('updateIssue', () => {
      issue.resolution = resolution;
      jira.setStatus(issue, USERS.runner, chosen.to);
      return [204, ''];
    });
  });

  routes.add('POST /issue/:key/remotelink', LINK, ({ globalId, object }, { key }, caller) => {
    const issue = jira.issue(key, caller);
    requirePermission(403, 'LINK_ISSUES');
    const others = issue.links.filter((link) => !globalId || link.globalId !== globalId);
    const status = others.length < issue.links.length ? 200 : 201;
    return server.change('link', () => {
      issue.links = [...others, { globalId, url: object.url }];
      return [status, { id: Number(jira.nextId()) }];
    });
  });
}
