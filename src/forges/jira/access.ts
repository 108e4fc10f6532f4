// What a Jira token and its user may do.
import { RalphError } from '../../loop/errors.js';
import type { JiraApi } from './api.js';

/** One of each row is needed. Either of the last lets us ask who can be assigned an issue. */
const PERMISSIONS = [
  ['BROWSE_PROJECTS'],
  ['ADD_COMMENTS'],
  ['EDIT_OWN_COMMENTS', 'EDIT_ALL_COMMENTS'],
  ['TRANSITION_ISSUES'],
  ['LINK_ISSUES'],
  ['ASSIGN_ISSUES', 'USER_PICKER'],
];
const NO_ISSUE = '0';

/** With no project named, Jira says whether the user has a permission in any. */
async function requirePermissions(api: JiraApi): Promise<void> {
  const { permissions } = await api.http.get<{
    permissions: Record<string, { name: string; havePermission: boolean }>;
  }>(`mypermissions?permissions=${PERMISSIONS.flat().join()}`);
  const missing = PERMISSIONS.filter((keys) => !keys.some((key) => permissions[key]?.havePermission));
  const names = missing.map((keys) => keys.map((key) => permissions[key]?.name ?? key).join(' or '));
  if (missing.length > 0) throw new RalphError(`The Jira user lacks these permissions: ${names.join(', ')}.`);
}

/** A token does not tell its scopes. A change to an issue that does not exist is refused for its scope first. */
async function requireWriteScope(api: JiraApi): Promise<void> {
  const { status } = await api.http.attempt('POST', `issue/${NO_ISSUE}/transitions`, { transition: { id: '0' } });
  if (status === 401) throw new RalphError('JIRA_API_TOKEN needs the scope write:jira-work.');
}

export async function checkAccess(api: JiraApi): Promise<void> {
  await api.me();
  await requirePermissions(api);
  await requireWriteScope(api);
}
