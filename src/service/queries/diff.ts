// The change that a task, a work branch or an inbox item stands for.
import { Git } from '../../host/git/git.js';
import { patchBetween } from '../../host/git/patch.js';
import { RalphError } from '../../loop/errors.js';
import { commitsOf } from '../../run/decisions/commits.js';
import { branchesMeantBy } from '../../run/decisions/land-branch.js';
import {
  findTask,
  readProjectTasks,
  withJobTasks,
  withId,
  type KnownTask,
  type ProjectTasks,
} from '../../run/plan/project-tasks.js';
import { isOnWorkBranch } from '../../run/plan/run-history.js';
import { landedAttempts } from '../../run/plan/task-history.js';
import { ITEM_ID } from '../../run/report/inbox-item.js';
import { collectInbox } from '../../run/report/inbox.js';
import { savedCommitOf, taskVersion } from '../../run/report/versions.js';
import { workOf } from '../../run/requests/request-branch.js';
import { listRequests, readRequest, type WorkRequest } from '../../run/requests/request-record.js';
import type { ProjectInput } from '../catalogue.js';
import type { Context } from '../context.js';
import { folderOf, redactorOf } from '../projects/project.js';

export interface Change {
  commit: string;
  subject: string;
  patch: string;
}

export interface Diff {
  workflowId: string;
  /** A task's commits, its work that has not landed, all that a branch adds to the user's, or nothing. */
  kind: 'landed' | 'kept' | 'branch' | 'none';
  task: string | null;
  branch: string | null;
  title: string;
  /** Oldest first. */
  changes: Change[];
  /** Whether it was larger than the limit, and ends early. */
  isCut: boolean;
  version: string;
}

const MAX_DIFF_BYTES = 5 * 2 ** 20;

type Span = { from: string | null; to: string };
type Found = Omit<Diff, 'workflowId' | 'changes' | 'isCut'> & { spans: Span[] };

async function spansOf(git: Git, commits: string[]): Promise<Span[]> {
  const spans: Span[] = [];
  for (const to of commits) if (await git.resolve(to)) spans.push({ from: await git.resolve(`${to}^`), to });
  return spans;
}

/** As `undo` finds them. Commits on a work branch are known from the history alone. */
async function landedSpans(git: Git, known: KnownTask): Promise<Span[]> {
  const head = await git.resolve('HEAD');
  const here = head ? await commitsOf(git, head, known, known.task?.done ?? false) : [];
  if (here.length > 0) return spansOf(git, here.flatMap(({ patch }) => patch.to ?? []).reverse());
  return spansOf(
    git,
    landedAttempts(known).flatMap(({ commits, commit }) => commits ?? commit ?? []),
  );
}

async function ofTask(git: Git, loop: string, known: KnownTask): Promise<Found> {
  const kept = await savedCommitOf(git, loop, known);
  const spans = kept ? await spansOf(git, [kept]) : await landedSpans(git, known);
  const kind = kept ? 'kept' : spans.length > 0 ? 'landed' : 'none';
  return { kind, task: known.id, branch: null, title: known.name.title, spans, version: taskVersion(known, kept) };
}

/** Only a branch that a run has worked on. The repository's others are nobody's business here. */
async function ofBranch(git: Git, { runs }: ProjectTasks, given: string): Promise<Found | null> {
  const branch = branchesMeantBy(given).find((name) => runs.some((run) => run.branch === name && isOnWorkBranch(run)));
  const to = branch && (await git.resolve(`refs/heads/${branch}`));
  if (!branch || !to) return null;
  const from = (await git.attempt(['merge-base', 'HEAD', to])).stdout || null;
  return { kind: 'branch', task: null, branch, title: branch, spans: from === to ? [] : [{ from, to }], version: to };
}

/** What landing it would add, or once it is closed, all that it did. */
async function ofRequest(git: Git, request: WorkRequest): Promise<Found> {
  const { name, title, branch, closed } = request;
  const to = await workOf(git, request);
  const fork = to && !closed && !request.target ? (await git.attempt(['merge-base', 'HEAD', to])).stdout : '';
  const spans = to ? [{ from: fork && fork !== to ? fork : request.from, to }] : [];
  const kind = !to ? 'none' : closed === 'landed' ? 'landed' : closed ? 'kept' : 'branch';
  return { kind, task: null, branch, title: `${name}, ${title}`, spans, version: to ?? '' };
}

async function find(git: Git, project: ProjectTasks, id: string): Promise<Found> {
  const { loop, tasks } = project;
  const own = readRequest(loop);
  if (own && ITEM_ID.test(id)) return ofRequest(git, own);
  const request = listRequests(loop).find(({ name, branch }) => id === name || id === branch);
  if (request && (own || !withId(tasks, id))) return ofRequest(git, request);
  if (withId(tasks, id)) return ofTask(git, loop, findTask(project, id));
  const item = ITEM_ID.test(id) && (await collectInbox([loop])).find((each) => each.id === id);
  if (item && !item.task && !item.branch)
    throw new RalphError(`The item ${id} is about no task and no branch, so it has no diff.`);
  const meant = item ? (item.branch ?? item.task?.id ?? id) : id;
  return (
    (item && item.task ? null : await ofBranch(git, project, meant)) ?? ofTask(git, loop, findTask(project, meant))
  );
}

export async function diff(_context: Context, { loop, id }: ProjectInput<'diff'>): Promise<Diff> {
  const [dir, redact] = [folderOf(loop), redactorOf(loop)];
  const git = new Git(dir, process.env);
  const { spans, ...found } = await find(git, withJobTasks(readProjectTasks(loop, dir)), id);
  const changes: Change[] = [];
  let room = MAX_DIFF_BYTES;
  for (const { from, to } of spans) {
    const subject = await git.run(['log', '-1', '--no-show-signature', '--format=%s', to, '--']);
    const { patch, isCut } = await patchBetween(git, from, to, room);
    changes.push({ commit: to, subject: redact(subject), patch: redact(patch) });
    if (isCut) return { workflowId: loop, ...found, changes, isCut };
    room = Math.max(0, room - Buffer.byteLength(patch));
  }
  return { workflowId: loop, ...found, changes, isCut: false };
}
