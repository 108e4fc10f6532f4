// What shows that a task is done: the old tests on the new code, and the new tests on the old code. Both run beside
// the checks themselves, each in a worktree of its own.
import { join } from 'node:path';
import { commitTree, pathsOf, storeFile, treeWith, type Entry } from '../../host/git/trees.js';
import { clip, listSome, oneLine } from '../../loop/format.js';
import type { PhaseContext } from '../store/phase-state.js';
import { mainOf } from '../workspace/work-dir.js';
import { blame, supplyFor, type Checked, type Subject } from './check-commit.js';
import { runsTests, withBuilds } from './check-kinds.js';
import { allPass, testsIn, type Check, type CheckResult } from './check-result.js';
import { runChecks, wasHalted } from './checks.js';
import { newExits, withFailingExits } from './exits.js';
import { flagExits } from './flags.js';
import { objectionTo, type Objection } from './objection.js';
import { CheckSlots } from './slots.js';
import type { SidedChange } from './test-side.js';

export interface EvidenceRequest extends Subject {
  /** What the work changes, by path, and the same with each move as one change. */
  changes: SidedChange[];
  edits: SidedChange[];
  /** The files of the test side as they were. */
  oldTestSide: [string, Entry][];
  /** The agent's reason for changing what tests expect. */
  expectationChange: string | null;
  wantsProof: boolean;
}

export interface Evidence {
  isProven: boolean;
  flags: string[];
  /** Those among them that quote the agent's reason. */
  declared: string[];
  objection: Objection | null;
  halted: boolean;
}

const OLD_TESTS_FAIL =
  'The work was rejected. It changes existing tests or checks, and with the originals put back they fail. If the task ' +
  'really changes what they expect, say which and why, between <expectation-change> and </expectation-change>. If ' +
  'not, put them back and mend the code.';

interface Variant {
  purpose: 'old-tests' | 'old-code' | 'exits';
  entries: [string, Entry][];
  asked: Check[];
  /** Whether a failure counts against the work. Any other is hoped for. */
  isBlamed: (failure: CheckResult) => Promise<boolean>;
}

/** Runs the checks that are asked on the commit with other versions of some files. */
async function runVariant(
  context: PhaseContext,
  request: EvidenceRequest,
  earlier: Promise<[main: Checked, ...unknown[]]>,
  { purpose, entries, asked, isBlamed }: Variant,
): Promise<CheckResult[]> {
  if (entries.length === 0 || asked.length === 0 || context.state.checksInPlace) return [];
  const { git } = mainOf(context);
  const slots = CheckSlots.of(context.run);
  const isAsked = ({ command }: Check): boolean => asked.some((check) => check.command === command);
  const { results } = await runChecks(context, {
    commit: await commitTree(git, await treeWith(git, request.commit, entries), [request.origin], purpose),
    checks: withBuilds(request.checks, asked),
    logDir: join(request.dir, purpose),
    purpose,
    supply: { ...(await supplyFor(context, request)), mayInstall: false },
    // A failure beside another run may be only a fight for a port. Alone, it then passes or fails in another way.
    async matters(failure, { alongside }) {
      const [{ objection, results: own }] = await earlier;
      if (!isAsked(failure) || objection || wasHalted(own)) return false;
      return (await isBlamed(failure)) || (alongside && !slots.isHarmless(failure.command));
    },
  });
  const [{ results: own }] = await earlier;
  for (const { command, failsAlike } of results) {
    if (failsAlike && own.some((each) => each.command === command && each.passed && !each.flake))
      slots.noteHarmless(command);
  }
  return results.filter(isAsked);
}

/** The checks with the original test side put back, if the work changed any of it. */
function oldTests({ changes, oldTestSide, checks, known, mayAddFailing, expectationChange }: EvidenceRequest): Variant {
  const sided = changes.filter(({ side }) => side);
  // New configuration can switch old tests off, but a project's first tests have none to answer to.
  const isDue = sided.some(({ side, existed }) => existed || side === 'config');
  const isOld = ({ command, own }: Check): boolean =>
    !own && known.checks.some((check) => check.command === command && !check.withdrawable);
  return {
    purpose: 'old-tests',
    entries: isDue ? oldTestSide : [],
    asked: checks.filter((check) => isOld(check) && runsTests(check.command)),
    isBlamed: async (failure) => !expectationChange && (await blame(known.checks, [failure], mayAddFailing)).length > 0,
  };
}

/** The task's tests, and its own check, without its other changes. */
function oldCode({ changes, checks, wantsProof }: EvidenceRequest): Variant {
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
    isBlamed: () => Promise.resolve(false),
  };
}

