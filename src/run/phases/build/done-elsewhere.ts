// Tasks that are open in this run's plan, and done on a work branch that waits to be landed.
import { RalphError } from '../../../loop/errors.js';
import { matchTasks } from '../../../tasks/identity.js';
import type { Task } from '../../../tasks/types.js';
import { readCommitted } from '../../plan/committed-files.js';
import { isReworded } from '../../plan/judge-edit.js';
import { readRunHistory } from '../../plan/run-history.js';
import { tasksOf } from '../../plan/tracking.js';
import type { PhaseContext, PhaseState } from '../../store/phase-state.js';
import { listWaitingBranches } from '../../workspace/waiting-branches.js';
import { hasGit, planFilesOf, workDirOf } from '../../workspace/work-dir.js';

/** `ownBranch` is the one that this run works on. */
export async function withDoneElsewhere(context: PhaseContext, ownBranch: string | null): Promise<PhaseState> {
  const { run, state } = context;
  const workDir = workDirOf(context);
  if (!hasGit(workDir) || !state.taskFile || run.isStartedByJob) return state;
  const files = planFilesOf(workDir, state);
  const here = tasksOf(state.taskFile, state.tasks.text);
  /** The tasks of this plan that a commit has as done, and that ask for nothing more by now. */
  async function doneAt(commit: string): Promise<Set<string>> {
    const there = await readCommitted(files, commit)
      .then(({ plan }) => tasksOf(state.taskFile, plan))
      .catch((error: unknown) => {
        if (error instanceof RalphError) return [];
        throw error;
      });
    const matches = matchTasks(here, there);
    const isDone = (task: Task): boolean =>
      there.some((other) => other.id === matches.get(task.id) && other.done && !isReworded(task, other));
    return new Set(here.filter((task) => !task.done && isDone(task)).map(({ id }) => id));
  }

  const doneElsewhere: PhaseState['doneElsewhere'] = {};
  const runs = readRunHistory(run.ref.loop).filter(({ branch }) => branch !== ownBranch);
  for (const { branch, tip } of await listWaitingBranches(workDir.git, runs)) {
    // What was done before the branch began has been opened again here on purpose.
    const fork = (await workDir.git.attempt(['merge-base', 'HEAD', tip])).stdout;
    const before = fork ? await doneAt(fork) : new Set();
    for (const id of await doneAt(tip)) if (!before.has(id)) doneElsewhere[state.tasks.keys[id] ?? id] = branch;
  }
  return { ...state, doneElsewhere };
}
