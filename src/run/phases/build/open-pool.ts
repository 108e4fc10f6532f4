// After the baseline, records the set-up and the check results that each host must reproduce.
import { basename } from 'node:path';
import { findBrowser } from '../../../host/browser.js';
import { relativePath } from '../../../host/paths.js';
import { agentsOf } from '../../agent/escalation.js';
import { promptSourceOf } from '../../agent/prompt-source.js';
import { hashOfTests, remoteUrlOf, savePool, withoutLogin } from '../../pool/pool.js';
import { limitsOf } from '../../store/budget.js';
import type { PhaseContext } from '../../store/phase-state.js';
import { readOwner } from '../../store/run-record.js';
import type { CheckResult } from '../../verify/check-result.js';
import { wasHalted } from '../../verify/checks.js';
import { usersDependencies } from '../../workspace/dependencies.js';
import { isEnvFile } from '../../workspace/junk.js';
import { proposeSetup } from '../../workspace/lock-files.js';
import { mainOf, requireGit, usersFolderOf } from '../../workspace/work-dir.js';
import { branchCommit } from './baseline.js';

/** A host has no checkout to take packages and submodules from, so without `--setup` it installs them. */
async function setupForHosts(context: PhaseContext): Promise<string | null> {
  const { git, root, dir } = mainOf(context);
  const hasPackages = (await usersDependencies(context)).paths.some((path) => !isEnvFile(path));
  const hasSubmodules = (await git.attempt(['cat-file', '-e', 'HEAD:.gitmodules'])).ok;
  const atTop = dir !== root && proposeSetup(root);
  const install = proposeSetup(dir) ?? (atTop && `(cd "$(git rev-parse --show-toplevel)" && ${atTop})`);
  const steps = [hasSubmodules && 'git submodule update --init --recursive', hasPackages && install];
  return steps.filter(Boolean).join(' && ') || null;
}

/** Returns what a person should know. */
export async function openPool(context: PhaseContext, baseline: CheckResult[]): Promise<string[]> {
  const { run, state } = context;
  if (!limitsOf(run).pool || wasHalted(baseline)) return [];
  const users = requireGit(usersFolderOf(context));
  const [url, { commit }] = [await remoteUrlOf(users.git), await branchCommit(context)];
  if (!url || !commit) return [];
  const setup = run.settings().setup ? null : await setupForHosts(context);
  const checks = baseline.map(({ command, hidden, passed, failingTests }) => {
    return { command, hidden, passed, failing: hashOfTests(failingTests) };
  });
  savePool(run, {
    root: users.root,
    url,
    project: {
      loop: run.ref.loop,
      run: run.ref.run,
      firstRunId: readOwner(run.ref)?.firstRunId ?? '',
      folder: basename(users.root),
      remote: withoutLogin(url),
      prefix: relativePath(users.root, users.dir),
      settings: setup ? { setup } : {},
      agents: agentsOf(run, run.settings(promptSourceOf(run).settings)),
      needsBrowser: state.app !== null && findBrowser(run.env) !== null,
      baseline: { commit, checks },
    },
  });
  return setup ? [`Hosts set up their worktrees with \`${setup}\`. Give another command with --setup.`] : [];
}