/** The files whose new exits may hide a failure. The checks run once more to see whether they reach one. */
async function hidingExits(context: PhaseContext, request: EvidenceRequest, main: Checked): Promise<SidedChange[]> {
  const { hiding, doubtful } = newExits(request.edits);
  if (doubtful.length === 0 || main.objection) return hiding;
  const entries: Variant['entries'] = [];
  for (const { path, to, after } of doubtful)
    entries.push([path, await storeFile(mainOf(context).git, to, withFailingExits(after))]);
  const asked = request.checks.filter(({ command }) => runsTests(command) && passes(main.results, command));
  const variant: Variant = { purpose: 'exits', entries, asked, isBlamed: () => Promise.resolve(true) };
  return allPass(await runVariant(context, request, Promise.resolve([main]), variant))
    ? hiding
    : [...hiding, ...doubtful];
}

const passes = (results: CheckResult[], command: string): boolean =>
  results.some((each) => each.command === command && each.passed);

/** A check that fails and names no test may have stopped before them, as at a lint error. */
const ranTests = ({ passed, failingTests }: CheckResult): boolean => passed || failingTests.length > 0;

function rewritesATest({ side, existed, before, after }: SidedChange): boolean {
  const kept = new Set(after.split('\n'));
  return side === 'test' && existed && before.split('\n').some((line) => !kept.has(line));
}

/** Whether a test that failed on the branch passes now, and the work left the tests alone or they were put back. */
async function mendsATest(
  { known, changes }: EvidenceRequest,
  results: CheckResult[],
  originals: CheckResult[],
): Promise<boolean> {
  const judged = changes.some(({ side, existed }) => side && existed) || originals.length > 0 ? originals : results;
  for (const { command, passing, logDir } of known.checks) {
    const isMended = !passing && passes(results, command) && passes(judged, command);
    if (isMended && logDir && (await testsIn(logDir)).failing().length > 0) return true;
  }
  return false;
}

function flagsFrom(
  { changes, edits, oldTestSide, expectationChange: reason }: EvidenceRequest,
  results: CheckResult[],
  originals: CheckResult[],
  isBroken: boolean,
): Pick<Evidence, 'flags' | 'declared'> {
  // A check that failed before, and passes only with its new tests, was mended by changing them.
  const isBent = originals.some(({ passed, command }) => !passed && passes(results, command));
  if (isBroken || (isBent && changes.some(({ side, existed }) => side && existed))) {
    const declared = reason ? [`Changes what tests expect: "${clip(oneLine(reason), 240)}"`] : [];
    return { declared, flags: reason ? declared : ['Failing tests were changed until they passed.'] };
  }
  const isUnjudged =
    oldTestSide.length > 0 &&
    results.some(({ own, command }) => !own && runsTests(command)) &&
    !originals.some(ranTests);
  const unjudged = isUnjudged ? pathsOf(edits.filter(rewritesATest)) : [];
  return {
    declared: [],
    flags: unjudged.length > 0 ? [`Changed tests that no check could run: ${listSome(unjudged)}.`] : [],
  };
}

/** `main` is the run of the checks themselves, which has begun. The evidence counts only if they pass. */
export async function gatherEvidence(
  context: PhaseContext,
  request: EvidenceRequest,
  main: Promise<Checked>,
): Promise<Evidence> {
  const { known, mayAddFailing, expectationChange, wantsProof } = request;
  const withOldTests = runVariant(context, request, Promise.all([main]), oldTests(request));
  // Two runs that pass side by side show that the third did not fail for a port, which saves it a second try.
  const both = allSettled([main, withOldTests]);
  const [[{ results }, originals], without] = await allSettled([
    both,
    runVariant(context, request, both, oldCode(request)),
  ]);
  const none: Evidence = {
    isProven: false,
    flags: [],
    declared: [],
    objection: null,
    halted: wasHalted([...originals, ...without]),
  };
  // What fails with the new tests too was judged with them.
  const isNews = ({ command, failingTests }: CheckResult): boolean =>
    passes(results, command) || failingTests.some((name) => !results.some((each) => each.failingTests.includes(name)));
  const broken = (await blame(known.checks, originals, mayAddFailing)).filter(isNews);
  if (broken.length > 0 && !expectationChange) {
    const objection = objectionTo(broken, OLD_TESTS_FAIL);
    return { ...none, objection: { ...objection, summary: `With the original tests put back, ${objection.summary}` } };
  }
  // A check that never passed fails without the work for any number of reasons, so it must name a test.
  const proves = ({ passed, halted, inSetUp, own, command, failingTests }: CheckResult): boolean =>
    !passed &&
    !halted &&
    !inSetUp &&
    (own === true ||
      failingTests.length > 0 ||
      known.checks.some((check) => check.command === command && check.passing));
  const isMended = wantsProof && !context.state.checksInPlace && (await mendsATest(request, results, originals));
  const { flags, declared } = flagsFrom(request, results, originals, broken.length > 0);
  return {
    ...none,
    isProven: isMended || without.some(proves),
    flags: [...flags, ...flagExits(await hidingExits(context, request, await main))],
    declared,
  };
}

/** As `Promise.all`, but no run is left going in its worktree when another has thrown. */
async function allSettled<T extends unknown[]>(promises: { [K in keyof T]: Promise<T[K]> }): Promise<T> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
