// Breaks the new lines, one at a time, and sees whether the new tests notice.
import { join } from 'node:path';
import { storeFile, type Entry } from '../../../host/git/trees.js';
import type { PhaseContext } from '../../store/phase-state.js';
import { mainOf } from '../../workspace/work-dir.js';
import type { Subject } from '../check-commit.js';
import type { CheckResult } from '../check-result.js';
import { chooseBreakages } from './breakages.js';
import { cannotLoad } from './cannot-load.js';
import { narrowedCheck, runInPlaceOf } from './narrow-run.js';
import type { NewLine } from './new-code.js';
import type { NewTests } from './new-tests.js';

export const BREAKAGES_MS = 3 * 60_000;
const MOST_BREAKAGES = 6;
/** Once this many more are noticed than missed, the rest are not tried. */
const CLEAR_LEAD = 3;
/** A run that takes so much longer than the unbroken one hangs. */
const HANG = { factor: 3, leastMs: 10_000 };

export interface Trial {
  noticed: string[];
  survived: string[];
  isOutOfTime: boolean;
  halted: boolean;
}

export interface TrialRequest {
  subject: Subject;
  /** The check that failed without the work, with its result on the work. */
  check: CheckResult;
  lines: NewLine[];
  tests: NewTests;
}

/** Whether most were noticed. One alone is too little, if there were more to try. */
export const confirms = ({ noticed, survived, isOutOfTime }: Trial): boolean =>
  noticed.length > survived.length && !(isOutOfTime && noticed.length < 2);

function isDecided({ noticed, survived }: Trial, left: number): boolean {
  const lead = noticed.length - survived.length;
  return lead >= CLEAR_LEAD || lead > left || lead + left <= 0;
}

export async function tryBreakages(context: PhaseContext, request: TrialRequest): Promise<Trial> {
  const { subject, check, lines, tests } = request;
  const breakages = chooseBreakages(lines, MOST_BREAKAGES);
  const trial: Trial = { noticed: [], survived: [], isOutOfTime: false, halted: false };
  if (breakages.length === 0) return trial;
  // From the results and not the clock, so that a restart decides in the same way.
  let leftMs = BREAKAGES_MS;

  async function run(
    name: string,
    command: string,
    entries: [string, Entry][],
    mostMs: number,
  ): Promise<CheckResult | null> {
    const [logDir, timeoutMs] = [join(subject.dir, 'breakages', name), Math.min(mostMs, leftMs)];
    const { last, durationMs, halted } = await runInPlaceOf(context, subject, {
      check,
      command,
      entries,
      logDir,
      timeoutMs,
    });
    leftMs -= durationMs;
    trial.halted ||= halted;
    return last;
  }

  const narrowed = narrowedCheck(context, check, tests);
  const control = narrowed && (await run('none', narrowed, [], leftMs));
  const unbroken = control && control.passed ? control : check;
  for (const [index, { line, source, label }] of breakages.entries()) {
    if (trial.halted || isDecided(trial, breakages.length - index)) break;
    if (leftMs <= unbroken.durationMs) return { ...trial, isOutOfTime: true };
    const entry = await storeFile(mainOf(context).git, line.entry, source);
    const mostMs = Math.max(HANG.leastMs, HANG.factor * check.durationMs);
    const result = await run(String(index + 1), unbroken.command, [[line.path, entry]], mostMs);
    if (!result || (!result.passed && (await cannotLoad(result, unbroken)))) continue;
    const isByOthers = (name: string): boolean => tests.wasThere(name) || unbroken.failingTests.includes(name);
    const isMissed = result.passed || (result.failingTests.length > 0 && result.failingTests.every(isByOthers));
    (isMissed ? trial.survived : trial.noticed).push(label);
  }
  return trial;
}
