// GitHub's REST routes, held to its published OpenAPI description.
import { packagePath } from '../../../../src/host/package.js';
import type { Answer, Loopback, Request } from '../loopback.js';
import { OpenApi } from '../openapi.js';
import { WRITERS, type GitHubData } from './data.js';

export const NOT_FOR_THIS_TOKEN = 'Resource not accessible by personal access token';
export const LOG_STORE = '/logs/';

/** The permission that a fine-grained token needs for a route. */
const PERMISSIONS: [RegExp, string][] = [
  [/^(POST|PATCH) \/pulls/, 'pulls'],
  [/^(POST|PATCH) \/issues/, 'issues'],
  [/^POST \/git\//, 'contents'],
  [/\/check-runs$/, 'checks'],
  [/\/status$/, 'statuses'],
  [/ \/actions\//, 'actions'],
];

let description: OpenApi | undefined;

function permissionOf(data: GitHubData, login: string): Answer {
  if (data.role === 'READ') return [403, { message: 'Must have push access to view collaborator permission.' }];
  return [200, { permission: WRITERS.includes(login) ? 'write' : 'read' }];
}

export async function answerRest(
  data: GitHubData,
  server: Loopback,
  request: Request,
  withheld: string[],
): Promise<Answer> {
  const route = `${request.method} ${request.url.pathname.replace('/repos/acme/app', '')}`;
  if (PERMISSIONS.some(([routes, name]) => routes.test(route) && withheld.includes(name)))
    return [403, { message: NOT_FOR_THIS_TOKEN }];
  const { body = {} } = request;
  const problem = (description ??= new OpenApi(packagePath('.cache/schemas/github.json'))).problemWith(request);
  // A 422 may be what the caller hopes for, so only an empty request gets one.
  if (problem && request.body && Object.keys(body).length === 0) return [422, { message: 'Invalid request.' }];
  if (problem) throw new Error(problem);

  const login = /^GET \/collaborators\/(.*)\/permission$/.exec(route)?.[1];
  if (login) return permissionOf(data, login);
  if (route.startsWith('GET /rules/branches/')) {
    const rule = { type: 'pull_request', parameters: { allowed_merge_methods: data.rulesetMethods } };
    return [200, data.rulesetMethods ? [{ type: 'deletion' }, rule] : []];
  }
  if (/^GET \/(commits\/.*\/(check-runs|status)|actions\/runs)$/.test(route)) return [200, { total_count: 0 }];

  const id = Number(/\d+/.exec(route)?.[0]);
  const subject = data.numbered(id)!;
  const change = async (status: number, name: string, work: () => unknown): Promise<Answer> => {
    await server.change(name, work);
    return [status, {}];
  };
  switch (route.replace(/\d+/, 'N')) {
    case 'PATCH /pulls/N':
      return change(200, 'describePull', () => Object.assign(subject, body));
    case 'PATCH /issues/N':
      return change(200, 'closeIssue', () => (subject.state = String(body.state).toUpperCase()));
    case 'POST /issues/N/comments':
      return change(201, 'comment', () => subject.comments.push(data.comment('runner', String(body.body))));
    case 'POST /actions/runs/N/rerun-failed-jobs':
      return change(201, 'rerun', () => data.checks.rerun(id));
    case 'GET /actions/jobs/N/logs':
      return [302, '', { location: `http://store.localhost${LOG_STORE}${id}` }];
    default:
      return [404, { message: 'Not Found' }];
  }
}
