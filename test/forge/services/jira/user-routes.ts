import { z } from 'zod';
import { ASSIGNABLE, refusal, USERS, type Jira } from './state.js';

const PERMISSION_NAMES: Record<string, string> = {
  BROWSE_PROJECTS: 'Browse Projects',
  ADD_COMMENTS: 'Add Comments',
  EDIT_OWN_COMMENTS: 'Edit Own Comments',
  EDIT_ALL_COMMENTS: 'Edit All Comments',
  TRANSITION_ISSUES: 'Transition Issues',
  LINK_ISSUES: 'Link Issues',
  ASSIGN_ISSUES: 'Assign Issues',
  USER_PICKER: 'Browse users and groups',
};

export function addUserRoutes(jira: Jira): void {
  const { routes } = jira;
  routes.add('GET /serverInfo', {}, () => [200, { baseUrl: jira.server.origin, deploymentType: 'Cloud' }]);

  routes.add('GET /myself', {}, (_, __, { isAnonymous }) =>
    isAnonymous ? [401, 'Not authenticated.'] : [200, USERS.runner],
  );

  routes.add('GET /mypermissions', { permissions: z.string() }, ({ permissions }, _, { isAnonymous }) => {
    const entries = permissions.split(',').map((key) => {
      if (!(key in PERMISSION_NAMES)) throw refusal(400, `${key} is no permission.`);
      return [key, { key, name: PERMISSION_NAMES[key], havePermission: !isAnonymous && jira.permissions.has(key) }];
    });
    return [200, { permissions: Object.fromEntries(entries) }];
  });

  routes.add(
    'GET /user/assignable/search',
    { issueKey: z.string(), accountId: z.string().max(128) },
    (query, _, caller) => {
      jira.issue(query.issueKey, caller);
      if (!jira.permissions.has('ASSIGN_ISSUES') && !jira.permissions.has('USER_PICKER'))
        throw refusal(401, 'You do not have the permission.');
      return [200, ASSIGNABLE.filter(({ accountId }) => accountId === query.accountId)];
    },
  );
}
