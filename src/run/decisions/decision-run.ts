// Runs `undo`, `land` and the like through the landing queue, in the process that got the command.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listNames } from '../../host/files.js';
import { findRepository } from '../../host/git/repository.js';
import { relativePath } from '../../host/paths.js';
import { RalphError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { OWNER } from '../../loop/roles.js';
import { gitIn } from '../exec/command.js';
import { findWorktreeOf, removeWhole } from '../git/worktrees.js';
import type { Change, Destination, Landed, Landing } from '../landing/queue.js';
import { inQueueTurn } from '../landing/turn.js';
import { findProgressFile } from '../plan/project-files.js';
import { checkoutPath, runPath } from '../store/paths.js';
import { BLANK_STATE, type PhaseContext } from '../store/phase-state.js';
import { unendedRuns, type RunRecord } from '../store/run-record.js';
import { Run } from '../store/run.js';
import { configuredChecks } from '../verify/baseline.js';
import { subjectForNoTask, supplyFor } from '../verify/check-commit.js';
import { allPass, type CheckResult } from '../verify/check-result.js';
import { closeCheckWorktrees } from '../verify/check-worktrees.js';
import { runChecks } from '../verify/checks.js';
import { requireUnclaimed } from '../workspace/claim.js';
import { identityFor } from '../workspace/identity.js';
import { plainLocation } from '../workspace/location.js';
import { MOST_WORKTREES } from '../workspace/numbered-worktree.js';
import { mainOf } from '../workspace/work-dir.js';

/** The settings and limits of a run, with files that are kept apart from those of real runs. */
export class DecisionRun extends Run {
  /** Apart from those of a loop that may be running. */
  override readonly firstCheckWorktree = MOST_WORKTREES - 1;
  private hasWaited = false;

  /** `record` gives the settings. It is no run of its own, and is not saved. */
  constructor(
    record: RunRecord,
    readonly by: string,
    private readonly onWait: () => void = () => {},
  ) {
    super({ ...record, phases: ['build'] }, 'build');
  }

  override path(...parts: string[]): string {
    return checkoutPath(this.ref.loop, 'undo', this.ref.run, ...parts);
  }

  override onQueueBusy(): void {
    if (!this.hasWaited) this.onWait();
    this.hasWaited = true;
  }
}

export interface CheckReport {
  command: string;
  passed: boolean;
  output: string;
}

export const reportChecks = (run: Run, results: CheckResult[]): CheckReport[] =>
  results.map(({ command, passed, excerpt }) => ({
    command: run.redact(command),
    passed,
    output: run.redact(excerpt),
  }));

/** The user's checkout, on the branch that it has now. */
export async function openCheckout(run: Run, taskFile: string | null, command: string): Promise<Destination> {
  const { dir } = run.record;
  const repo = await findRepository(dir, run.env);
  if (!repo) throw new RalphError(`${command} needs a git repository.`);
  const location = { ...plainLocation(dir, repo), identity: await identityFor(gitIn(run, repo.root)) };
  // A loop of another home has a queue of its own.
  requireUnclaimed(
    location.claim,
    unendedRuns(run.ref.loop).map((ref) => runPath(ref)),
  );
  const progressFile = findProgressFile(dir, run.settings(), taskFile);
  const state = { ...BLANK_STATE, taskFile, progressFile, checks: configuredChecks(run, dir) };
  return { run, location, state, isCheckedOut: true };
}

/** Another branch, with the worktree that has it checked out if one has, as that of a running loop does. */
export async function openBranch(checkout: Destination, branch: string): Promise<Destination> {
  const { git, root: userRoot, repo, dir } = mainOf(checkout);
  const root = await findWorktreeOf(git, branch);
  const own = root && existsSync(root) ? await findRepository(root, checkout.run.env) : null;
  if (!own) return { ...checkout, location: { ...checkout.location, repo: { ...repo, branch } }, isCheckedOut: false };
  return {
    ...checkout,
    location: { ...checkout.location, dir: join(own.root, relativePath(userRoot, dir)), repo: own, userRoot },
  };
}

/** Removes the worktrees and the files of a decision. */
async function tidyUp(context: PhaseContext, name: string): Promise<string[]> {
  const run = new DecisionRun({ ...context.run.record, run: name }, OWNER.name);
  const notes = await closeCheckWorktrees({ ...context, run });
  await removeWhole(run.path());
  return notes;
}

/** Runs `work` in the queue's turn. It adds to the result's notes what went wrong in tidying up. */
export function decideInTurn<T extends { notes: string[] }>(checkout: Destination, work: () => Promise<T>): Promise<T> {
  const { run } = checkout;
  return inQueueTurn(run, async () => {
    // A command that was killed has left its worktree. One that only waits for its turn has none.
    for (const name of listNames(checkoutPath(run.ref.loop, 'undo')))
      if (existsSync(checkoutPath(run.ref.loop, 'undo', name, 'check-worktrees'))) await tidyUp(checkout, name);
    const result = await work().catch(async (error: unknown) => {
      await tidyUp(checkout, run.ref.run);
      throw error;
    });
    return { ...result, notes: [...result.notes, ...(await tidyUp(checkout, run.ref.run))] };
  });
}

/** What the checks are asked before a decision lands. Checks in place can be asked only afterwards. */
export function subjectOfDecision({ run, state }: Destination): Change['subject'] {
  return subjectForNoTask(run.settings()['check-in-place'] ? [] : state.checks, run.path('landing'));
}

/** Checks that fail in a worktree with the change and without it may need the checkout, so they are asked there too. */
export async function checksAfter(target: Destination, { checked, to }: Landed): Promise<CheckReport[]> {
  const { run, state, isCheckedOut } = target;
  if (allPass(checked.results) || !isCheckedOut || unendedRuns(run.ref.loop).length > 0)
    return reportChecks(run, checked.results);
  const supply = await supplyFor(target, { dependencies: null });
  const request = {
    commit: to,
    checks: state.checks,
    logDir: run.path('in-place'),
    purpose: 'checks' as const,
    supply,
  };
  const { results } = await runChecks(
    { ...target, state: { ...state, checksInPlace: true } },
    { ...request, matters: () => false },
  );
  return reportChecks(run, results);
}

/** The error for a landing that changed nothing, where that is not the checks' doing. */
export function nothingChangedError(landing: Landing, describeConflict: (paths: string) => string): RalphError {
  if (landing.kind === 'conflict')
    return new RalphError(`Nothing was changed: ${describeConflict(listSome(landing.paths))}`);
  if (landing.kind === 'in-the-way')
    return new RalphError(
      `Nothing was changed: you have uncommitted edits in ${listSome(landing.paths)}. Commit or stash them.`,
    );
  return new RalphError('Nothing was changed: it was stopped first.');
}
