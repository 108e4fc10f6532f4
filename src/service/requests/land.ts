// Which request a `land` means, and what becomes of it afterwards.
import { Git } from '../../host/git/git.js';
import { commandLine } from '../../loop/command-line.js';
import { RalphError, UsageError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { isUnderWay } from '../../loop/request.js';
import { branchesMeantBy } from '../../run/decisions/land-branch.js';
import { waitingBranchesIn } from '../../run/report/old-runs.js';
import { removeBranch, requestStatusWithGit, workOf } from '../../run/requests/request-branch.js';
import {
  changeRequest,
  earlierOf,
  listRequests,
  readRequest,
  type WorkRequest,
} from '../../run/requests/request-record.js';
import { requestStatusOf } from '../../run/requests/request-status.js';
import type { Context } from '../context.js';
import type { LocalProject } from '../projects/project.js';
import { sessionFor, wakeQueue } from './queue.js';

const gitOf = ({ asked }: WorkRequest): Git => new Git(asked.dir, asked.env);

/** With no name, the one that is ready, if nothing else waits. */
async function onlyReady(project: LocalProject): Promise<WorkRequest | null> {
  const ready: WorkRequest[] = [];
  for (const each of listRequests(project.loop))
    if ((await requestStatusWithGit(gitOf(each), each)).state === 'ready') ready.push(each);
  if (ready.length === 0) return null;
  const branches = await waitingBranchesIn(project.dir, project, process.env);
  const names = [...ready.map(({ name }) => name), ...branches.map(({ branch }) => branch)];
  if (names.length > 1) throw new UsageError(`Name the branch to land. These wait: ${listSome(names)}.`);
  return ready[0] ?? null;
}

/** `loop` is the one that was named: the project's, or a request's own. Null if a branch of no request is meant. */
export async function requestToLand(project: LocalProject, loop: string, branch?: string): Promise<WorkRequest | null> {
  const request =
    branch === undefined
      ? (readRequest(loop) ?? (await onlyReady(project)))
      : listRequests(loop).find((each) => branchesMeantBy(branch).includes(each.branch));
  if (!request) return null;
  const [{ name }, { state }] = [request, requestStatusOf(request)];
  if (isUnderWay(state))
    throw new RalphError(`${name} is ${state}. Follow it with \`${commandLine('watch', name)}\`, or stop it first.`);
  if (state === 'proposed') throw new RalphError(`${name} has a pull request. Merge it there.`);
  if (request.closed) throw new RalphError(`${name} ${state === 'landed' ? 'has landed already' : 'was dropped'}.`);
  if (!(await workOf(gitOf(request), request))) throw new RalphError(`${name} has no work to land.`);
  return request;
}

/** Its branch held the work of those that it builds on, so they have landed too. Returns a note on each of those. */
export async function closeLanded(context: Context, landed: WorkRequest): Promise<string[]> {
  const notes: string[] = [];
  const wasFinished = requestStatusOf(landed).state === 'ready';
  for (
    let each: WorkRequest | null = landed;
    each && !each.closed && requestStatusOf(each).state !== 'proposed';
    each = earlierOf(each)
  ) {
    await removeBranch(gitOf(each), await changeRequest(each.asked.loop, () => ({ closed: 'landed' })));
    if (each !== landed) notes.push(`${each.name}, which it builds on, has landed with it.`);
  }
  const isAwaited = listRequests(landed.asked.loop).some(({ after, closed }) => after === landed.name && !closed);
  if (isAwaited && !wasFinished) await wakeQueue(await sessionFor(context, landed), landed.asked.dir);
  return notes;
}
