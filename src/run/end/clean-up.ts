// When a run ends: stops its calls, saves their work, and removes its worktrees.
import { existsSync } from 'node:fs';
import type { Git } from '../../host/git/git.js';
import { changesBetween, pathsOf } from '../../host/git/trees.js';
import { commandLine } from '../../loop/command-line.js';
import { messageOf, PassingTrouble } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { gitIn } from '../exec/command.js';
import { awaitLanding } from '../landing/turn.js';
import { PHASE_RULES } from '../phases/registry.js';
import { removeStopFiles } from '../plan/stop-file.js';
import { runAllSteps } from '../steps/in-order.js';
import { pendingGuidance } from '../store/control-requests.js';
import { halt } from '../store/halt.js';
import { Iteration } from '../store/iteration.js';
import { listIterations } from '../store/iterations.js';
import type { RunLocation } from '../store/location.js';
import { BLANK_STATE, findPhaseState, writePhaseState, type PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { listSavedCandidates } from '../store/saved-candidates.js';
import { takeOverIteration } from '../upgrade/running.js';
import { closeCheckWorktrees } from '../verify/check-worktrees.js';
import { closeWorktree } from '../workspace/close-worktree.js';
import { closeLanes } from '../workspace/lanes.js';
import { readOwnership } from '../workspace/ownership.js';
import { nameSubmoduleWork } from '../workspace/submodules.js';
import { describeSaved } from '../workspace/take-out.js';
import { hasGit, usersFolderOf, workDirOf } from '../workspace/work-dir.js';

export const contextOrBlank = (run: Run, location: RunLocation): PhaseContext => ({
  run,
  location,
  state: findPhaseState(run.ref) ?? BLANK_STATE,
});

/** Ends the calls that still run, counts their cost and keeps their work. Returns those that it could not see to. */
export async function endRunningCalls(
  run: Run,
  location: RunLocation,
): Promise<{ lane: number | null; error: unknown }[]> {
  const open = listIterations(run.ref).filter(({ record, assignment }) => !record && assignment.phase === run.phase);
  if (open.length === 0) return [];
  halt(run);
  const unsaved = await Promise.all(
    open.map(async ({ assignment }) => {
      try {
        // Its record may be damaged, and the project says enough for saving the work.
        if (!findPhaseState(run.ref)) writePhaseState(run.ref, PHASE_RULES[run.phase].read(run, location));
        await runAllSteps(await takeOverIteration(new Iteration(assignment)));
        return [];
      } catch (error) {
        return [{ lane: assignment.lane, error }];
      }
    }),
  );
  return unsaved.flat();
}

async function describeSetAside(context: PhaseContext): Promise<string[]> {
  const { git } = workDirOf(context);
  const notes: string[] = [];
  for (const { title, ref } of Object.values(context.state.setAside)) {
    if (!git || !ref) continue;
    const paths = pathsOf(await changesBetween(git, await git.resolve(`${ref}^`), ref));
    notes.push(`The work on "${title}" ${describeSaved({ ref, paths })}`);
  }
  return notes;
}

/** Work that this run saved and that is in no folder, unless a warning says so already. */
function describeUnlanded(context: PhaseContext, warnings: string[]): string[] {
  const { run, state } = context;
  const { owner } = readOwnership(workDirOf(context));
  return listSavedCandidates(run.ref.loop).flatMap(({ run: savedBy, key, ref, record, task }) => {
    if (!ref || savedBy !== run.ref.run || key === owner || key in state.setAside || !PHASE_RULES[run.phase].keepsWork)
      return [];
    return warnings.some((warning) => warning.includes(ref))
      ? []
      : `Unfinished work on "${task.title}" ${describeSaved({ ref, paths: record.paths })}`;
  });
}

/** Returns what a person should know about the work that did not land. Lanes in `spared` hold work that is not saved. */
export async function closePhase(context: PhaseContext, spared: (number | null)[]): Promise<string[]> {
  const { run } = context;
  const rules = PHASE_RULES[run.phase];
  const state = (context.state !== BLANK_STATE && rules.close?.(context)) || context.state;
  const workDir = workDirOf(context);
  await awaitLanding(run);
  const { paths } = readOwnership(workDir).unlanded;
  const waits = rules.keepsWork && paths.length > 0 && workDir.kind === 'checkout';
  const guidance = run.isLastPhase ? pendingGuidance(run.ref) : [];
  return [
    ...(await describeSetAside(context)),
    ...describeUnlanded(context, state.warnings),
    ...(await closeLanes(context, spared)),
    ...(await closeCheckWorktrees(context)),
    ...(waits ? [`Work that was not accepted waits, uncommitted, in ${listSome(paths)}.`] : []),
    ...state.warnings,
    ...guidance.map(({ text }) => `The run ended before this guidance reached a prompt: ${text}`),
  ];
}

async function landingAdvice(run: Run, git: Git, branch: string): Promise<string[]> {
  if ((await git.isAncestor(branch, 'HEAD')) || (await git.hasSameTree(branch, 'HEAD'))) return [];
  // A job run's branch holds its whole pull request, and landing that would go round the review.
  if (run.isStartedByJob) return [`The unfinished work is on the branch ${branch}.`];
  return [`The work is on the branch ${branch}. Take it with \`${commandLine('land', branch)}\`.`];
}

/** Returns where the work is, when the user's checkout does not show it. */
export async function leaveLocation(context: PhaseContext, { isSaved = true, isPublished = false }): Promise<string[]> {
  const { run, location } = context;
  const workDir = workDirOf(context);
  removeStopFiles(run, location.dir);
  if (!hasGit(workDir) || !isSaved || !existsSync(workDir.root)) return location.notes;
  const [{ userRoot }, { branch }] = [location, workDir.repo];
  workDir.copies.prune(readOwnership(usersFolderOf(context)).unlanded.shared);
  if (!userRoot || !branch) return [...location.notes, ...(await nameSubmoduleWork(workDir))];
  const saved = await closeWorktree(run, workDir, gitIn(run, userRoot), 'worktree');
  return [...location.notes, ...saved, ...(isPublished ? [] : await landingAdvice(run, gitIn(run, userRoot), branch))];
}

/** Whatever fails here is a warning, because the run must still end. Trouble that passes is waited out. */
export function failuresAsWarnings(work: () => Promise<string[]>): Promise<string[]> {
  return work().catch((error: unknown) => {
    if (error instanceof PassingTrouble) throw error;
    return [`Could not tidy up: ${messageOf(error)}`];
  });
}
