// GitLab's REST API: its tokens, and its routes put together.
import { Loopback, type Request } from '../loopback.js';
import { Refused } from '../routes.js';
import { addIssueRoutes } from './issue-routes.js';
import { addNoteRoutes } from './note-routes.js';
import { addPipelineRoutes } from './pipelines.js';
import { addProjectRoutes } from './project-routes.js';
import { addRequestRoutes } from './request-routes.js';
import { GitLab, refusal, type Caller } from './state.js';

/** All are the runner's. */
export const TOKENS = { api: 'runner-token', readOnly: 'read-only-token', oauth: 'oauth-token' };

function callerOf(gitLab: GitLab, { method, headers }: Request): Caller {
  const token = String(headers['private-token'] ?? headers.authorization?.replace(/^Bearer /, ''));
  if (!Object.values(TOKENS).includes(token)) throw refusal(401, '401 Unauthorized');
  if (token === TOKENS.readOnly && method !== 'GET')
    throw new Refused([403, { error: 'insufficient_scope', scope: 'api' }]);
  return { user: gitLab.user('runner'), token };
}

export async function startGitLab(): Promise<GitLab> {
  const server = new Loopback((request) => gitLab.routes.answer(request, () => callerOf(gitLab, request)));
  const gitLab: GitLab = new GitLab(await server.listen());
  gitLab.routes.add('GET /personal_access_tokens/self', {}, (_, __, { token }) => {
    if (token === TOKENS.oauth) throw refusal(400, '400 Bad request');
    return [200, { active: true, scopes: [token === TOKENS.api ? 'api' : 'read_api'] }];
  });
  for (const add of [addProjectRoutes, addIssueRoutes, addNoteRoutes, addRequestRoutes, addPipelineRoutes]) add(gitLab);
  return gitLab;
}
