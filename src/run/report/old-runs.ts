// Which runs `clean` may remove, and when to say that they pile up.
import { Git } from '../../host/git/git.js';
import { currentSetAside, type ProjectTasks } from '../plan/project-tasks.js';
import { savedWorkRef } from '../plan/task-history.js';
import { listRuns } from '../store/paths.js';
import { listSavedCandidates } from '../store/saved-candidates.js';
import { listUnsavedRuns } from '../store/unsaved-runs.js';
import { listWaitingBranches, type WaitingBranch } from '../workspace/waiting-branches.js';

export const RUNS_KEPT = 5;
const MANY_RUNS = 20;

/** By run, why it must stay: it holds the work or the settings that a decision will need. */
export function runsThatWait(project: ProjectTasks, branches: WaitingBranch[]): Map<string, string> {
  const reasons = new Map<string, string>();
  const runOf = (ref: string | null): string[] => ref?.split('/').slice(2, 3) ?? [];
  const saved = listSavedCandidates(project.loop);
  for (const known of project.tasks) {
    const setAside = currentSetAside(known, project);
    if (known.task ? known.task.done : !setAside) continue;
    const own = saved.filter(({ task }) => known.matches(task)).flatMap(({ run, ref }) => [run, ...runOf(ref)]);
    for (const run of [...own, ...runOf(savedWorkRef(known)), ...(setAside ? [setAside.run] : [])])
      reasons.set(run, `the work on ${known.id} waits`);
  }
  for (const { branch, run } of branches) reasons.set(run.run, `${branch} waits to be landed`);
  for (const run of listUnsavedRuns(project.loop)) reasons.set(run, 'its last work is not saved yet');
  return reasons;
}

/** What to tell a person, if so many runs could go that it is worth a word. */
export function describePile(project: ProjectTasks, branches: WaitingBranch[]): string | null {
  const older = listRuns(project.loop).slice(0, -RUNS_KEPT);
  if (older.length < MANY_RUNS) return null;
  const waiting = runsThatWait(project, branches);
  const count = older.filter(({ run }) => !waiting.has(run)).length;
  return count < MANY_RUNS ? null : `${count} old runs keep their logs, and their saved work on git refs.`;
}

/** The work branches that wait in a project's folder. One that git cannot read has none. */
export const waitingBranchesIn = (
  dir: string,
  { runs }: ProjectTasks,
  env: NodeJS.ProcessEnv,
): Promise<WaitingBranch[]> => listWaitingBranches(new Git(dir, env), runs);
