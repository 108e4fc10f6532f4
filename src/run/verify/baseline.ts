// The checks' results on the branch before the work. Work is blamed only for what passed there.
import { findChecks } from '../plan/project-files.js';
import type { CandidateRecord } from '../store/candidates.js';
import type { CheckState, PhaseState } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { showFailures, testsIn, type CheckResult } from './check-result.js';

/** The checks that a run starts with. */
export function configuredChecks(run: Run, dir: string): CheckState[] {
  const settings = run.settings();
  const visible = findChecks(dir, settings).commands.map((command) => ({ command, passing: true }));
  return [...visible, ...settings['hidden-check'].map((command) => ({ command, passing: true, hidden: true }))];
}

/** The checks for a candidate: an agent can add one, and can take away only one of its own that never passed. */
export function checksFor({ checks }: PhaseState, { addedChecks, droppedChecks }: CandidateRecord): CheckState[] {
  const kept = checks.filter(({ command, withdrawable }) => !withdrawable || !droppedChecks.includes(command));
  const added = addedChecks.filter((command) => !checks.some((check) => check.command === command));
  return [...kept, ...added.map((command) => ({ command, passing: false, withdrawable: true }))];
}

/** The state once the commit `head`, with these results, is the branch's. */
export function withResults(
  state: PhaseState,
  checks: CheckState[],
  { results, isClean }: { results: CheckResult[]; isClean: boolean },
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
    isCheckedClean: isClean,
    failures: showFailures(project.filter(({ passed }) => !passed)),
  };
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
  // Fixing one failure can bring out others, which a runner that stops early or cannot load a file never reached.
  const nothingMended = failed.size > 0 && [...failed].every((name) => failingTests.includes(name));
  const isInPassingFile = (name: string): boolean => passed.has(name.split(' > ')[0] ?? '');
  return failingTests.filter((name) => {
    return !failed.has(name) && (passed.has(name) || (!mayAddFailing && (nothingMended || isInPassingFile(name))));
  });
}
