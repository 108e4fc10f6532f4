// A merge request as it stands on GitLab.
import type { Mergeability } from '../../loop/job.js';
import { failureState, type Check, type Pull, type Review, type Thread } from '../forge.js';
import { mapInTurn } from '../remember.js';
import { projectPath, type GitLabApi, type NoteNode, type User } from './api.js';

interface Pipeline {
  id: number;
  project_id: number;
  sha: string;
  ref: string;
  status: string;
  yaml_errors?: string | null;
}

export interface RequestNode {
  id: number;
  iid: number;
  web_url: string;
  title: string;
  description: string | null;
  state: string;
  sha: string;
  target_branch: string;
  source_project_id: number;
  target_project_id: number;
  labels: string[];
  draft: boolean;
  has_conflicts: boolean;
  detailed_merge_status: string;
  head_pipeline: Pipeline | null;
}

interface Job {
  id: number;
  name: string;
  status: string;
  allow_failure: boolean;
}

interface Status extends Job {
  description: string | null;
}

interface Discussion {
  id: string;
  notes: (NoteNode & {
    resolvable: boolean;
    resolved?: boolean;
    position?: { new_path: string; new_line: number | null; old_line: number | null } | null;
  })[];
}

/** Checks and threads are judged by themselves. A value that a later version adds holds the merge. */
const MERGE_STATES: Record<string, Mergeability> = {
  mergeable: 'ready',
  conflict: 'conflict',
  need_rebase: 'behind',
  draft_status: 'draft',
  not_approved: 'unapproved',
  requested_changes: 'unapproved',
  checking: 'checking',
  unchecked: 'checking',
  preparing: 'checking',
  approvals_syncing: 'checking',
};

function stateOf(status: string): Check['state'] {
  if (status === 'success') return 'passed';
  if (status === 'manual') return 'needs-person';
  return status === 'failed' || status === 'canceled' ? 'failed' : 'pending';
}

/** GitLab names the last pipeline until the new head has one. That of a merged result has a commit of its own. */
async function isForHead(api: GitLabApi, { project_id, sha, ref }: Pipeline, head: string): Promise<boolean> {
  if (sha === head || !/^refs\/merge-requests\/\d+\/(?:merge|train)$/.test(ref)) return sha === head;
  const commit = await api.http.remember<{ parent_ids: string[] }>(
    `${projectPath(project_id)}/repository/commits/${sha}`,
  );
  return commit.parent_ids.includes(head);
}

/** The pipeline's own status counts what its jobs do not show: bad YAML, pipelines downstream and other CI systems. */
async function checksOf(api: GitLabApi, { head_pipeline: pipeline, sha }: RequestNode): Promise<Check[]> {
  if (!pipeline || pipeline.status === 'skipped' || !(await isForHead(api, pipeline, sha))) return [];
  const project = projectPath(pipeline.project_id);
  const state = stateOf(pipeline.status);
  const whole = { id: `pipeline-${pipeline.id}`, name: 'pipeline', state, isOptional: false, job: '', rerun: null };
  if (state !== 'failed') return [{ ...whole, summary: '' }];
  const hasFailed = ({ status, allow_failure }: Job): boolean => stateOf(status) === 'failed' && !allow_failure;
  const jobs = (await api.all<Job>(`pipelines/${pipeline.id}/jobs`, project)).filter(hasFailed);
  if (jobs.length > 0)
    return jobs.map(({ id, name }) => ({
      ...whole,
      id: String(id),
      name,
      summary: '',
      job: `${project}/jobs/${id}`,
      rerun: `${project}/pipelines/${pipeline.id}`,
    }));
  const others = (await api.all<Status>(`repository/commits/${pipeline.sha}/statuses`, project)).filter(hasFailed);
  const summary =
    pipeline.yaml_errors ?? others.map(({ name, description }) => `${name}: ${description ?? 'failed'}`).join('\n');
  return [{ ...whole, summary, state: failureState(summary) }];
}

async function threadOf(api: GitLabApi, { id, notes }: Discussion): Promise<Thread> {
  const position = notes[0]?.position;
  const line = position?.new_line ?? position?.old_line;
  const said = notes.filter(({ system }) => !system);
  return {
    id,
    place: position ? `${position.new_path}${line ? `, line ${line}` : ''}` : null,
    isResolved: said.every(({ resolved }) => resolved),
    comments: await mapInTurn(said, (note) => api.commentOf(note)),
  };
}

/** An approval leaves a note with its time. A request for changes is a reviewer's state, and has no text of its own. */
async function reviewsOf(api: GitLabApi, id: string, notes: NoteNode[]): Promise<Review[]> {
  const approvals = notes.filter(({ system, body }) => system && body.startsWith('approved this merge request'));
  const reviewers = await api.get<{ user: User; state: string; created_at: string }[]>(
    `merge_requests/${id}/reviewers?per_page=100`,
  );
  const objections = reviewers.filter(({ state }) => state === 'requested_changes');
  return [
    ...(await mapInTurn(approvals, async (note): Promise<Review> => ({
      ...(await api.commentOf(note)),
      body: '',
      verdict: 'approves',
    }))),
    ...(await mapInTurn(objections, async ({ user, created_at }): Promise<Review> => {
      const author = await api.personOf(user);
      return { id: `reviewer-${user?.id}`, body: '', at: created_at, author, verdict: 'objects' };
    })),
  ];
}

export async function readPull(api: GitLabApi, id: string): Promise<Pull> {
  const node = await api.get<RequestNode>(`merge_requests/${id}`);
  const discussions = await api.all<Discussion>(`merge_requests/${id}/discussions`);
  const isThread = ({ notes }: Discussion): boolean => notes.some(({ resolvable }) => resolvable);
  const loose = discussions.flatMap((each) => (isThread(each) ? [] : each.notes));
  return {
    id,
    // A request is `locked` while it is being merged.
    state: node.state === 'merged' || node.state === 'closed' ? node.state : 'open',
    head: node.sha,
    base: node.target_branch,
    labels: node.labels,
    // The status names only the first thing in the way.
    mergeability: node.has_conflicts ? 'unclear' : (MERGE_STATES[node.detailed_merge_status] ?? 'blocked'),
    checks: await checksOf(api, node),
    threads: await mapInTurn(discussions.filter(isThread), (each) => threadOf(api, each)),
    reviews: await reviewsOf(api, id, loose),
    comments: await mapInTurn(
      loose.filter(({ system }) => !system),
      (note) => api.commentOf(note),
    ),
  };
}
