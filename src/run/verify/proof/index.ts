// Whether the checks show that a task is done, and what they show, in words.
import { join } from 'node:path';
import { shortHash } from '../../../host/home.js';
import { formatDuration, listSome, plural } from '../../../loop/format.js';
import { mustEnd } from '../../store/halt.js';
import type { PhaseContext } from '../../store/phase-state.js';
import { mainOf } from '../../workspace/work-dir.js';
import type { Subject } from '../check-commit.js';
import { runsTests } from '../check-kinds.js';
import { labelOf, testsIn, type CheckResult } from '../check-result.js';
import type { SidedChange } from '../test-side.js';
import type { Variant } from '../variant.js';
import { cannotLoad } from './cannot-load.js';
import { narrowedCheck, runInPlaceOf } from './narrow-run.js';
import { findNewCode, type NewCode } from './new-code.js';
import { newTestsIn, type NewTests } from './new-tests.js';
import { BREAKAGES_MS, confirms, tryBreakages, type Trial } from './try-breakages.js';

export interface ProofRequest extends Subject {
  /** What the work changes, by path, and the same with each move as one change. */
  changes: SidedChange[];
  edits: SidedChange[];
  wantsProof: boolean;
}

export interface Proof {
  isProven: boolean;
  /** A sentence for people. */
  shown: string;
  /** The breakages that the tests did not notice. */
  survivors: string[];
  halted: boolean;
}

export const NO_PROOF: Proof = { isProven: false, shown: '', survivors: [], halted: false };

const FLAKY = 'A check failed without the change, but not every time.';

const unproven = (shown: string): Proof => ({ ...NO_PROOF, shown });

/** The task's tests, and its own check, without its other changes. */
export function oldCode({ changes, checks, wantsProof }: ProofRequest): Variant {
  const hasTests = changes.some(({ side, to }) => side === 'test' && to);
  const asked = checks.filter(
    ({ own, hidden, command }) => wantsProof && (own ?? (hasTests && !hidden && runsTests(command))),
  );
  const code = changes.filter(({ hasCode, side }) => hasCode && side !== 'config');
  const isOwnAlone = code.length === 0 && asked.some(({ own }) => own);
  return {
    purpose: 'old-code',
    entries: isOwnAlone
      ? changes.map(({ path, from }) => [path, from])
      : code.map(({ path, withOldCode }) => [path, withOldCode]),
    asked,
    counts: () => Promise.resolve(false),
  };
}

/** A check that fails without the work, and passes with it. */
interface Witness {
  now: CheckResult;
  /** Holds its output without the work. */
  logDir: string;
  failingTests: string[];
  /** It failed on the branch already. */
  isMended: boolean;
  isSeenTwice: boolean;
  hangs: boolean;
}

/** A check that never passed fails without the work for any number of reasons, so it must name a test. */
function witnessesIn({ known }: ProofRequest, results: CheckResult[], without: CheckResult[]): Witness[] {
  return without.flatMap(({ passed, halted, timedOut, failsAlike, inSetUp, own, command, failingTests, logDir }) => {
    const now = results.find((each) => each.command === command && each.own === own);
    if (passed || halted || inSetUp || !now?.passed) return [];
    const hasPassed = known.checks.some((check) => check.command === command && check.passing);
    const witness = { now, logDir, failingTests, isMended: false, isSeenTwice: failsAlike === true, hangs: timedOut };
    return own || hasPassed || failingTests.length > 0 ? witness : [];
  });
}

/** Tests that failed on the branch and pass now, where the work left the tests alone or they were put back. */
async function fixedIn(
  { known, changes }: ProofRequest,
  results: CheckResult[],
  originals: CheckResult[],
): Promise<Witness[]> {
  const judged = changes.some(({ side, existed }) => side && existed) || originals.length > 0 ? originals : results;
  const witnesses: Witness[] = [];
  for (const { command, passing, logDir } of known.checks) {
    const [now, original] = [results, judged].map((all) => all.find((each) => each.command === command && each.passed));
    const failingTests = !passing && now && original && logDir ? (await testsIn(logDir)).failing() : [];
    if (now && logDir && failingTests.length > 0)
      witnesses.push({ now, logDir, failingTests, isMended: true, isSeenTwice: true, hangs: false });
  }
  return witnesses;
}

