// One more run of a single check on a changed copy of the work, cut down to the new tests where that can be done.
import type { Entry } from '../../../host/git/trees.js';
import { IS_WINDOWS } from '../../../host/system.js';
import { onlyTests, type ChosenTests } from '../../../tasks/checks/only-tests.js';
import { filesIn } from '../../plan/project-files.js';
import type { PhaseContext } from '../../store/phase-state.js';
import type { Subject } from '../check-commit.js';
import type { Check, CheckResult } from '../check-result.js';
import { runChecksOnce, wasHalted } from '../checks.js';
import { variantRequest } from '../variant.js';

export interface NarrowRun {
  check: Check;
  /** Runs in its place, after the builds that it needs. */
  command: string;
  entries: [string, Entry][];
  logDir: string;
  timeoutMs?: number;
}

export interface NarrowResult {
  /** Null where the run says nothing: it was cut short, or a build before the tests failed. */
  last: CheckResult | null;
  durationMs: number;
  halted: boolean;
}

/** A task's own check is narrow already, and the line that `onlyTests` writes needs a POSIX shell. */
export const narrowedCheck = (
  { location }: PhaseContext,
  { command, own }: Check,
  tests: ChosenTests,
): string | null => (IS_WINDOWS || own ? null : onlyTests(command, tests, filesIn(location.dir)));

export async function runInPlaceOf(context: PhaseContext, subject: Subject, run: NarrowRun): Promise<NarrowResult> {
  const { check, command, entries, logDir, timeoutMs } = run;
  const asked = subject.checks.filter((each) => each.command === check.command).slice(-1);
  const request = await variantRequest(context, subject, { purpose: 'old-code', entries, asked });
  const checks = [...request.checks.slice(0, -1), { command, timeoutMs }];
  const { results } = await runChecksOnce(context, { ...request, checks, logDir });
  const [last, ...builds] = results.toReversed();
  const saysSomething = last && !last.timedOut && !last.halted && !last.inSetUp && builds.every(({ passed }) => passed);
  return {
    last: saysSomething ? last : null,
    durationMs: results.reduce((ms, { durationMs }) => ms + durationMs, 0),
    halted: wasHalted(results),
  };
}
