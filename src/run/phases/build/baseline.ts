// Checks the branch as it stands: for a baseline, which also decides where checks run, and before a run ends `complete`.
import { pathsOf } from '../../../host/git/trees.js';
import { RalphError } from '../../../loop/errors.js';
import { clip, escapeRegExp, listSome } from '../../../loop/format.js';
import { tipOf } from '../../git/branch-and-index.js';
import { tipWithInputs } from '../../landing/plan-change.js';
import { usesLanes } from '../../store/budget.js';
import { withWarnings, type PhaseContext, type PhaseState } from '../../store/phase-state.js';
import { withResults } from '../../verify/baseline.js';
import { supplyFor } from '../../verify/check-commit.js';
import { describeFlakes, labelOf, nameFailures, type CheckResult, type CheckRun } from '../../verify/check-result.js';
import { runChecks, wasHalted, type CheckRequest } from '../../verify/checks.js';
import { IN_PLACE_COSTS } from '../../verify/in-place.js';
import { findMissingFiles, remedyFor } from '../../verify/missing-files.js';
import { proposeSetup } from '../../workspace/lock-files.js';
import { readOwnership } from '../../workspace/ownership.js';
import { requireSetUp } from '../../workspace/set-up.js';
import { currentSurprise } from '../../workspace/surprise.js';
import { codeChanges, takeOutWaitingWork } from '../../workspace/take-out.js';
import { hasGit, usersFolderOf, workDirOf, type GitWorkDir } from '../../workspace/work-dir.js';

export interface Baseline {
  state: PhaseState;
  results: CheckResult[];
}

/** The branch's tip, and the commit that the first task starts from. Both are null without git. */
export async function branchCommit(context: PhaseContext): Promise<Record<'tip' | 'commit', string | null>> {
  const workDir = workDirOf(context);
  const tip = hasGit(workDir) ? await tipOf(workDir) : null;
  const commit = hasGit(workDir) && !(await currentSurprise(workDir)) ? await tipWithInputs(context, tip) : tip;
  return { tip, commit };
}

async function requestFor(
  context: PhaseContext,
  logDir: string,
): Promise<{ request: CheckRequest; tip: string | null }> {
  const { tip, commit } = await branchCommit(context);
  const supply = await supplyFor(context, { dependencies: null });
  return {
    tip,
    request: { commit, checks: context.state.checks, logDir, purpose: 'checks', supply, startsClean: true },
  };
}

/** Checks in place would see it. Its task puts it back when its turn comes. */
async function takeOutEarlierWork(context: PhaseContext): Promise<void> {
  const workDir = workDirOf(context);
  await takeOutWaitingWork(workDir, { name: `unfinished-${readOwnership(workDir).owner}`, subject: 'Unfinished work' });
}

function withBaseline(state: PhaseState, ran: CheckRun, tip: string | null): Baseline {
  const { results } = ran;
  if (wasHalted(results)) return { state, results };
  return { state: withWarnings(withResults(state, state.checks, ran, tip), describeFlakes(results)), results };
}

/** From clean build output and a fresh set-up. */
export async function checkBranch(context: PhaseContext, logDir: string): Promise<Baseline> {
  const { state } = context;
  if (state.checksInPlace && state.checks.length > 0) await takeOutEarlierWork(context);
  const { request, tip } = await requestFor(context, logDir);
  return withBaseline(state, await runChecks(context, request), tip);
}

/** Whether a check gets further in the checkout than in a worktree. */
const isBetter = (there: CheckResult, here: CheckResult): boolean =>
  !here.passed &&
  (there.passed ||
    (there.failingTests.length > 0 &&
      (here.failingTests.length === 0 || there.failingTests.length < here.failingTests.length)));

/** A branch with earlier work of its own may fail for reasons of its own. */
async function hasSameCode(users: GitWorkDir, tip: string | null): Promise<boolean> {
  const differences = await codeChanges(users, await users.git.resolve('HEAD'), tip);
  return differences.every((change) => users.roles.isInput({ ...change, head: change.from }));
}

