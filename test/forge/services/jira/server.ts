// Jira Cloud's REST API: its tokens, its gateway, and its routes put together.
import { Loopback, type Request } from '../loopback.js';
import { Refused } from '../routes.js';
import { addIssueRoutes } from './issue-routes.js';
import { addSearchRoutes } from './search.js';
import { Jira, type Caller } from './state.js';
import { addUserRoutes } from './user-routes.js';

export const EMAIL = 'runner@example.com';
/** All are the runner's. The last two have scopes, and work only through the gateway. */
export const TOKENS = { plain: 'plain-token', write: 'write-token', readOnly: 'read-only-token' };
export const GATEWAY = '/ex/jira/11111111-2222-3333-4444-555555555555';

function callerOf({ method, url, headers }: Request, isGateway: boolean): Caller {
  const has = (token: string) => headers.authorization === `Basic ${btoa(`${EMAIL}:${token}`)}`;
  if (!isGateway) return { isAnonymous: !has(TOKENS.plain) };
  const onlyReads = method === 'GET' || url.pathname.includes('/search');
  if (has(TOKENS.plain) || has(TOKENS.write) || (has(TOKENS.readOnly) && onlyReads)) return { isAnonymous: false };
  throw new Refused([
    401,
    { code: 401, message: has(TOKENS.readOnly) ? 'Unauthorized; scope does not match' : 'Unauthorized' },
  ]);
}

export async function startJira(): Promise<Jira> {
  const server = new Loopback((request) => {
    const isGateway = request.url.pathname.startsWith(GATEWAY);
    if (isGateway) request.url.pathname = request.url.pathname.slice(GATEWAY.length);
    return jira.routes.answer(request, () => callerOf(request, isGateway));
  });
  const jira: Jira = new Jira(await server.listen());
  for (const add of [addUserRoutes, addIssueRoutes, addSearchRoutes]) add(jira);
  return jira;
}
