// What shows that a task is done: the old tests on the new code, and the new tests on the old code. Both run beside
// the checks themselves, each in a worktree of its own.
import { pathsOf, storeFile, type Entry } from '../../host/git/trees.js';
import { allSettled } from '../../loop/all-settled.js';
import { clip, listSome, oneLine } from '../../loop/format.js';
import type { PhaseContext } from '../store/phase-state.js';
import { mainOf } from '../workspace/work-dir.js';
import { blame, type Checked } from './check-commit.js';
import { runsTests } from './check-kinds.js';
import { allPass, type Check, type CheckResult } from './check-result.js';
import { wasHalted } from './checks.js';
import { newExits, withFailingExits } from './exits.js';
import { flagExits } from './flags.js';
import { objectionTo, type Objection } from './objection.js';
import { judgeProof, NO_PROOF, oldCode, type Proof, type ProofRequest } from './proof/index.js';
import { rewritesATest, type SidedChange } from './test-side.js';
import { runVariant, type Variant } from './variant.js';

export interface EvidenceRequest extends ProofRequest {
  /** The files of the test side as they were. */
  oldTestSide: [string, Entry][];
  /** The agent's reason for changing what tests expect. */
  expectationChange: string | null;
}

export interface Evidence extends Proof {
  flags: string[];
  /** Those among them that quote the agent's reason. */
  declared: string[];
  objection: Objection | null;
}

const OLD_TESTS_FAIL =
  'The work was rejected. It changes existing tests or checks, and with the originals put back they fail. If the task ' +
  'really changes what they expect, say which and why, between <expectation-change> and </expectation-change>. If ' +
  'not, put them back and fix the code.';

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
    counts: async (failure) => !expectationChange && (await blame(known.checks, [failure], mayAddFailing)).length > 0,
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
  const variant: Variant = { purpose: 'exits', entries, asked, counts: () => Promise.resolve(true) };
  return allPass(await runVariant(context, request, Promise.resolve([main]), variant))
    ? hiding
    : [...hiding, ...doubtful];
}

const passes = (results: CheckResult[], command: string): boolean =>
  results.some((each) => each.command === command && each.passed);

/** A check that fails and names no test may have stopped before them, as at a lint error. */
const ranTests = ({ passed, failingTests }: CheckResult): boolean => passed || failingTests.length > 0;

function flagsFrom(
  { changes, edits, oldTestSide, expectationChange: reason }: EvidenceRequest,
  results: CheckResult[],
  originals: CheckResult[],
  isBroken: boolean,
): Pick<Evidence, 'flags' | 'declared'> {
  // A check that failed before, and passes only with its new tests, was fixed by changing them.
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
  const { known, mayAddFailing, expectationChange } = request;
  const withOldTests = runVariant(context, request, Promise.all([main]), oldTests(request));
  // Two runs that pass side by side show that the third did not fail for a port, which saves it a second try.
  const both = allSettled([main, withOldTests]);
  const [[{ results, objection: failed }, originals], without] = await allSettled([
    both,
    runVariant(context, request, both, oldCode(request)),
  ]);
  const none: Evidence = {
    ...NO_PROOF,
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
  if (failed || none.halted || wasHalted(results)) return none;
  const { flags, declared } = flagsFrom(request, results, originals, broken.length > 0);
  return {
    ...none,
    ...(await judgeProof(context, request, { results, originals, without })),
    flags: [...flags, ...flagExits(await hidingExits(context, request, await main))],
    declared,
  };
}
