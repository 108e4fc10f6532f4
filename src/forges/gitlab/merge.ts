// Merging a request, and what GitLab's refusals mean.
import type { MergeResult } from '../../loop/job.js';
import type { MergeMethod, Pull } from '../forge.js';
import { Refusal } from '../refusal.js';
import type { GitLabApi } from './api.js';
import type { RequestNode } from './read-pull.js';

async function resultOf(api: GitLabApi, { id, head }: Pull, { status, message }: Refusal): Promise<MergeResult> {
  if (status === 409) return { kind: 'later' };
  if (status !== 401 && status !== 405 && status !== 422) return { kind: 'refused', why: message };
  // Mergeability is tested before the head, so these may stand for any change since the look. A bad token fails here.
  const now = await api.get<RequestNode>(`merge_requests/${id}`);
  if (status === 401) return { kind: 'refused', why: 'The user of GITLAB_TOKEN may not merge into this branch.' };
  if (now.state === 'merged') return { kind: 'accepted' };
  if (now.sha !== head) return { kind: 'later' };
  if (now.detailed_merge_status === 'need_rebase') return { kind: 'behind' };
  if (now.detailed_merge_status === 'mergeable' && now.merge_error) return { kind: 'refused', why: now.merge_error };
  return { kind: 'later', why: message };
}

export async function merge(api: GitLabApi, pull: Pull, method: MergeMethod): Promise<MergeResult> {
  const path = `merge_requests/${pull.id}`;
  const squash = method === 'squash';
  try {
    // A merge ignores `squash: false`, and goes by the request's own setting.
    if (!squash && (await api.get<RequestNode>(path)).squash) await api.send('PUT', path, { squash });
    await api.send('PUT', `${path}/merge`, { sha: pull.head, squash });
    return { kind: 'accepted' };
  } catch (error) {
    if (error instanceof Refusal) return resultOf(api, pull, error);
    throw error;
  }
}
