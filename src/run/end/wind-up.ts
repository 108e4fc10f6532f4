// Leaves nothing of a run running or unjudged, and saves what its worktrees hold before they go.
import { existsSync } from 'node:fs';
import { changesBetween, pathsOf } from '../../host/git/trees.js';
import { messageOf, PassingTrouble } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { shellQuote } from '../../loop/shell-words.js';
import { closeLanes } from '../workspace/lanes.js';
import { readLeftover } from '../workspace/leftover.js';
import { describeSaved } from '../workspace/save.js';
import { nameSubmoduleWork } from '../workspace/submodules.js';
import { hasGit, workDirOf } from '../workspace/work-dir.js';
import { closeWorktree } from '../workspace/worktrees.js';
import { gitIn } from '../exec/command.js';
import { PHASE_RULES } from '../phases/registry.js';
import { removeStopFiles } from '../plan/stop-file.js';
import { commitStep } from '../steps/sequence.js';
import { pendingGuidance } from '../store/control-requests.js';
import { halt } from '../store/halt.js';
import { Iteration } from '../store/iteration.js';
import { listIterations } from '../store/iterations.js';
import type { RunLocation } from '../store/location.js';
import { BLANK_STATE, findPhaseState, writePhaseState, type PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';

export const contextOrBlank = (run: Run, location: RunLocation): PhaseContext => ({
  run,
  location,
  state: findPhaseState(run.ref) ?? BLANK_STATE,
});

/** Ends the calls that still run, counts their cost and keeps their work. Returns those that it could not see to. */
export async function windUp(run: Run, location: RunLocation): Promise<{ lane: number | null; error: unknown }[]> {
  const open = listIterations(run.ref).filter(({ record, assignment }) => !record && assignment.phase === run.phase);
  if (open.length === 0) return [];
  halt(run);
  const unwound = await Promise.all(
    open.map(async ({ assignment }) => {
      try {
        // Its record may be damaged, and the project says enough for saving the work.
        if (!findPhaseState(run.ref)) writePhaseState(run.ref, PHASE_RULES[run.phase].read(run, location));
        await commitStep(new Iteration(assignment));
        return [];
      } catch (error) {
        return [{ lane: assignment.lane, error }];
      }
    }),
  );
  return unwound.flat();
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

/** Returns what a person should know about the work that did not land. Lanes in `spared` hold work that is not saved. */
export async function closePhase(context: PhaseContext, spared: (number | null)[]): Promise<string[]> {
  const { run } = context;
  const rules = PHASE_RULES[run.phase];
  const state = (context.state !== BLANK_STATE && rules.close?.(context)) || context.state;
  const workDir = workDirOf(context);
  const { paths } = readLeftover(workDir).unlanded;
  const waits = rules.keepsWork && paths.length > 0 && workDir.kind === 'checkout';
  const guidance = run.isLastPhase ? pendingGuidance(run.ref) : [];
  return [
    ...(await describeSetAside(context)),
    ...(await closeLanes(context, spared)),
    ...(waits ? [`Work that was not accepted waits, uncommitted, in ${listSome(paths)}.`] : []),
    ...state.warnings,
    ...guidance.map(({ text }) => `The run ended before this guidance reached a prompt: ${text}`),
  ];
}

/** The command that brings the branch into the user's checkout, whose uncommitted plan would be in git's way. */
async function mergeAdvice(run: Run, userRoot: string, branch: string): Promise<string[]> {
  const git = gitIn(run, userRoot);
  if ((await git.isAncestor(branch, 'HEAD')) || (await git.hasSameTree(branch, 'HEAD'))) return [];
  const brought = new Set(await git.list(['diff', '-z', '--name-only', '--no-renames', `HEAD...${branch}`]));
  const dirty = await git.list(['ls-files', '-z', '--modified', '--others', '--exclude-standard']);
  const inTheWay = [...new Set([...dirty, ...(await git.list(['diff', '-z', '--cached', '--name-only']))])].filter(
    (path) => brought.has(path),
  );
  const quoted = inTheWay.map((path) => shellQuote(`:/${path}`)).join(' ');
  const stash = inTheWay.length > 0 ? `git stash push --include-untracked -- ${quoted} && ` : '';
  const why = stash && ' The stash keeps your uncommitted versions of those files.';
  return [`The work is on the branch ${branch}. Take it with \`${stash}git merge ${branch}\`.${why}`];
}

/** Returns where the work is, when the user's checkout does not show it. */
export async function leaveLocation(context: PhaseContext, { isSaved = true, isPublished = false }): Promise<string[]> {
  const { run, location } = context;
  const workDir = workDirOf(context);
  removeStopFiles(run, location.dir);
  if (!hasGit(workDir) || !isSaved || !existsSync(workDir.root)) return location.notes;
  const [{ userRoot }, { branch }] = [location, workDir.repo];
  const inCheckout = userRoot ? workDirOf({ ...context, location: { ...location, userRoot: null } }) : workDir;
  workDir.copies.prune(readLeftover(inCheckout).unlanded.shared);
  if (!userRoot || !branch) return [...location.notes, ...(await nameSubmoduleWork(workDir))];
  const saved = await closeWorktree(run, workDir, gitIn(run, userRoot), 'worktree');
  return [...location.notes, ...saved, ...(isPublished ? [] : await mergeAdvice(run, userRoot, branch))];
}

/** Whatever fails here is a warning, because the run must still end. Trouble that passes is waited out. */
export function tidily(work: () => Promise<string[]>): Promise<string[]> {
  return work().catch((error: unknown) => {
    if (error instanceof PassingTrouble) throw error;
    return [`Could not tidy up: ${messageOf(error)}`];
  });
}
