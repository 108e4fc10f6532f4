// Finds the commits on a branch that hold a task's work.
import type { Git } from '../../host/git/git.js';
import { oneLine } from '../../loop/format.js';
import { TASK_TRAILER } from '../workspace/refs.js';
import type { KnownTask } from '../plan/project-tasks.js';
import { landedAttempts } from '../plan/task-history.js';

export const UNDO_TRAILER = 'Ralph-Undo';

export interface TaskCommit {
  commit: string;
  parent: string | null;
  subject: string;
}

interface Logged extends TaskCommit {
  /** What a rebase or a cherry-pick keeps. */
  signature: string;
  task: string;
  isFinished: boolean;
  undone: string;
}

const trailer = (key: string): string => `%(trailers:key=${key},valueonly,unfold,separator=%x20)`;
const FIELDS = ['%H', '%P', '%at', '%s', ...[TASK_TRAILER, 'Ralph-Evidence', UNDO_TRAILER].map(trailer)];

async function log(git: Git, args: string[], input?: string): Promise<Logged[]> {
  const records = await git.list(['log', '-z', '--no-show-signature', `--format=${FIELDS.join('%n')}`, ...args, '--'], {
    input,
  });
  return records.map((record) => {
    const [commit = '', parents = '', at, subject = '', task = '', evidence, undone = ''] = record.split('\n');
    const parent = parents.split(' ')[0] || null;
    return {
      commit,
      parent,
      subject,
      signature: `${at} ${subject}`,
      task: oneLine(task),
      isFinished: Boolean(evidence),
      undone,
    };
  });
}

/** The last time that the task was built, by its trailers. An id may also have been an earlier plan's. */
function byTrailer(logged: Logged[], label: string): Logged[] {
  const own = logged.filter(({ task, undone }) => task === label || undone === label);
  const end = own.findIndex(({ isFinished, undone }, index) => undone || (isFinished && index > 0));
  return end < 0 ? own : own.slice(0, end);
}

/** Newest first. The history says which they are; a task that was built elsewhere has only its trailers. */
export async function commitsOf(git: Git, tip: string, known: KnownTask): Promise<TaskCommit[]> {
  const logged = await log(git, ['--topo-order', tip]);
  const label = known.name.id ?? known.name.title;
  const recorded = landedAttempts(known).flatMap(({ commit }) => commit ?? []);
  if (recorded.length === 0) return known.task?.done ? byTrailer(logged, label) : [];

  const onBranch = new Set(logged.map(({ commit }) => commit));
  const moved = recorded.filter((commit) => !onBranch.has(commit));
  const originals =
    moved.length > 0 ? await log(git, ['--no-walk', '--ignore-missing', '--stdin'], `${moved.join('\n')}\n`) : [];
  const signatures = new Set(originals.flatMap(({ commit, signature }) => (moved.includes(commit) ? signature : [])));
  const found = logged.filter(({ commit, signature }) => recorded.includes(commit) || signatures.has(signature));
  return found.length > 0 || !known.task?.done ? found : byTrailer(logged, label);
}