/** It has failed with the work too. */
const isFlaky = ({ now: { flake }, failingTests }: Witness): boolean =>
  flake !== undefined && !flake.alongside && failingTests.every((name) => flake.failingTests.includes(name));

/** Runs it on the old code once more. Where the same test can be looked for, the new tests are enough. */
async function failsAgain(
  context: PhaseContext,
  request: ProofRequest,
  witness: Witness,
  tests: NewTests,
): Promise<boolean> {
  const { now, failingTests } = witness;
  const narrowed = failingTests.length > 0 && narrowedCheck(context, now, tests);
  for (const command of narrowed ? [narrowed, now.command] : [now.command]) {
    const run = {
      check: now,
      command,
      entries: oldCode(request).entries,
      logDir: join(request.dir, `old-code-${shortHash(command)}`),
    };
    const result = await runInPlaceOf(context, request, run);
    const isSame = failingTests.length === 0 || failingTests.some((name) => result.last?.failingTests.includes(name));
    if (result.last && !result.last.passed && isSame) return true;
  }
  return false;
}

/** Whether its failure may say no more than that a new name or file is not there. */
async function onlyFailsToLoad(witness: Witness, code: NewCode, tests: NewTests): Promise<boolean> {
  const { now, failingTests, isMended } = witness;
  const runsNewTests = failingTests.length > 0 || /test|spec/.test(now.command);
  // A task's own check is not the builder's work, unless it runs the builder's tests.
  if (now.own && !(runsNewTests && tests.files.length > 0)) return false;
  return (!isMended && tests.mention(code.names)) || cannotLoad(witness, now);
}

function describeFailure({ now, failingTests, isMended }: Witness): string {
  const names = failingTests.length > 0 ? ` (${listSome(failingTests, 3)})` : '';
  if (isMended) return `Tests that failed before now pass${names}.`;
  return `${now.own ? "The task's own check" : labelOf(now)} fails without the change${names}, and passes with it.`;
}

function describeTrial(trial: Trial): string {
  const { noticed, survived, isOutOfTime } = trial;
  const tried = noticed.length + survived.length;
  const start = 'The tests cannot run without the new code';
  const limit = isOutOfTime ? ` in the ${formatDuration(BREAKAGES_MS)} allowed` : '';
  if (tried === 0) return `${start}, and no small breakage of it could be tried${limit}, so they may check nothing.`;
  const count = `${noticed.length} of ${plural(tried, 'small breakage')} of it${limit}`;
  return confirms(trial)
    ? `${start}, and noticed ${count}.`
    : `${start}, but noticed ${noticed.length > 0 ? 'only ' : ''}${count}.`;
}

/** The three are the runs of the commit, of its code with the original tests, and of its tests with the old code. */
export async function judgeProof(
  context: PhaseContext,
  request: ProofRequest,
  { results, originals, without }: Record<'results' | 'originals' | 'without', CheckResult[]>,
): Promise<Proof> {
  if (!request.wantsProof || !request.commit || context.state.checksInPlace) return NO_PROOF;
  const all = [...witnessesIn(request, results, without), ...(await fixedIn(request, results, originals))];
  const witnesses = all.filter((witness) => !isFlaky(witness));
  if (witnesses.length === 0) {
    if (all.length > 0 || without.some(({ flake }) => flake)) return unproven(FLAKY);
    return unproven(without.length > 0 ? 'They also pass without the change.' : 'No new test shows the change.');
  }
  const main = mainOf(context);
  const [code, tests] = [
    await findNewCode(main.git, request.changes, request.edits),
    newTestsIn(main, request.changes),
  ];
  if (code.isOnlyRename) return unproven('The change only renames or moves code.');
  const doubtful: Witness[] = [];
  for (const witness of witnesses) {
    if (witness.hangs || (await onlyFailsToLoad(witness, code, tests))) doubtful.push(witness);
    else if (witness.isSeenTwice || (await failsAgain(context, request, witness, tests)))
      return { ...NO_PROOF, isProven: true, shown: describeFailure(witness) };
  }
  const [first] = doubtful;
  if (!first) return { ...unproven(FLAKY), halted: mustEnd(context.run) };
  const trial = await tryBreakages(context, { subject: request, check: first.now, lines: code.lines, tests });
  return { isProven: confirms(trial), shown: describeTrial(trial), survivors: trial.survived, halted: trial.halted };
}
