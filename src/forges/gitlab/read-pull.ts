// A merge request as it stands on GitLab.
import type { Mergeability } from '../../loop/job.js';
import { failureState, type Check, type Pull, type Review, type Thread } from '../forge.js';
import { mapInTurn } from '../remember.js';
import { projectPath, type GitLabApi, type NoteNode } from './api.js';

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
  squash: boolean;
  merge_error: string | null;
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

/** By the text of GitLab's note. */
const VERDICTS = new Map<string, Review['verdict']>([
  ['approved this merge request', 'approves'],
  ['requested changes', 'objects'],
]);
const UNAPPROVED = 'unapproved this merge request';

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
  const statuses = `repository/commits/${pipeline.sha}/statuses?pipeline_id=${pipeline.id}`;
  const others = (await api.all<Status>(statuses, project)).filter(hasFailed);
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

/**
 * The list of reviewers would not do: it lacks whoever was not made a reviewer, and forgets a request for changes
 * at the reviewer's next comment. The text of a review is a comment of its own.
 */
function reviewsOf(api: GitLabApi, notes: NoteNode[]): Promise<Review[]> {
  const events = notes.filter(({ system }) => system);
  const reviews = events.flatMap((note, index) => {
    const verdict = VERDICTS.get(note.body);
    if (!verdict) return [];
    const isTakenBack =
      verdict === 'approves' &&
      events.slice(index).some(({ body, author }) => body === UNAPPROVED && author?.id === note.author?.id);
    return { note, verdict: isTakenBack ? ('dismissed' as const) : verdict };
  });
  return mapInTurn(reviews, async ({ note, verdict }) => ({ ...(await api.commentOf(note)), body: '', verdict }));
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
    reviews: await reviewsOf(api, loose),
    comments: await mapInTurn(
      loose.filter(({ system }) => !system),
      (note) => api.commentOf(note),
    ),
  };
}
