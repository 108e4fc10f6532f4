import { z } from 'zod';
import { itemShape, pageOf, PAGING, userShape } from './shapes.js';
import { refusal, ROLES, type GitLab, type Issue } from './state.js';

const LIST = {
  ...PAGING,
  state: z.enum(['opened', 'closed', 'all']).default('all'),
  labels: z.string().optional(),
  order_by: z.literal('created_at').optional(),
  sort: z.enum(['asc', 'desc']).default('desc'),
};

export function addIssueRoutes(gitLab: GitLab): void {
  const { routes } = gitLab;
  const shapeOf = (issue: Issue) => itemShape(gitLab, issue, 'issues');

  routes.add('GET /projects/:project/issues', LIST, (query) => {
    const wanted = query.labels?.split(',') ?? [];
    const issues = gitLab.issues.filter(
      ({ state, labels }) => [state, 'all'].includes(query.state) && wanted.every((name) => labels.includes(name)),
    );
    return pageOf((query.sort === 'asc' ? issues : issues.reverse()).map(shapeOf), query);
  });

  routes.add('GET /projects/:project/issues/:iid', {}, (_, { project, iid }) => [
    200,
    shapeOf(gitLab.issue(iid, project)),
  ]);

  routes.add(
    'PUT /projects/:project/issues/:iid',
    { state_event: z.enum(['close', 'reopen']) },
    ({ state_event }, { project, iid }, { user }) => {
      const issue = gitLab.issue(iid, project);
      if (user.level < ROLES.reporter && user !== issue.author) throw refusal(403, '403 Forbidden');
      return gitLab.server.change('updateIssue', () => {
        Object.assign(issue, { state: state_event === 'close' ? 'closed' : 'opened', updated_at: gitLab.clock.now() });
        return [200, shapeOf(issue)];
      });
    },
  );

  routes.add('GET /projects/:project/issues/:iid/links', {}, (_, { project, iid }) => {
    const issue = gitLab.issue(iid, project);
    const blocked = gitLab.issues.filter(({ blockers }) => blockers.includes(issue));
    const links = [
      ...issue.blockers.map((other) => ({ ...shapeOf(other), link_type: 'is_blocked_by' })),
      ...blocked.map((other) => ({ ...shapeOf(other), link_type: 'blocks' })),
    ];
    return [200, links];
  });

  routes.add('GET /projects/:project/issues/:iid/resource_label_events', PAGING, (query, { project, iid }) => {
    const events = gitLab.issue(iid, project).labelEvents.map(({ name, user, ...event }) => ({
      ...event,
      user: userShape(user),
      label: gitLab.labels.find((label) => label.name === name) ?? null,
    }));
    return pageOf(events, query);
  });
}
