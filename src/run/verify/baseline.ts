// What the checks say of the branch, which decides what can be asked of an iteration.
import { notingOutputs } from '../workspace/recapture.js';
import { freezeLeftover, withFilesOf } from '../workspace/save.js';
import { hasGit, workDirOf } from '../workspace/work-dir.js';
import { findChecks } from '../plan/project-files.js';
import { withWarnings, type CheckState, type PhaseContext, type PhaseState } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { describeFlakes, showFailures, testsIn, type CheckResult } from './check-result.js';
import { runChecks, wasHalted } from './checks.js';

/** The checks that a run starts with. */
export function configuredChecks(run: Run, dir: string): CheckState[] {
  const settings = run.settings();
  const visible = findChecks(dir, settings).commands.map((command) => ({ command, passing: true }));
  return [...visible, ...settings['hidden-check'].map((command) => ({ command, passing: true, hidden: true }))];
}

/** The checks for work in `dir`: an agent can add one, and can take away only one of its own that never passed. */
export function checksFor({ run, state }: PhaseContext, dir: string): CheckState[] {
  const found = findChecks(dir, run.settings()).commands;
  const kept = state.checks.filter(({ command, withdrawable }) => !withdrawable || found.includes(command));
  const added = found.filter((command) => !state.checks.some((check) => check.command === command));
  return [...kept, ...added.map((command) => ({ command, passing: false, withdrawable: true }))];
}

/** The state once the commit `head`, with these results, is the branch's. */
export function withResults(
  state: PhaseState,
  checks: CheckState[],
  results: CheckResult[],
  head: string | null,
): PhaseState {
  const project = results.filter(({ own }) => !own);
  const updated = checks.map((check): CheckState => {
    const result = project.find(({ command }) => command === check.command);
    if (!result) return check;
    const { passed, logDir, durationMs } = result;
    return { ...check, passing: passed, logDir, durationMs, withdrawable: check.withdrawable && !passed };
  });
  return {
    ...state,
    checks: updated,
    checkedHead: head,
    failures: showFailures(project.filter(({ passed }) => !passed)),
  };
}

export interface Baseline {
  state: PhaseState;
  results: CheckResult[];
}

export function withBaseline(state: PhaseState, results: CheckResult[], head: string | null): Baseline {
  if (wasHalted(results)) return { state, results };
  return { state: withWarnings(withResults(state, state.checks, results, head), describeFlakes(results)), results };
}

/** Checks the branch as it stands. Work that waits in the folder is taken out meanwhile. */
export async function checkBranch(context: PhaseContext, logDir: string): Promise<Baseline> {
  const { run, state } = context;
  const workDir = workDirOf(context);
  const head = (await workDir.git?.resolve('HEAD')) ?? null;
  const check = (): Promise<CheckResult[]> =>
    notingOutputs(workDir, () => runChecks(run, workDir, logDir, state.checks));
  const waiting = state.checks.length > 0 ? await freezeLeftover(workDir) : null;
  const results = await (hasGit(workDir) && waiting?.commit
    ? withFilesOf(workDir, waiting.commit, head, check)
    : check());
  return withBaseline(state, results, head);
}

/** The tests that a failing check blames on the work, when `before` is that check without it. */
export async function newlyFailing(
  before: { logDir?: string },
  { failingTests }: CheckResult,
  mayAddFailing: boolean,
): Promise<string[]> {
  if (!before.logDir || failingTests.length === 0) return [];
  const earlier = await testsIn(before.logDir);
  const [failed, passed] = [new Set(earlier.failing()), new Set(earlier.passing())];
  // Mending one failure can bring out others, which a runner that stops early or cannot load a file never reached.
  const nothingMended = failed.size > 0 && [...failed].every((name) => failingTests.includes(name));
  const isInPassingFile = (name: string): boolean => passed.has(name.split(' > ')[0] ?? '');
  return failingTests.filter((name) => {
    return !failed.has(name) && (passed.has(name) || (!mayAddFailing && (nothingMended || isInPassingFile(name))));
  });
}
