// Delivers a job run's work: pushes it, updates the pull request's text, and replies to the review. Each can be
// repeated.
import type { Note } from '../../forges/comment.js';
import { commitTree } from '../../host/git/trees.js';
import { NeedsPerson, RalphError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { answeredIn } from '../forge/objections.js';
import { routeOf } from '../forge/target.js';
import { proposeBranch } from '../publish/pull-request.js';
import { isHalted } from '../store/halt.js';
import { findLocation } from '../store/location.js';
import { targetOf } from '../workspace/location.js';
import { deliver, fetchBase, gitOf, markedIn } from './branches.js';
import { endOfJobRun } from './job-run.js';
import type { Job } from './job.js';
import { readPull } from './look.js';

const HOLDS_THREAD = 'No merge is made until this thread is resolved.';
const HOLDS_REMARK = 'No merge is made until you approve. After a plain comment, writing "go ahead" does as well.';

/** As under `--pr` alone, unfinished work is published too. */
async function pushOwnRun(job: Job): Promise<string | null> {
  const location = findLocation(job.run.ref);
  const branch = location?.repo?.branch;
  if (!location || !branch || isHalted(job.run)) return null;
  job.update({ branch, target: await targetOf(job.run, location, branch) });
  const git = await gitOf(job);
  const tip = await git.run(['rev-parse', `refs/heads/${branch}`]);
  const base = await fetchBase(job);
  const isEmpty = (await git.isAncestor(tip, base)) || (await git.hasSameTree(tip, base));
  if (isEmpty && !(await (await job.forge()).findPull(routeOf(job.target, branch)))) return null;
  return deliver(job, tip, null, branch);
}

/** The commit that a job run has made for the pull request. A resolved conflict becomes one merge, with no markers behind it. */
async function resultOf(job: Job): Promise<string> {
  const { purpose, branch } = job.currentRun;
  const git = await gitOf(job);
  const tip = await git.run(['rev-parse', `refs/heads/${branch}`]);
  // An issue's work may all be from before a question, so it is measured against the base.
  const from =
    purpose.kind === 'issue'
      ? await git.run(['merge-base', job.currentRun.from, await fetchBase(job)])
      : job.currentRun.from;
  if (purpose.kind !== 'thread' && (await git.hasSameTree(from, tip)))
    throw new NeedsPerson(`The agent changed nothing${purpose.kind === 'ci' ? ', and CI still fails' : ''}.`);
  if (purpose.kind !== 'conflict') return tip;
  const left = await markedIn(git, tip, purpose.paths);
  if (left.length > 0) throw new NeedsPerson(`Conflict markers are left in ${listSome(left)}, on ${branch}.`);
  const trailers = await git.run(['log', '--no-show-signature', '--format=%(trailers:only)', `${from}..${tip}`]);
  const message = `Merge ${job.target.base} and resolve the conflicts\n\n${trailers.trim().replace(/\n+/g, '\n')}\n`;
  return commitTree(git, `${tip}^{tree}`, [purpose.head, purpose.base], message, { signed: true });
}

/** Returns the branch's new tip, or null if there is nothing to publish. */
export async function pushWork(job: Job): Promise<string | null> {
  const { currentRun } = job;
  const { purpose, branch, from } = currentRun;
  if (purpose.kind === 'own') return pushOwnRun(job);
  if (endOfJobRun(job).outcome !== 'complete') throw new RalphError('Refused: this work is not finished.');
  const result = currentRun.result ?? (await resultOf(job));
  job.update({ errand: { ...currentRun, result } });
  const began = purpose.kind === 'issue' ? null : purpose.kind === 'conflict' ? purpose.head : from;
  const tip = await deliver(job, result, began, branch);
  await (await gitOf(job)).attempt(['branch', '--delete', '--force', branch]);
  return tip;
}

export async function proposeWork(job: Job): Promise<{ id: string; url: string }> {
  const { branch, issue: own, status } = job.record;
  const issue = own ? { title: own.title, reference: (await job.tracker()).referenceTo(own.number) } : undefined;
  const pull = await proposeBranch(job.run, { target: job.target, branch, status: endOfJobRun(job), issue });
  const url = job.run.safe(pull.url);
  job.update({ pull: pull.id, status: { ...status, pullRequest: url } });
  return { id: pull.id, url };
}

/** Returns the kind of reply, or null if there was one already. */
export async function replyToReview(job: Job): Promise<Note['mark']['kind'] | null> {
  const { purpose, from, result } = job.currentRun;
  if (purpose.kind !== 'thread' || !result) return null;
  // The thread may have gone on during the job run, so only our mark says whether these remarks have their reply.
  if (answeredIn(await readPull(job)).includes(purpose.lastId.split(',')[0] ?? '')) return null;
  const isChanged = !(await (await gitOf(job)).hasSameTree(from, result));
  const texts = isChanged ? [`Addressed in ${result}.`] : [`The agent found nothing to change for this in ${from}.`];
  const { threadId = purpose.place === null ? null : purpose.id } = purpose;
  if (!isChanged && job.settings.merge) texts.push(threadId ? HOLDS_THREAD : HOLDS_REMARK);
  const kind = isChanged ? 'reply' : 'no-change';
  const paragraphs = texts.map((text) => ({ kind: 'text' as const, text }));
  await (await job.forge()).reply(job.pullId, threadId, { mark: { kind, about: purpose.lastId }, paragraphs });
  return kind;
}
