// The actions on an open pull request. Each reads it again first, and does nothing if it has changed since the action
// was chosen.
import type { Check, Forge, Pull } from '../../forges/forge.js';
import { ifRefused, Refusal } from '../../forges/refusal.js';
import { writePrivate } from '../../host/files.js';
import { NeedsPerson } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import type { MergeResult } from '../../loop/job.js';
import { mayMerge } from '../../loop/next-move.js';
import { excerptOf } from '../exec/excerpt.js';
import type { Purpose } from '../forge/job-record.js';
import { nextRequest } from '../forge/objections.js';
import { mergeMethodFor } from '../forge/target.js';
import { checkoutPath } from '../store/paths.js';
import { ownBranch } from '../workspace/branch.js';
import { deliver, fetchBase, fetchHead, gitOf, markedIn, mergeOf } from './branches.js';
import { ciBrief, conflictBrief, threadBrief, type Brief } from './briefs.js';
import { beginJobRun } from './job-run.js';
import type { Job } from './job.js';
import { checksIn, factsOf, readPull } from './look.js';

const MOST_LOGS = 4;

/** A forge may show an older head than the remote has. */
async function pullAt(job: Job, head: string): Promise<Pull | null> {
  const pull = await readPull(job);
  return pull.state === 'open' && pull.head === head && (await fetchHead(job)) === head ? pull : null;
}

async function send(job: Job, seq: number, purpose: Purpose, from: string, brief: Brief): Promise<void> {
  const branch = await ownBranch(await gitOf(job), `pr-${job.pullId}-${job.run.ref.run.slice(-4)}`);
  await beginJobRun(job, { seq, purpose, branch, from }, brief);
}

async function logOf(job: Job, forge: Forge, check: Check): Promise<{ name: string; log: string }> {
  const withoutLog = (error: unknown): string => {
    if (!(error instanceof Refusal)) throw error;
    return `${check.summary}\nIts log could not be read. ${error.message}`;
  };
  const path = checkoutPath(job.run.ref.loop, 'ci.log');
  writePrivate(path, check.job ? await forge.logOf(check.job).catch(withoutLog) : check.summary);
  return { name: check.name, log: await excerptOf([path]) };
}

/** Only checks that still have the ids of the look are run again, so a retry does not ask twice. */
export async function rerunChecks(job: Job, head: string, ids: string[]): Promise<void> {
  const [forge, pull] = [await job.forge(), await pullAt(job, head)];
  const failed = pull ? checksIn(pull, 'failed').filter(({ id }) => ids.includes(id)) : [];
  for (const handle of new Set(failed.flatMap(({ rerun }) => rerun ?? [])))
    await forge.rerun(handle).catch(ifRefused(null));
}

export async function beginRepair(job: Job, seq: number, head: string): Promise<void> {
  const [forge, pull] = [await job.forge(), await pullAt(job, head)];
  const logs = [];
  for (const check of pull ? checksIn(pull, 'failed').slice(0, MOST_LOGS) : [])
    logs.push(await logOf(job, forge, check));
  if (logs.length > 0) await send(job, seq, { kind: 'ci' }, head, ciBrief(logs));
}

export async function beginAnswer(job: Job, seq: number, head: string): Promise<void> {
  const pull = await pullAt(job, head);
  const request = pull && nextRequest(pull);
  if (!request) return;
  const { id, threadId, place, answers } = request;
  await send(job, seq, { kind: 'thread', id, threadId, place, lastId: answers.join() }, head, threadBrief(request));
}

/** Merges the base into the branch. Where that conflicts, it makes a job run. Says whether the pull request was still at `head`. */
export async function catchUp(job: Job, seq: number, head: string): Promise<boolean> {
  if (!(await pullAt(job, head))) return false;
  const [base, name] = [await fetchBase(job), job.target.base];
  const git = await gitOf(job);
  if (await git.isAncestor(base, head)) return true;
  const { commit, conflicts: paths } = await mergeOf(job, head, base, `Merge ${name}`);
  const marked = await markedIn(git, commit, paths);
  const others = paths.filter((path) => !marked.includes(path));
  if (others.length > 0)
    throw new NeedsPerson(
      `The branch conflicts with ${name} over files that were deleted or are not text: ${listSome(others)}.`,
    );
  if (paths.length === 0) await deliver(job, commit, head, commit);
  else await send(job, seq, { kind: 'conflict', head, base, paths }, commit, conflictBrief(name, paths));
  return true;
}

export async function mergePull(job: Job, head: string): Promise<MergeResult> {
  const forge = await job.forge();
  const method = await mergeMethodFor(job.run, forge, job.target.base);
  const pull = job.settings.merge ? await pullAt(job, head) : null;
  if (!pull || !mayMerge(await factsOf(job, pull))) return { kind: 'later' };
  const result = await forge.merge(pull, method);
  return 'why' in result && result.why ? { ...result, why: job.run.safe(result.why) } : result;
}