/** The checks that do better in the user's checkout, with their results there. */
async function betterInCheckout(
  context: PhaseContext,
  { results, state }: Baseline,
): Promise<{ failures: CheckResult[]; there: CheckRun } | null> {
  const { run, location } = context;
  const users = usersFolderOf(context);
  const mayDiffer =
    results.some(({ passed }) => !passed) &&
    !results.some(({ halted, timedOut, inSetUp }) => halted || timedOut || inSetUp);
  if (!mayDiffer || !hasGit(users) || !(await hasSameCode(users, state.checkedHead))) return null;
  const inCheckout = {
    run,
    location: { ...location, ...users, userRoot: null },
    state: { ...state, checksInPlace: true },
  };
  if (!location.userRoot) await takeOutEarlierWork(context);
  const { request } = await requestFor(context, run.path('baseline-checkout'));
  const there = await runChecks(inCheckout, { ...request, matters: () => false });
  const failures = results.filter((here, index) => there.results[index] && isBetter(there.results[index], here));
  return failures.length > 0 ? { failures, there } : null;
}

/** Why those checks need the checkout, and how to let them do without it. */
async function explain(context: PhaseContext, failures: CheckResult[]): Promise<{ cause: string; remedy: string }> {
  const { run } = context;
  const { request } = await requestFor(context, run.path('baseline-missing'));
  const missing = await findMissingFiles(context, {
    ...request,
    failures,
    folder: usersFolderOf(context),
    work: { paths: [], shared: [] },
  });
  const proposal = run.settings().setup ? null : proposeSetup(run.record.dir);
  const setup = proposal ? `--setup '${proposal}'` : '--setup COMMAND';
  const lastLine = failures[0]?.excerpt.trim().split('\n').at(-1);
  return missing.length > 0
    ? {
        cause: `It needs ${listSome(pathsOf(missing))}.`,
        remedy: `${remedyFor(missing)}, or make what it needs with ${setup}`,
      }
    : {
        cause: lastLine ? `It ended: ${clip(lastLine, 120)}` : '',
        remedy: `give each worktree what it needs with ${setup} or --copy PATH`,
      };
}

const namesFolder = (command: string, dir: string): boolean =>
  new RegExp(`${escapeRegExp(dir)}(?![\\w.-])`).test(command);

/** Runs the baseline, and with it decides where this run's checks go. `notice` says what is given up, if anything is. */
export async function takeBaseline(context: PhaseContext): Promise<Baseline & { notice: string | null }> {
  const { run, state, location } = context;
  const isElsewhere = location.userRoot !== null || usesLanes(run);
  const inPlace = (notice: string): Promise<Baseline & { notice: string }> =>
    checkBranch({ ...context, state: { ...state, checksInPlace: true } }, run.path('baseline-checkout')).then(
      (baseline) => ({ ...baseline, notice }),
    );
  if (state.checks.length === 0 || !location.repo)
    return { ...(await checkBranch(context, run.path('baseline'))), notice: null };
  if (run.settings()['check-in-place'])
    return inPlace(`The checks run in place. ${IN_PLACE_COSTS} Leave out --check-in-place to change that.`);

  const pointing = state.checks.find(({ command }) => namesFolder(command, run.record.dir));
  const pointed =
    pointing && `The check ${labelOf(pointing)} names ${run.record.dir}, so in a worktree it would test the checkout.`;
  if (pointed && isElsewhere) throw new RalphError(`${pointed} Use a relative path.`);
  if (pointed)
    return inPlace(`${pointed} The checks run in place. ${IN_PLACE_COSTS} Use a relative path to change that.`);

  const baseline = await checkBranch(context, run.path('baseline'));
  const failedSetUp = baseline.results.find(({ inSetUp }) => inSetUp);
  if (!run.record.mayBeginBroken) requireSetUp(failedSetUp ?? null);
  const better = await betterInCheckout(context, baseline);
  if (!better) return { ...baseline, notice: null };
  const { cause, remedy } = await explain(context, better.failures);
  const found = `${nameFailures(better.failures)} in a fresh worktree but not in the checkout. ${cause}`.trim();
  if (isElsewhere) throw new RalphError(`${found} To go on, ${remedy}.`);
  const notice = `${found} So the checks run in place. ${IN_PLACE_COSTS} To change that, ${remedy}.`;
  return { ...withBaseline({ ...state, checksInPlace: true }, better.there, baseline.state.checkedHead), notice };
}
