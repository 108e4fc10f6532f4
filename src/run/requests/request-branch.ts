// A request's branch: where it begins, whether it has landed, and its end.
import { existsSync } from 'node:fs';
import type { Git } from '../../host/git/git.js';
import { keepCommit } from '../git/refs.js';
import { refPrefixOf } from '../store/paths.js';
import { startedRuns } from '../store/run-record.js';
import { isSquashedInto } from '../workspace/waiting-branches.js';
import { changeRequest, earlierOf, type WorkRequest } from './request-record.js';
import { requestStatusOf, type RequestStatus } from './request-status.js';

/** The last commit of its work, also once the branch is gone. Null if it has none. */
export async function workOf(git: Git, { branch, from, tip }: WorkRequest): Promise<string | null> {
  const last = (await git.resolve(`refs/heads/${branch}`)) ?? (tip && (await git.resolve(tip)));
  return last === from ? null : last;
}

const holds = async (git: Git, commit: string, work: string): Promise<boolean> =>
  (await git.isAncestor(work, commit)) || isSquashedInto(git, work, commit);

/** As it stands now, since a running build may have gone on. */
export const localBaseOf = async (git: Git, { base }: WorkRequest): Promise<string> =>
  (base.branch && (await git.resolve(`refs/heads/${base.branch}`))) || base.commit;

/** `base`, unless that lacks the work which the request builds on. */
export async function startOf(git: Git, request: WorkRequest, base: string): Promise<string> {
  const earlier = earlierOf(request);
  const work = earlier && (await workOf(git, earlier));
  return work && !(await holds(git, base, work)) ? work : base;
}

/** As `requestStatusOf`, and it also sees that a person has merged the branch by hand. */
export async function requestStatusWithGit(git: Git, request: WorkRequest): Promise<RequestStatus> {
  const status = requestStatusOf(request);
  const work = status.state === 'ready' && existsSync(request.asked.dir) && (await workOf(git, request));
  const isMerged = work && (await holds(git, await localBaseOf(git, request), work));
  return isMerged ? requestStatusOf({ ...request, closed: 'landed' }) : status;
}

/** Deletes the branch of a closed request. Returns the ref that keeps a dropped one's work. */
export async function removeBranch(git: Git, request: WorkRequest): Promise<string | null> {
  const { asked, branch, closed } = request;
  const work = await workOf(git, request);
  if (work) await changeRequest(asked.loop, () => ({ tip: work }));
  const keeper = { git, refPrefix: refPrefixOf(startedRuns(asked.loop).at(-1)?.run ?? asked.run) };
  const ref = work && closed === 'dropped' ? await keepCommit(keeper, 'dropped', work) : null;
  // Git refuses while someone has it checked out, and it then stays.
  await git.attempt(['branch', '--delete', '--force', branch]);
  return ref;
}
