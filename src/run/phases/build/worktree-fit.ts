// Refuses, before any call, a worktree in which the checks or the hooks would not behave as in the checkout.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { changesBetween } from '../../../host/git/trees.js';
import { RalphError } from '../../../loop/errors.js';
import { proposeSetup } from '../../workspace/lock-files.js';
import { plainLocation } from '../../workspace/location.js';
import { notingOutputs } from '../../workspace/recapture.js';
import { isInstalled } from '../../workspace/set-up.js';
import { hasGit, workDirOf, type WorkDir } from '../../workspace/work-dir.js';
import { findRepository } from '../../../host/git/repository.js';
import type { PhaseContext } from '../../store/phase-state.js';
import type { Baseline } from '../../verify/baseline.js';
import { labelOf, nameFailures } from '../../verify/check-result.js';
import { runChecks } from '../../verify/checks.js';

function remedy({ run }: PhaseContext): string {
  const proposal = run.settings().setup ? null : proposeSetup(run.record.dir);
  return proposal
    ? `Install its dependencies with --setup '${proposal}', and copy any other ignored file with --copy PATH.`
    : 'Commit what it needs, or give each worktree the rest with --setup COMMAND or --copy PATH.';
}

async function usersCheckout(context: PhaseContext): Promise<WorkDir> {
  const { dir } = context.run.record;
  return workDirOf({ ...context, location: plainLocation(dir, await findRepository(dir, context.run.env)) });
}

/** Hooks run in the folder that commits are made in, and most of them run programs from node_modules. */
async function requireHooksCanRun(context: PhaseContext): Promise<void> {
  const own = workDirOf(context);
  const lacksPackages =
    existsSync(join(context.run.record.dir, 'node_modules')) && !existsSync(join(own.dir, 'node_modules'));
  if (!hasGit(own) || !lacksPackages || !isInstalled(context.run, own)) return;
  const hooks = resolve(own.root, await own.git.run(['rev-parse', '--git-path', 'hooks']));
  if (['pre-commit', 'commit-msg'].some((name) => existsSync(join(hooks, name))))
    throw new RalphError(`This repository has git hooks, and a fresh worktree lacks node_modules. ${remedy(context)}`);
}

export async function requireWorktreeFits(context: PhaseContext, { state, results }: Baseline): Promise<void> {
  const { run } = context;
  const pointing = state.checks.find(
    ({ command }) => command.includes(`${run.record.dir}/`) || command.includes(`${run.record.dir} `),
  );
  if (pointing)
    throw new RalphError(
      `The check ${labelOf(pointing)} names ${run.record.dir}, so in a worktree it would test the checkout. Use a relative path.`,
    );
  await requireHooksCanRun(context);

  const failures = results.filter(({ passed, halted }) => !passed && !halted);
  const users = failures.length > 0 && (await usersCheckout(context));
  if (!users || !hasGit(users)) return;
  // A branch with earlier work of its own may fail for reasons of its own.
  const differences = await changesBetween(users.git, await users.git.resolve('HEAD'), state.checkedHead);
  if (
    differences.some(
      (change) => !users.roles.isManaged(change.path) && !users.roles.isInput({ ...change, head: change.from }),
    )
  )
    return;
  const there = await notingOutputs(users, () =>
    runChecks(run, users, run.path('baseline-checkout'), failures, { oneTry: true }),
  );
  const only = failures.filter((_, index) => there[index]?.passed);
  if (only.length === 0) return;
  throw new RalphError(
    `${nameFailures(only)} in a fresh worktree but passes in the checkout. ${remedy(context)} It ended: ${only[0]?.excerpt.slice(-300)}`,
  );
}
