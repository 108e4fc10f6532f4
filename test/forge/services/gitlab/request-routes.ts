import { z } from 'zod';
import {
  advanceCheck,
  brokenCiRule,
  brokenRule,
  detailedStatusOf,
  finishCheck,
  gitObstacle,
  merge,
  refresh,
} from './merging.js';
import { interpret } from './notes.js';
import { pipelineShape } from './pipelines.js';
import { itemShape, pageOf, PAGING } from './shapes.js';
import { PROJECT, refusal, type GitLab, type MergeRequest, type User } from './state.js';

const TITLE = z.string().min(1).max(255);
const LIST = {
  ...PAGING,
  state: z.enum(['opened', 'closed', 'locked', 'merged', 'all']).default('all'),
  source_branch: z.string().optional(),
};
const CREATE = {
  title: TITLE,
  source_branch: z.string(),
  target_branch: z.string(),
  description: z.string().optional(),
  target_project_id: z.int().optional(),
};
const UPDATE = { title: TITLE.optional(), description: z.string().optional(), squash: z.boolean().optional() };
const MERGE = { sha: z.string().optional(), squash: z.boolean().optional() };

/** A list has no pipelines. */
function listedShape(gitLab: GitLab, request: MergeRequest) {
  const { source, source_branch, target_branch, sha, squash, mergeStatus } = request;
  return {
    ...itemShape(gitLab, request, 'merge_requests'),
    source_branch,
    target_branch,
    sha,
    squash,
    source_project_id: source.id,
    target_project_id: PROJECT.id,
    has_conflicts: mergeStatus === 'cannot_be_merged',
    detailed_merge_status: detailedStatusOf(gitLab, request),
  };
}

function wholeShape(gitLab: GitLab, request: MergeRequest) {
  const { pipeline, merge_error } = request;
  return { ...listedShape(gitLab, request), merge_error, head_pipeline: pipeline && pipelineShape(pipeline, request) };
}

/** In GitLab's order, in which the head comes last. */
function requireMergeable(gitLab: GitLab, request: MergeRequest, user: User, sha = request.sha): void {
  const branch = request.target_branch;
  if (!gitLab.allows(user, 'push', branch) && !gitLab.allows(user, 'merge', branch))
    throw refusal(401, '401 Unauthorized');
  if (brokenRule(gitLab, request) ?? brokenCiRule(gitLab, request)) throw refusal(405, '405 Method Not Allowed');
  if (request.mergeStatus === 'unchecked') finishCheck(gitLab, request);
  if (request.mergeStatus !== 'can_be_merged' || gitObstacle(gitLab, request))
    throw refusal(422, 'Branch cannot be merged');
  if (sha !== request.sha) throw refusal(409, `The head is ${request.sha}.`);
}

export function addRequestRoutes(gitLab: GitLab): void {
  const { routes, server, requests } = gitLab;
  function requestAt({ project, iid }: Record<string, string>): MergeRequest {
    const request = gitLab.request(iid, project);
    refresh(gitLab, request);
    return request;
  }

  routes.add('GET /projects/:project/merge_requests', LIST, (query, { project }) => {
    const fitting = (gitLab.project(project) === PROJECT ? requests : []).filter(
      ({ state, source_branch }) =>
        [state, 'all'].includes(query.state) && source_branch === (query.source_branch ?? source_branch),
    );
    return pageOf(
      fitting.reverse().map((request) => listedShape(gitLab, request)),
      query,
    );
  });

  routes.add('POST /projects/:project/merge_requests', CREATE, (input, { project }, { user }) => {
    const { title, description = '', source_branch, target_branch } = input;
    const source = gitLab.project(project);
    if ((input.target_project_id ?? source.id) !== PROJECT.id) throw new Error('The fork takes no requests here.');
    const twin = requests.find(
      (each) => each.state === 'opened' && each.source === source && each.source_branch === source_branch,
    );
    if (twin) throw refusal(409, [`!${twin.iid} is open for this branch.`]);
    const request: MergeRequest = {
      ...gitLab.newItem(requests.length + 1, user, title, null),
      source,
      source_branch,
      target_branch,
      sha: '',
      baseSha: '',
      mergeStatus: 'preparing',
      merge_error: null,
      squash: ['always', 'default_on'].includes(gitLab.settings.squash_option),
      pipeline: null,
    };
    return server.change('openPull', () => {
      refresh(gitLab, request);
      requests.push(request);
      request.description = interpret(gitLab, request, user, description);
      return [201, wholeShape(gitLab, request)];
    });
  });

  routes.add('GET /projects/:project/merge_requests/:iid', {}, (_, path) => {
    const request = requestAt(path);
    advanceCheck(gitLab, request);
    return [200, wholeShape(gitLab, request)];
  });

  routes.add('PUT /projects/:project/merge_requests/:iid', UPDATE, ({ description, ...rest }, path, { user }) => {
    const request = requestAt(path);
    return server.change(description === undefined ? 'updatePull' : 'describePull', () => {
      Object.assign(request, rest);
      if (description !== undefined) request.description = interpret(gitLab, request, user, description);
      return [200, wholeShape(gitLab, request)];
    });
  });

  routes.add('PUT /projects/:project/merge_requests/:iid/merge', MERGE, ({ sha, squash }, path, { user }) => {
    const request = requestAt(path);
    requireMergeable(gitLab, request, user, sha);
    request.squash ||= squash ?? false;
    request.merge_error = gitLab.hookError;
    if (request.merge_error) throw refusal(422, 'Branch cannot be merged');
    return server.change('merge', () => {
      merge(gitLab, request);
      return [200, wholeShape(gitLab, request)];
    });
  });
}
