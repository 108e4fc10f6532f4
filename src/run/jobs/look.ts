// Reads the current state of a job's issue and pull request. It changes neither.
import type { Check, Pull } from '../../forges/forge.js';
import type { Issue } from '../../forges/tracker.js';
import type { JobRules, Look, Mergeability, PullFacts } from '../../loop/job.js';
import { STOPPED, type Ending } from '../../loop/outcomes.js';
import { missingCi } from '../forge/missing-ci.js';
import { nextRequest, objectionTo } from '../forge/objections.js';
import { remarksOn } from '../forge/issue-trust.js';
import { mergeCommits } from '../git/merge.js';
import { limitsOf } from '../store/budget.js';
import { isFollowed } from '../store/run.js';
import { fetchBase, fetchHead, gitOf, rootGitOf } from './branches.js';
import type { Job } from './job.js';

const MOST_NAMED = 20;

export function rulesOf({ run, settings, isRequest, record: { request, issue, target } }: Job): JobRules {
  const { notify, deadlineMs } = limitsOf(run);
  return {
    follows: Boolean(isFollowed(request)),
    merges: settings.merge,
    hasIssue: issue !== null,
    endsOnBranch: isRequest && !target,
    waitsForAnswer: issue?.waitsForAnswer ?? false,
    maxAttempts: settings['max-attempts'],
    pollMs: settings['poll-interval'],
    deadlineMs,
    notify,
  };
}

/** The checks in that state, of those that a merge needs. */
export const checksIn = ({ checks }: Pull, state: Check['state']): Check[] =>
  checks.filter((check) => !check.isOptional && check.state === state);

export async function readPull(job: Job): Promise<Pull> {
  const pull = await (await job.forge()).readPull(job.pullId);
  // A person may point the request at another base.
  if (pull.base !== job.target.base) job.update({ target: { ...job.target, base: pull.base } });
  return pull;
}

async function mergeabilityOf(job: Job, { mergeability }: Pull): Promise<Mergeability> {
  if (mergeability !== 'unclear') return mergeability;
  const head = await fetchHead(job);
  const merged = head && (await mergeCommits(await rootGitOf(job), head, await fetchBase(job)));
  return merged && merged.conflicts.length > 0 ? 'conflict' : 'checking';
}

export async function factsOf(job: Job, pull: Pull): Promise<PullFacts> {
  const safe = (text: string | null): string | null => text && job.run.safe(text);
  const nameOf = ({ name }: Check): string => job.run.safe(name, 80);
  const fetchCommits = async (): Promise<string[]> =>
    [await fetchHead(job), await fetchBase(job)].flatMap((tip) => tip ?? []);
  return {
    head: pull.head,
    base: pull.base,
    mergeability: await mergeabilityOf(job, pull),
    hasChecks: pull.checks.length > 0,
    isPending: checksIn(pull, 'pending').length > 0,
    failed: checksIn(pull, 'failed')
      .slice(0, MOST_NAMED)
      .map((check) => ({ id: check.id, name: nameOf(check), canRerun: check.rerun !== null })),
    unallowed: checksIn(pull, 'needs-person').slice(0, MOST_NAMED).map(nameOf),
    missingCi: job.settings.merge
      ? safe(await missingCi(await gitOf(job), await job.forge(), pull, fetchCommits))
      : null,
    objection: safe(objectionTo(pull)),
    request: nextRequest(pull)?.id ?? null,
  };
}

function withdrawal(job: Job, pull: Pull | null, issue: Issue | null): Ending | null {
  if (pull?.state === 'merged') return { outcome: 'complete', reason: `Pull request ${pull.id} is merged.` };
  if (pull?.state === 'closed') return { outcome: 'stopped', reason: `Pull request ${pull.id} was closed.` };
  const label = job.record.issue?.label;
  if (!issue || (issue.isOpen && (!label || issue.labels.includes(label)))) return null;
  if (job.isRequest) return STOPPED;
  return { outcome: 'stopped', reason: `Issue ${issue.id} ${issue.isOpen ? 'lost its label' : 'was closed'}.` };
}

export async function lookAtJob(job: Job): Promise<Look> {
  const own = job.record.issue;
  // The issue is read first: a merge between the two looks closes it, and must still count as a merge.
  const issue = own && (await (await job.tracker()).read(own.number));
  const pull = job.record.pull === null ? null : await readPull(job);
  const ending = withdrawal(job, pull, issue);
  const heard = own?.question?.heard;
  return {
    rules: rulesOf(job),
    ending,
    pull: pull && !ending ? await factsOf(job, pull) : null,
    isAsking: Boolean(issue && heard && remarksOn(issue).every(({ id }) => heard.includes(id))),
  };
}
