// Stays with an open pull request: sends errands for what it needs, and brings their work back to it.
import { commitTree } from '../../host/git/trees.js';
import { writePrivate } from '../../host/files.js';
import { messageOf, NeedsPerson, RalphError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { ownBranch } from '../workspace/branch.js';
import { excerptOf } from '../exec/excerpt.js';
import { ForgeAway } from '../forge/gh.js';
import type { Check, Pull } from '../forge/github-pulls.js';
import { checkoutPath } from '../store/paths.js';
import { deliver, fetchBase, fetchHead, gitOf, markedIn, mergeOf } from './branches.js';
import { ciBrief, conflictBrief, threadBrief, type Brief } from './briefs.js';
import { beginErrand } from './errand.js';
import type { Job } from './job.js';
import { CI_KEY, nextMove } from './next-move.js';
import type { Errand, Purpose, Watch } from '../forge/job-record.js';

const MOST_LOGS = 4;

/** GitHub's refusal, as text. An outage is no refusal. */
function refusalOf(error: unknown): string {
  if (error instanceof ForgeAway || !(error instanceof RalphError)) throw error;
  return messageOf(error);
}

const changeWatch = (job: Job, change: Partial<Watch>): void =>
  job.update({ watch: { ...job.record.watch, ...change } });

function countAttempt(job: Job, key: string): void {
  const { attempts } = job.record.watch;
  changeWatch(job, { attempts: { ...attempts, [key]: (attempts[key] ?? 0) + 1 } });
}

async function send(job: Job, purpose: Purpose, from: string, brief: Brief): Promise<void> {
  const branch = await ownBranch(await gitOf(job), `pr-${job.record.pull}-${job.run.ref.run.slice(-4)}`);
  await beginErrand(job, { purpose, branch, from }, brief);
}

async function logOf(job: Job, { name, summary, actions }: Check): Promise<{ name: string; log: string }> {
  const whole = actions ? await job.pulls.logOf(actions.job).catch(refusalOf) : summary;
  const path = checkoutPath(job.run.ref.loop, 'ci.log');
  writePrivate(path, whole.replace(/^\uFEFF?\d{4}-[\d-]+T[\d:.]+Z /gm, ''));
  return { name, log: await excerptOf([path]) };
}

async function catchUp(job: Job, head: string): Promise<void> {
  const [base, name] = [await fetchBase(job), job.target.base];
  const git = await gitOf(job);
  if (await git.isAncestor(base, head)) return;
  const { commit, conflicts: paths } = await mergeOf(job, head, base, `Merge ${name}`);
  if (paths.length === 0) return void (await deliver(job, commit, head, commit));
  const marked = await markedIn(git, commit, paths);
  const others = paths.filter((path) => !marked.includes(path));
  if (others.length > 0)
    throw new NeedsPerson(
      `The branch conflicts with ${name} over files that were deleted or are not text: ${listSome(others)}.`,
    );
  await send(job, { kind: 'conflict', head, base, paths }, commit, conflictBrief(name, paths));
}

/** Makes the next move, and says what is waited for after it. */
export async function follow(job: Job, pull: Pull): Promise<string> {
  const { watch, idleLooks } = job.record;
  const isNew = watch.head !== pull.head;
  const isGreen = pull.checks.length > 0 && pull.checks.every(({ state }) => state === 'passed') && !isNew;
  job.update({
    target: { ...job.target, base: pull.base },
    idleLooks: isNew ? 0 : idleLooks,
    watch: {
      ...(isNew ? { head: pull.head, looks: 0, rerun: null } : { ...watch, looks: watch.looks + 1 }),
      attempts: { ...watch.attempts, ...(isGreen && { [CI_KEY]: 0 }) },
    },
  });
  const move = nextMove(pull, job.record.watch, job.settings);
  if (move.kind === 'wait') return move.why;
  if (move.kind === 'give-up') throw new NeedsPerson(move.why);
  if ((await fetchHead(job)) !== pull.head) return 'GitHub to show the newest commit';
  job.update({ idleLooks: 0 });

  if (move.kind === 'rerun') {
    // On record first: a rerun that is lost to a crash costs less than a second one.
    changeWatch(job, { rerun: { checks: move.checks.map(({ id }) => id), atLook: job.record.watch.looks } });
    for (const run of new Set(move.checks.flatMap(({ actions }) => actions?.run ?? [])))
      await job.pulls.rerun(run).catch(refusalOf);
    return 'CI';
  }
  let refusal: string | void = undefined;
  if (move.kind === 'answer') {
    const { id, place, lastId } = move.thread;
    await send(job, { kind: 'thread', id, place, lastId }, pull.head, threadBrief(move.thread));
  } else if (move.kind === 'repair') {
    const logs = [];
    for (const check of move.checks.slice(0, MOST_LOGS)) logs.push(await logOf(job, check));
    await send(job, { kind: 'ci' }, pull.head, ciBrief(logs));
  } else if (move.kind === 'catch-up') await catchUp(job, pull.head);
  else refusal = await job.pulls.merge(pull).catch(refusalOf);
  countAttempt(job, move.key);
  return move.kind === 'merge' ? `the merge${refusal ? `. ${refusal}` : ''}` : 'CI';
}

/** The commit that an errand has made for the pull request. A resolved conflict becomes one merge, with no markers behind it. */
export async function resultOf(job: Job, { purpose, branch, from }: Errand): Promise<string> {
  const git = await gitOf(job);
  const tip = await git.run(['rev-parse', `refs/heads/${branch}`]);
  if (purpose.kind !== 'thread' && (await git.hasSameTree(from, tip)))
    throw new NeedsPerson(`The agent changed nothing${purpose.kind === 'ci' ? ', and CI still fails' : ''}.`);
  if (purpose.kind !== 'conflict') return tip;
  const left = await markedIn(git, tip, purpose.paths);
  if (left.length > 0) throw new NeedsPerson(`Conflict markers are left in ${listSome(left)}, on ${branch}.`);
  const trailers = await git.run(['log', '--no-show-signature', '--format=%(trailers:only)', `${from}..${tip}`]);
  const message = `Merge ${job.target.base} and resolve the conflicts\n\n${trailers.trim().replace(/\n+/g, '\n')}\n`;
  return commitTree(git, `${tip}^{tree}`, [purpose.head, purpose.base], message, { signed: true });
}

export async function replyToThread(job: Job, pull: Pull, { purpose, from }: Errand, result: string): Promise<void> {
  if (purpose.kind !== 'thread') return;
  // The thread may have gone on during the errand, so only our mark says whether this remark has its reply.
  if (pull.answered.includes(purpose.lastId)) return;
  const isChanged = !(await (await gitOf(job)).hasSameTree(from, result));
  const text = isChanged ? `Addressed in ${result}.` : `The agent found nothing to change for this in ${from}.`;
  await job.pulls.reply(pull, purpose, text);
}
