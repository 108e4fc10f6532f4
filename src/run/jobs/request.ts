// The job for a request, and its job runs. An answer or a retry makes a new job, which goes on from the last one's work.
import { basename } from 'node:path';
import { commandLine } from '../../loop/command-line.js';
import { NeedsPerson } from '../../loop/errors.js';
import type { Phase } from '../../loop/facts.js';
import type { Ending } from '../../loop/outcomes.js';
import { survey } from '../../tasks/select.js';
import { blankJob, readJob, saveJob, type JobRecord } from '../forge/job-record.js';
import { remarksOn } from '../forge/issue-trust.js';
import { readRunHistory } from '../plan/run-history.js';
import { planOf } from '../plan/tracking.js';
import { QUEUED_LABEL } from '../requests/local-tracker.js';
import { localBaseOf, removeBranch, startOf, workOf } from '../requests/request-branch.js';
import { changeRequest, loadRequest, type WorkRequest } from '../requests/request-record.js';
import { usedBy } from '../requests/request-status.js';
import { newRunId } from '../store/paths.js';
import { startedRuns } from '../store/run-record.js';
import { PLAN_FILE } from '../workspace/job-files.js';
import { fetchBase, fetchHead, gitOf } from './branches.js';
import { plainTitle, planWith, requestScope } from './briefs.js';
import { beginJobRun } from './job-run.js';
import { isLarge } from './issue.js';
import type { Job } from './job.js';

/** A large request is planned until a plan is complete. The first of its runs to end so is that plan's. */
function nextPhase({ plan, text, asked }: WorkRequest): Phase {
  const isPlanned = readRunHistory(asked.loop).some(
    ({ ending, attempts }) => ending?.outcome === 'complete' || attempts.length > 0,
  );
  return !plan && isLarge(text) && !isPlanned ? 'plan' : 'build';
}

/** Records the job. Its workflow has yet to be started. */
export function createRequestJob(request: WorkRequest): void {
  const { asked, name, title, text, target, branch, queuedAt } = request;
  const earlier = readJob(asked.loop);
  const job = blankJob({ ...asked, run: newRunId(asked.loop), phases: [nextPhase(request)], startedAtMs: Date.now() });
  const { evidence, flags, tasks, pullRequest } = (earlier ?? job).status;
  const { iterations, spend } = usedBy(request);
  const issue: JobRecord['issue'] = {
    isRequest: true,
    number: name,
    title,
    body: text,
    label: QUEUED_LABEL,
    labelledAt: queuedAt,
    // A request that has asked gives up its place to the next one.
    waitsForAnswer: false,
    notes: '',
    question: null,
    reported: '',
  };
  saveJob({
    ...job,
    target,
    branch,
    issue,
    pull: earlier?.pull ?? null,
    lastRun: startedRuns(asked.loop).at(-1)?.run ?? null,
    status: { ...job.status, project: basename(asked.dir), evidence, flags, tasks, pullRequest, iterations, ...spend },
  });
}

/** The title is the task, unless a plan's reader would take it for something else, such as a step that is optional. */
function planOfOne({ title, name }: WorkRequest): string {
  const words = plainTitle(title);
  const [task] = survey(planOf(PLAN_FILE, planWith(words))).ready;
  return planWith(words && task?.title === words && !task.testsFirst ? words : `Do the request ${name}`);
}

async function startingPoint(job: Job, request: WorkRequest): Promise<string> {
  const git = await gitOf(job);
  const known = (await git.resolve(`refs/heads/${request.branch}`)) ?? (request.target && (await fetchHead(job)));
  if (known) return known;
  const from = await startOf(git, request, request.target ? await fetchBase(job) : await localBaseOf(git, request));
  await changeRequest(request.asked.loop, () => ({ from }));
  return from;
}

export async function workOnRequest(job: Job, seq: number): Promise<void> {
  const request = loadRequest(job.record.request.loop);
  const { plan: given, branch } = request;
  const kind = nextPhase(request) === 'plan' ? 'plan' : 'issue';
  const first = given ? given.text : kind === 'plan' ? null : planOfOne(request);
  const remarks = remarksOn(await (await job.tracker()).read(request.name));
  const brief = {
    plan: job.record.lastRun ? null : first,
    planFile: given?.file,
    scope: requestScope(job.issue, remarks),
  };
  await beginJobRun(job, { seq, purpose: { kind }, branch, from: await startingPoint(job, request) }, brief);
}

/** The end of a request that has no pull request. */
export async function leaveOnBranch(job: Job): Promise<Ending> {
  const [request, git] = [loadRequest(job.record.request.loop), await gitOf(job)];
  const work = await workOf(git, request);
  if (!work || (await git.hasSameTree(work, request.from ?? ''))) throw new NeedsPerson('The agent changed nothing.');
  const reason = `The work is on ${request.branch}. Take it with \`${commandLine('land', request.name)}\`.`;
  return { outcome: 'complete', reason };
}

/** Notes the work's last commit. A branch with no work goes, and so does that of a request which was dropped meanwhile. */
export async function closeBranch(job: Job): Promise<void> {
  const {
    request: { loop },
    errand: jobRun,
  } = job.record;
  const git = await gitOf(job);
  const request = await changeRequest(loop, ({ tip }) => ({ tip: jobRun?.result ?? tip }));
  const tip = await workOf(git, request);
  await changeRequest(loop, () => ({ tip }));
  if (request.closed || !tip) await removeBranch(git, request);
}
