// Finds the commits on a branch that hold a task's work.
import type { Git } from '../../host/git/git.js';
import { changesBetween, pathsOf } from '../../host/git/trees.js';
import { oneLine } from '../../loop/format.js';
import type { Patch } from '../git/merge.js';
import { TASK_TRAILER } from '../git/refs.js';
import type { KnownTask } from '../plan/project-tasks.js';
import type { Attempt } from '../plan/run-history.js';
import { landedAttempts } from '../plan/task-history.js';

export const UNDO_TRAILER = 'Ralph-Undo';
/** Names the person whose decision a commit is. */
export const BY_TRAILER = 'Ralph-Decided-By';

export interface TaskCommit {
  /** As the branch has it now. */
  commit: string;
  subject: string;
  /** The change that the task made. A person may have amended the commit since, or squashed it with others. */
  patch: Patch;
}

interface Logged {
  commit: string;
  parent: string | null;
  subject: string;
  /** A rebase, an amend and a cherry-pick keep it. */
  authoredAt: string;
  task: string;
  isFinished: boolean;
  undone: string;
}

const trailer = (key: string): string => `%(trailers:key=${key},valueonly,unfold,separator=%x20)`;
const FIELDS = ['%H', '%P', '%at', '%s', ...[TASK_TRAILER, 'Ralph-Evidence', UNDO_TRAILER].map(trailer)];

async function log(git: Git, args: string[], input?: string): Promise<Logged[]> {
  const format = `--format=${FIELDS.join('%n')}`;
  const records = await git.list(['log', '-z', '--no-show-signature', format, ...args, '--'], { input });
  return records.map((record) => {
    const [commit = '', parents = '', authoredAt = '', subject = '', task = '', evidence, undone = ''] =
      record.split('\n');
    const parent = parents.split(' ')[0] || null;
    return { commit, parent, subject, authoredAt, task: oneLine(task), isFinished: Boolean(evidence), undone };
  });
}

const asItIs = ({ commit, parent, subject }: Logged): TaskCommit => ({
  commit,
  subject,
  patch: { from: parent, to: commit },
});

/** The last time that the task was built, by its trailers. An id may also have been an earlier plan's. */
function byTrailer(logged: Logged[], label: string): Logged[] {
  const own = logged.filter(({ task, undone }) => task === label || undone === label);
  const end = own.findIndex(({ isFinished, undone }, index) => undone || (isFinished && index > 0));
  return end < 0 ? own : own.slice(0, end);
}

/** Earlier releases noted only the runner's commit. The agent's own are below it, with the call's label in the reflog. */
async function withAgentsCommits(git: Git, { commit, run, seq }: Attempt): Promise<string[]> {
  if (!commit) return [];
  const label = `--grep-reflog=ralph-client(${run}/build-${seq}/call): `;
  const made = await log(git, ['--walk-reflogs', '--fixed-strings', label, 'HEAD']);
  const below = await log(git, ['--ignore-missing', '--first-parent', `--max-count=${made.length + 1}`, commit]);
  const isOwn = (each: Logged): boolean =>
    !each.task && made.some((own) => own.authoredAt === each.authoredAt && own.subject === each.subject);
  const end = below.findIndex((each, index) => index > 0 && !isOwn(each));
  return below
    .slice(0, end < 0 ? undefined : end)
    .map((each) => each.commit)
    .reverse();
}

/** Where a commit that is no longer on the branch went, if that can be told. */
async function movedTo(git: Git, logged: Logged[], original: Logged): Promise<Logged | undefined> {
  const isAlike = ({ authoredAt, task, subject }: Logged): boolean =>
    authoredAt === original.authoredAt && task === original.task && (task !== '' || subject === original.subject);
  const paths = pathsOf(await changesBetween(git, original.parent, original.commit));
  for (const each of logged.filter(isAlike)) {
    if ((await changesBetween(git, each.parent, each.commit)).some(({ path }) => paths.includes(path))) return each;
  }
  return undefined;
}

/** Newest first. The history says which they are; a task that was built elsewhere has only its trailers. */
export async function commitsOf(git: Git, tip: string, known: KnownTask, isDoneThere: boolean): Promise<TaskCommit[]> {
  const logged = await log(git, ['--topo-order', tip]);
  const attempts = landedAttempts(known);
  const recorded: string[] = [];
  // A task that was finished and then built again lost its earlier commits to a reset, and not to a squash.
  const superseded = new Set<string>();
  for (const [index, attempt] of attempts.entries()) {
    if (attempts[index - 1]?.verdict === 'done') for (const commit of recorded) superseded.add(commit);
    recorded.unshift(...(attempt.commits ?? (await withAgentsCommits(git, attempt))).toReversed());
  }
  const input = recorded.map((commit) => `${commit}\n`).join('');
  const originals = input ? await log(git, ['--no-walk=unsorted', '--ignore-missing', '--stdin'], input) : [];

  const others = logged.filter(({ commit }) => !recorded.includes(commit));
  const found: (TaskCommit & { isThere: boolean })[] = [];
  for (const original of originals.filter(({ commit }) => recorded.includes(commit))) {
    const there = logged.find(({ commit }) => commit === original.commit) ?? (await movedTo(git, others, original));
    if (!there && superseded.has(original.commit)) continue;
    found.push({ ...asItIs(original), commit: (there ?? original).commit, isThere: there !== undefined });
  }
  if (found.some(({ isThere }) => isThere)) return found;
  if (!isDoneThere) return [];
  // After a squash the task is done and none of its commits is left, but their changes are.
  return found.length > 0 ? found : byTrailer(logged, known.name.id ?? known.name.title).map(asItIs);
}
