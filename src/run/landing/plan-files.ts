// Adds a task's tick and its progress entry to its commit. The working folder gets them only after the commit has
// landed.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../../host/files.js';
import { buildTree, ignoredAmong, setEntries, stage } from '../../host/git/trees.js';
import { shortHash } from '../../host/home.js';
import { stampOf } from '../../host/stamps.js';
import { clip, oneLine } from '../../loop/format.js';
import { survey } from '../../tasks/select.js';
import { gitIn } from '../exec/command.js';
import { carryEdit } from '../plan/carry.js';
import { pathInGit, stageFilled } from '../plan/committed-files.js';
import { addEntry } from '../plan/progress.js';
import { movePlan, readTaskText, writeTaskText } from '../plan/task-source.js';
import { planOf, taskName, track } from '../plan/tracking.js';
import type { CandidateRecord } from '../store/candidates.js';
import type { Iteration } from '../store/iteration.js';
import type { PlanLanding } from '../store/pending-landing.js';
import type { PhaseContext, TrackedTasks } from '../store/phase-state.js';
import { remember } from '../store/remember.js';
import { mainOf, planFilesOf } from '../workspace/work-dir.js';

/** A candidate, with what the run knows it by. */
export interface TaskWork {
  iteration: Iteration;
  candidate: CandidateRecord;
  /** The checks refuse the runner's line in the progress file. */
  omitsOwnLine: boolean;
}

export function acceptedSummary(claimed: boolean, doubt: string | null): string {
  return `${claimed ? 'Done' : 'Not finished yet'}, ${doubt ? `unverified: ${doubt}` : 'and the checks pass'}.`;
}

/** The agent's own notes, and the runner's line. */
export function progressEntryOf({ iteration, candidate, omitsOwnLine }: TaskWork, summary: string): string {
  if (omitsOwnLine) return candidate.progressNotes;
  if (!candidate.changed && candidate.paths.length === 0) return '';
  const name = clip(oneLine(candidate.task ? taskName(candidate.task) : iteration.assignment.task.title), 120);
  return [candidate.progressNotes, iteration.run.redact(`[ralph] ${name}: ${summary}`)].filter(Boolean).join('\n');
}

/** The folder's plan as it stands, whatever people or other lanes have done to it. */
export function currentPlan({ location, state }: PhaseContext, tag: string): TrackedTasks {
  return track(state.taskFile, state.tasks, readTaskText(location.dir, state.taskFile) ?? state.tasks.text, `${tag}u`);
}

/** While a task is open, lanes and later runs look for the plan where it was. */
function isFinishedPlan(file: string | null, { text }: TrackedTasks, works: TaskWork[]): boolean {
  const plan = planOf(file, text);
  return plan.reading === 'tasks'
    ? survey(plan).required === 0
    : works.some(({ candidate }) => candidate.claimed && !candidate.task);
}

/** That plan with the ticks and the other edits of `works`. */
export async function planWithWork(
  context: PhaseContext,
  works: TaskWork[],
): Promise<PlanLanding['plan'] & { notes: string[] }> {
  const { run, location, state } = context;
  const before = currentPlan(context, works[0]?.iteration.name ?? 'plan');
  let [current, notes] = [before, [] as string[]];
  for (const { iteration, candidate } of state.taskFile ? works : []) {
    const { key } = iteration.assignment.task;
    const target = {
      file: state.taskFile ?? '',
      current,
      key,
      tag: iteration.name,
      keptPath: iteration.path('unmerged-task-file'),
    };
    ({ tasks: current, notes } = await carryEdit(gitIn(run, location.dir), target, candidate.planEdit));
  }
  const wanted = works.findLast(({ candidate }) => candidate.planEdit.movedTo)?.candidate.planEdit.movedTo;
  const movedTo = wanted ?? state.planMovesTo;
  const plan = { before: before.text, after: current.text, notes };
  if (!movedTo || isFinishedPlan(state.taskFile, current, works)) return { ...plan, movedTo: movedTo ?? undefined };
  return wanted
    ? { ...plan, notes: [...notes, `The plan moves to ${movedTo} once this run has finished its last task.`] }
    : plan;
}

interface Additions {
  plan: PlanLanding['plan'];
  entries: string[];
  /** Uncommitted specs and the like, which are taken from the folder as they are. */
  inputs: string[];
}

/** `code` with the folder's plan and progress file as they are to stand, unless git ignores them. */
export function treeWithPlan(
  context: PhaseContext,
  code: string | null,
  { plan, entries, inputs }: Additions,
): Promise<string> {
  const main = mainOf(context);
  const { git, root, roles } = main;
  const files = planFilesOf(main, context.state);
  const managed = (file: string | null): string | null => {
    const path = pathInGit(files, file);
    return path !== null && roles.isManaged(path) ? path : null;
  };
  const [planPath, progressPath] = [managed(files.taskFile), managed(files.progressFile)];
  const wanted = [planPath, progressPath].filter((path) => path !== null);
  const stamps = [...(progressPath ? [progressPath] : []), ...inputs].map((path) => stampOf(join(root, path)).stamp);

  return remember(
    shortHash(JSON.stringify([main.refPrefix, code, wanted, plan.after, plan.movedTo, entries, inputs, stamps]), 32),
    async () => {
      const ignored = await ignoredAmong(git, wanted);
      const paths = wanted.filter((path) => !ignored.includes(path));
      const newPath = planPath && paths.includes(planPath) ? pathInGit(files, plan.movedTo ?? null) : null;
      return buildTree(git, code, async (env) => {
        await stage(git, inputs, env);
        if (newPath && planPath) await setEntries(git, [[planPath, null]], env);
        await stageFilled(files, [...paths, ...(newPath ? [newPath] : [])], env, (scratch, dir) => {
          for (const path of paths)
            unlessMissing(() => cpSync(join(root, path), join(scratch, path), { recursive: true }));
          if (planPath && plan.after !== plan.before) writeTaskText(dir, files.taskFile, plan.after);
          if (newPath && files.taskFile && plan.movedTo) movePlan(dir, files.taskFile, plan.movedTo);
          for (const entry of entries) if (progressPath) addEntry(join(scratch, progressPath), entry);
        });
      });
    },
  );
}
