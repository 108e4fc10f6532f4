// Whether a merge request can be merged, which GitLab works out in the background, and the merge itself.
import { statusOf } from './pipelines.js';
import { isResolvable } from './shapes.js';
import { FORK, type GitLab, type MergeRequest } from './state.js';

/** Takes in what was pushed. The last pipeline stays the request's own until the new head has one. */
export function refresh(gitLab: GitLab, request: MergeRequest): void {
  if (request.state !== 'opened') return;
  const { repositories } = gitLab;
  const { source, source_branch, target_branch, iid } = request;
  const head = source === FORK ? `refs/merge-requests/${iid}/head` : source_branch;
  if (source === FORK) repositories.git('fetch', `../../${FORK.path}.git`, `+${source_branch}:${head}`);
  const [sha, baseSha] = repositories.git('rev-parse', head, target_branch).split('\n');
  if (request.sha && (sha !== request.sha || baseSha !== request.baseSha)) request.mergeStatus = 'unchecked';
  Object.assign(request, { sha, baseSha });
  request.pipeline = gitLab.pipelines.findLast((each) => (each.sourceSha ?? each.sha) === sha) ?? request.pipeline;
}

export function finishCheck({ repositories }: GitLab, request: MergeRequest): void {
  request.mergeStatus = repositories.mergedTree(request.baseSha, request.sha) ? 'can_be_merged' : 'cannot_be_merged';
}

/** Reading a request begins its check, and a later reading finds the result. */
export function advanceCheck(gitLab: GitLab, request: MergeRequest): void {
  if (request.mergeStatus === 'checking') finishCheck(gitLab, request);
  else if (request.mergeStatus === 'preparing' || request.mergeStatus === 'unchecked') request.mergeStatus = 'checking';
}

/** The first of the project's rules that is not met, but for that about CI. A request for changes is none in the free tier. */
export function brokenRule({ settings }: GitLab, request: MergeRequest): string | null {
  const hasOpenThread = request.notes.some((note) => isResolvable(note) && !note.resolved);
  if (request.state !== 'opened') return 'not_open';
  if (/^(?:draft:|\[draft\]|\(draft\))/i.test(request.title)) return 'draft_status';
  return settings.only_allow_merge_if_all_discussions_are_resolved && hasOpenThread ? 'discussions_not_resolved' : null;
}

export function brokenCiRule({ settings }: GitLab, { pipeline, sha }: MergeRequest): string | null {
  const status = pipeline && (pipeline.sourceSha ?? pipeline.sha) === sha ? statusOf(pipeline) : null;
  if (!settings.only_allow_merge_if_pipeline_succeeds || status === 'success') return null;
  return status === 'running' ? 'ci_still_running' : 'ci_must_pass';
}

export function gitObstacle(
  { settings, repositories }: GitLab,
  { mergeStatus, baseSha, sha }: MergeRequest,
): string | null {
  if (mergeStatus === 'cannot_be_merged') return 'conflict';
  const isBehind = settings.merge_method !== 'merge' && repositories.git('merge-base', baseSha, sha) !== baseSha;
  return isBehind ? 'need_rebase' : null;
}

export function detailedStatusOf(gitLab: GitLab, request: MergeRequest): string {
  if (!request.mergeStatus.endsWith('be_merged')) return request.mergeStatus;
  return brokenRule(gitLab, request) ?? gitObstacle(gitLab, request) ?? brokenCiRule(gitLab, request) ?? 'mergeable';
}

export function merge(gitLab: GitLab, request: MergeRequest): void {
  const { repositories, settings } = gitLab;
  const { target_branch, sha, title, description } = request;
  const squashes = settings.squash_option === 'always' || (settings.squash_option !== 'never' && request.squash);
  if (settings.merge_method === 'ff' && !squashes) repositories.git('update-ref', `refs/heads/${target_branch}`, sha);
  else repositories.merge(target_branch, sha, title, squashes);
  request.state = 'merged';
  if (target_branch !== 'main') return;
  for (const [, iid] of (description ?? '').matchAll(/\bcloses #(\d+)/gi)) {
    const issue = gitLab.issues[Number(iid) - 1];
    if (issue) Object.assign(issue, { state: 'closed', updated_at: gitLab.clock.now() });
  }
}
