// The job for an issue, and the job runs that lead up to its pull request.
import { basename } from 'node:path';
import type { Issue } from '../../forges/tracker.js';
import { readText } from '../../host/files.js';
import { loopNameOf } from '../../host/home.js';
import { RalphError } from '../../loop/errors.js';
import type { NewRun } from '../../loop/launch.js';
import { ownBranch } from '../workspace/branch.js';
import { PLAN_FILE } from '../workspace/job-files.js';
import { routeOf, type Target } from '../forge/target.js';
import { visibleText } from '../forge/visible-text.js';
import { remarksOn, trustIn } from '../forge/issue-trust.js';
import { planOf } from '../plan/tracking.js';
import { jobFilesPath, newRunId } from '../store/paths.js';
import type { RunRecord } from '../store/run-record.js';
import { fetchBase, fetchHead, gitOf } from './branches.js';
import { issueScope, plainTitle, planWith } from './briefs.js';
import { beginJobRun } from './job-run.js';
import type { Job } from './job.js';
import { blankJob, saveJob, type JobIssue } from '../forge/job-record.js';

const LARGE_CHARS = 3000;
const LARGE_BOXES = 3;

/** A loop of the checkout's that is not the checkout's own, such as `app-issue-12`. */
export const sideLoopOf = (dir: string, name: string): string =>
  loopNameOf(dir).replace(/-[^-]*@/, (hash) => `-${name}${hash}`);

export const issueLoopName = (id: string): string => `issue-${id.toLowerCase()}`;

export const isLarge = (body: string): boolean =>
  body.length > LARGE_CHARS || (body.match(/^\s*[-*] \[ \]/gm) ?? []).length >= LARGE_BOXES;

/** Records the job for an issue. Its workflow has yet to be started. */
export function createIssueJob(
  asked: RunRecord,
  target: Target,
  issue: Issue,
  how: Pick<JobIssue, 'label' | 'waitsForAnswer'>,
): NewRun {
  const { id: number } = issue;
  const { labelledAt, distrust } = trustIn(issue, how.label);
  if (!issue.isOpen) throw new RalphError(`Issue ${number} is closed.`);
  if (distrust) throw new RalphError(`Issue ${number} is not taken. ${distrust}`);
  const [title, body] = [visibleText(issue.title), visibleText(issue.body)];
  const loop = sideLoopOf(asked.dir, issueLoopName(number));
  const request: RunRecord = {
    ...asked,
    loop,
    run: newRunId(loop),
    phases: [isLarge(body) ? 'plan' : 'build'],
    startedAtMs: Date.now(),
  };
  const job = blankJob(request);
  saveJob({
    ...job,
    target,
    status: { ...job.status, project: basename(asked.dir) },
    issue: { ...how, number, title, body, labelledAt, notes: '', question: null, reported: '' },
  });
  return { ref: { loop, run: request.run }, phases: request.phases };
}

/** A branch whose request was merged or closed is left as it is, and the next name is taken. */
async function chooseBranch(job: Job, id: string): Promise<string> {
  const git = await gitOf(job);
  for (let turn = 1; ; turn++) {
    const branch = await ownBranch(git, `${issueLoopName(id)}${turn > 1 ? `-${turn}` : ''}`);
    if (!(await fetchHead(job, branch)) || (await (await job.forge()).findPull(routeOf(job.target, branch))))
      return branch;
  }
}

/** The planner has read the issue, so of its plan only the words are kept: no command and no model. */
function takePlan(job: Job, own: JobIssue): { plan: string; notes: string } {
  const text = readText(jobFilesPath({ ...job.record.request, run: job.record.lastRun ?? '' }, PLAN_FILE));
  const tasks = planOf(PLAN_FILE, text).tasks.filter(({ done }) => !done);
  const idOf = (id: string): string[] => tasks.flatMap((task, index) => (task.id === id ? `T${index + 1}` : []));
  const lines = tasks.map(({ id, title, dependsOn }) => {
    const words = title.replace(/\(depends on[^)]*\)/i, '');
    const manual = /^manual:/i.test(words) ? 'Manual: ' : '';
    const after = dependsOn.flatMap(idOf).join(', ') || 'none';
    return `${idOf(id)[0]}: ${manual}${plainTitle(words.slice(manual.length))} (depends on: ${after})`;
  });
  const notes = tasks.map(({ id, details }) => `${idOf(id)[0]}\n${details}`).join('\n\n');
  return { plan: lines.length > 0 ? planWith(...lines) : planWith(titleOf(own)), notes };
}

const titleOf = ({ number, title }: JobIssue): string => `Issue ${number}, ${plainTitle(title)}`;

/** Begins the issue's next job run: its first, the build after its plan, or the one that an answer lets go on. */
export async function workOnIssue(job: Job, seq: number): Promise<void> {
  const own = job.issue;
  const remarks = remarksOn(await (await job.tracker()).read(own.number));
  const { lastRun, request } = job.record;
  if (!job.record.branch) job.update({ branch: await chooseBranch(job, own.number) });
  const { branch } = job.record;
  const local = await (await gitOf(job)).resolve(`refs/heads/${branch}`);
  const from = local ?? (await fetchHead(job)) ?? (await fetchBase(job));
  const kind = own.question?.kind ?? (!lastRun && request.phases[0] === 'plan' ? 'plan' : 'issue');
  const fresh = { plan: lastRun || kind === 'plan' ? null : planWith(titleOf(own)), notes: own.notes };
  const { plan, notes } = lastRun && !own.question ? takePlan(job, own) : fresh;
  const brief = { plan, scope: issueScope({ ...own, notes }, remarks) };
  await beginJobRun(job, { seq, purpose: { kind }, branch, from }, brief, { ...own, notes, question: null });
}
