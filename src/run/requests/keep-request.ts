// Gives a request that has been checked its name, and writes it down.
import { posix } from 'node:path';
import { makePrivateDir } from '../../host/files.js';
import { Git } from '../../host/git/git.js';
import { homePath, shortHash } from '../../host/home.js';
import { acquireLock } from '../../host/lock.js';
import { projectOf } from '../../loop/command-line.js';
import { DEFAULT_AT_ONCE, isClosed } from '../../loop/request.js';
import { notePlanTaken } from '../plan/merge-branches.js';
import { checkoutPath, listLoops } from '../store/paths.js';
import { readCheckout, registerCheckout } from '../store/run-record.js';
import { ownBranch } from '../workspace/branch.js';
import type { GivenPlan } from './given-plan.js';
import { nameFor } from './name.js';
import { requestStatusWithGit } from './request-branch.js';
import { listRequests, requestLoopOf, saveRequest, type WorkRequest } from './request-record.js';

/** Its `asked` still has the project's own loop. */
export interface Draft extends Pick<
  WorkRequest,
  'text' | 'title' | 'asked' | 'base' | 'target' | 'after' | 'startsAtMs'
> {
  plan: GivenPlan | null;
  atOnce: number | undefined;
  /** Those here, and those of the remote that it is pushed to. */
  branches: string[];
}

/** A caller that never got its answer asks again within this time, by when the request may have landed. */
const REPEAT_MS = 10 * 60_000;

async function findSame(git: Git, loop: string, fingerprint: string): Promise<WorkRequest | null> {
  const same = listRequests(loop).findLast((each) => each.fingerprint === fingerprint);
  const state = same && (await requestStatusWithGit(git, same)).state;
  if (!same || !state || state === 'dropped') return null;
  return !isClosed(state) || Date.now() - same.addedAtMs < REPEAT_MS ? same : null;
}

function chooseName({ text, title, plan, asked, branches }: Draft): string {
  const taken = [
    ...listLoops().map(projectOf),
    ...branches.map((branch) => branch.replace(/^ralph[/-]/, '').split('/')[0]),
  ];
  const { dir, name } = posix.parse(plan?.shown ?? '');
  const words = text ? title : `${plan?.isInProject ? posix.basename(dir) : ''} ${name}`;
  return nameFor(words, projectOf(asked.loop), (each) => taken.includes(each));
}

async function create(git: Git, draft: Draft, fingerprint: string, by: string): Promise<WorkRequest> {
  const { text, title, plan, asked, base, target, after, startsAtMs } = draft;
  const { loop: project, dir, env } = asked;
  const name = chooseName(draft);
  const [loop, branch] = [requestLoopOf(project, name), await ownBranch(git, name)];
  // A folder counts as a project once it has these.
  if (!readCheckout(project)) registerCheckout(project, { dir, env });
  makePrivateDir(checkoutPath(project, 'runs'));
  registerCheckout(loop, { dir, env });
  if (plan?.isInProject) notePlanTaken(project, branch, plan.text);
  // The branch that it starts from may have more of a committed plan ticked by then.
  const isInBase = plan?.isCommitted && !target && !after;
  return saveRequest({
    name,
    title,
    text,
    plan: plan && { file: plan.file, text: isInBase ? null : plan.text, isInProject: plan.isInProject },
    fingerprint,
    asked: { ...asked, loop },
    base,
    branch,
    target,
    after,
    startsAtMs,
    atOnce: draft.atOnce ?? listRequests(project).at(-1)?.atOnce ?? DEFAULT_AT_ONCE,
    by,
    addedAtMs: Date.now(),
    queuedAt: new Date().toISOString(),
    remarks: [],
    closed: null,
    from: null,
    tip: null,
  });
}

/** The same request that comes twice is kept once. */
export async function keepRequest(draft: Draft, by: string): Promise<{ request: WorkRequest; isNew: boolean }> {
  const { text, plan, after, asked } = draft;
  const fingerprint = shortHash(JSON.stringify([text, plan?.file, plan?.text, after]), 32);
  const git = new Git(asked.dir, asked.env);
  const release = await acquireLock(homePath('add-lock'));
  try {
    const same = await findSame(git, asked.loop, fingerprint);
    return { request: same ?? (await create(git, draft, fingerprint, by)), isNew: !same };
  } finally {
    release();
  }
}
