// Pipelines, their jobs and logs.
import { digits } from '../routes.js';
import { pageOf, PAGING } from './shapes.js';
import { found, PROJECT, type GitLab, type Job, type MergeRequest, type Pipeline } from './state.js';

export function statusOf({ jobs, yaml_errors }: Pipeline): string {
  const statuses = jobs.flatMap(({ status, allow_failure }) => (allow_failure && status !== 'running' ? [] : status));
  return yaml_errors
    ? 'failed'
    : (['running', 'failed', 'canceled', 'manual'].find((each) => statuses.includes(each)) ?? 'success');
}

export function pipelineShape(pipeline: Pipeline, { iid, source_branch }: MergeRequest) {
  const { id, sha, sourceSha, yaml_errors = null } = pipeline;
  const ref = sourceSha ? `refs/merge-requests/${iid}/merge` : source_branch;
  return { id, project_id: PROJECT.id, sha, ref, status: statusOf(pipeline), yaml_errors };
}

/** A job that has ended is never changed. Another of the same name takes its place. */
export function setJob(gitLab: GitLab, sha: string, job: Partial<Job> & Pick<Job, 'name' | 'status'>): void {
  if (!gitLab.pipelines.some((each) => each.sha === sha)) gitLab.pipelines.push({ id: gitLab.nextId(), sha, jobs: [] });
  const pipeline = gitLab.pipelines.findLast((each) => each.sha === sha)!;
  const earlier = pipeline.jobs.find(({ name }) => name === job.name);
  const id = earlier?.status === 'running' ? earlier.id : gitLab.nextId();
  const others = pipeline.jobs.filter((each) => each !== earlier);
  pipeline.jobs = [...others, { id, allow_failure: false, isExternal: false, text: '', ...job }];
}

/** As a runner with timestamps writes it. A line may be written in two parts. */
function traceOf({ text }: Job): string {
  const stamp = '2026-01-01T00:00:00.000000Z';
  const lines = text.split('\n').flatMap((line) => [`01O ${line.slice(0, 8)}`, `01O+${line.slice(8)}`]);
  const section = (edge: string) => `00O section_${edge}:1767225600:step_script\r\x1b[0K`;
  return [section('start'), ...lines, section('end')].map((line) => `${stamp} ${line}\n`).join('');
}

const jobShape = ({ id, name, status, allow_failure }: Job) => ({ id, name, status, allow_failure });

export function addPipelineRoutes(gitLab: GitLab): void {
  const { routes } = gitLab;
  const pipelineAt = (id: string) => found(gitLab.pipelines.find((each) => String(each.id) === id));

  routes.add('GET /projects/:project/pipelines/:id/jobs', PAGING, (query, { id }) =>
    pageOf(
      pipelineAt(id)
        .jobs.filter(({ isExternal }) => !isExternal)
        .map(jobShape)
        .reverse(),
      query,
    ),
  );

  routes.add('POST /projects/:project/pipelines/:id/retry', {}, (_, { id }) => {
    const { sha, jobs } = pipelineAt(id);
    const failed = jobs.filter(({ status, isExternal }) => !isExternal && ['failed', 'canceled'].includes(status));
    return gitLab.server.change('rerun', () => {
      for (const { name, allow_failure } of failed) setJob(gitLab, sha, { name, allow_failure, status: 'running' });
      return [201, { id: Number(id), sha, status: statusOf(pipelineAt(id)) }];
    });
  });

  routes.add('GET /projects/:project/jobs/:id/trace', {}, (_, { id }) => {
    const jobs = gitLab.pipelines.flatMap((pipeline) => pipeline.jobs);
    return [200, traceOf(found(jobs.find((job) => String(job.id) === id && !job.isExternal)))];
  });

  routes.add(
    'GET /projects/:project/repository/commits/:sha/statuses',
    { ...PAGING, pipeline_id: digits.optional() },
    (query, { sha }) => {
      const pipelines = gitLab.pipelines.filter(
        (each) => each.sha === sha && each.id === (query.pipeline_id ?? each.id),
      );
      const jobs = pipelines.flatMap((pipeline) => pipeline.jobs);
      return pageOf(
        jobs.map((job) => ({ ...jobShape(job), description: job.isExternal ? job.text : null })),
        query,
      );
    },
  );
}
