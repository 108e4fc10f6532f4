// Runs a list of checks on one commit, and once more from a clean start before anything is blamed on it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateDir } from '../../host/files.js';
import { once } from '../../host/records.js';
import { projectCommand, runCommand, shellArgv, type CommandResult } from '../exec/command.js';
import type { Place } from '../exec/sandbox.js';
import { removeWhole } from '../git/worktrees.js';
import { hasPool } from '../pool/pool.js';
import { listArtifacts, withinLimit } from '../store/artifacts.js';
import type { PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { notingOutputs } from '../workspace/ownership.js';
import { setUp } from '../workspace/set-up.js';
import { workDirOf } from '../workspace/work-dir.js';
import { withBuilds } from './check-kinds.js';
import { checkRunSchema, testsIn, type Check, type CheckResult, type CheckRun } from './check-result.js';
import { inCheckWorktree, type WorktreeJob } from './check-worktrees.js';
import { checkOnPool } from './checks-on-pool.js';
import { holdsCommit } from './in-place.js';
import { CheckSlots } from './slots.js';

export interface RunnableCheck extends Check {
  /** A program of ours, for which `command` is only a name. */
  argv?: string[];
  /** Where that is less than `--check-timeout`. */
  timeoutMs?: number;
}

export interface CheckRequest extends Omit<WorktreeJob, 'commit'> {
  /** Null without git. */
  commit: string | null;
  checks: RunnableCheck[];
  /** Folders that they may use even in the sandbox. */
  reaches?: string[];
  /** Whether a failure matters, and so gets a second try. By default every one does. */
  matters?: (failure: CheckResult, first: CheckRun) => boolean | Promise<boolean>;
}

const MOST_NAMES = 200;
const NO_RUN: CheckRun = { results: [], written: [], isClean: true, isExact: true, alongside: false };

/** What a changed copy of the work leaves shows nothing of the work itself. */
const KEEPS_ARTIFACTS: WorktreeJob['purpose'][] = ['checks', 'app'];

export const checkDirOf = (logDir: string, index: number): string => join(logDir, `check-${index + 1}`);

async function runOne(
  run: Run,
  place: Place,
  { purpose, reaches = [] }: CheckRequest,
  { command, argv = shellArgv(command), timeoutMs }: RunnableCheck,
  logDir: string,
): Promise<CommandResult & Pick<CheckResult, 'artifacts'>> {
  const folder = makePrivateDir(`${logDir}-artifacts`);
  const variables = { ...place.variables, RALPH_ARTIFACTS: folder };
  const started = projectCommand(run, { ...place, variables }, argv, [folder, ...reaches]);
  const result = await runCommand(run, logDir, started, { timeoutMs });
  const artifacts = KEEPS_ARTIFACTS.includes(purpose) ? withinLimit(listArtifacts(folder, 'check')) : [];
  if (artifacts.length > 0) return { ...result, artifacts };
  await removeWhole(folder);
  return result;
}

/** They run in their order, since one may need what another builds, and all of them, so that one call can fix all. */
async function runAll(
  run: Run,
  place: Place,
  request: CheckRequest,
  failedSetUp: CommandResult | null,
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const [index, check] of request.checks.entries()) {
    const { command, hidden, own } = check;
    const result = failedSetUp ?? (await runOne(run, place, request, check, checkDirOf(request.logDir, index)));
    const failingTests = result.passed ? [] : (await testsIn(result.logDir)).failing().slice(0, MOST_NAMES);
    const excerpt = hidden ? '' : result.excerpt;
    results.push({ ...result, command, hidden, own, failingTests, excerpt, ...(failedSetUp && { inSetUp: true }) });
    if (result.halted) break;
    if (result.passed)
      CheckSlots.of(run).notePass({ command, fromMs: Date.now() - result.durationMs, untilMs: Date.now() });
  }
  return results;
}

type Ran = Omit<CheckRun, 'alongside'>;

async function inWorktree(context: PhaseContext, request: CheckRequest, commit: string): Promise<Ran> {
  const { result, written } = await inCheckWorktree(
    context,
    { ...request, commit },
    async ({ folder, failure, isClean }) => ({
      results: await runAll(context.run, folder, request, failure),
      isClean,
    }),
  );
  return { ...result, written, isExact: true };
}

async function inPlace(context: PhaseContext, request: CheckRequest): Promise<Ran> {
  const workDir = workDirOf(context);
  const wasExact = await holdsCommit(workDir, request.commit);
  const results = await notingOutputs(workDir, async () => {
    const needsSetUp = workDir.kind === 'worktree' && context.run.settings().setup;
    const failure = needsSetUp ? (await setUp(context, workDir, request.supply)).failure : null;
    return runAll(context.run, workDir, request, failure);
  });
  // Nothing here is the runner's to clean, so this is as clean as a run gets.
  return { results, written: [], isClean: true, isExact: wasExact && (await holdsCommit(workDir, request.commit)) };
}

/** One try. A second one starts clean, and runs alone. */
export function runChecksOnce(context: PhaseContext, given: CheckRequest & { isSecond?: boolean }): Promise<CheckRun> {
  const { commit, checks, logDir, isSecond = false } = given;
  const request = { ...given, startsClean: isSecond || given.startsClean };
  const commands = checks.map(({ command }) => command);
  const work = (): Promise<Ran> =>
    commit && !context.state.checksInPlace ? inWorktree(context, request, commit) : inPlace(context, request);
  return once(`${logDir}.json`, checkRunSchema, async () => {
    // Files that are in no commit stay on this machine, and so does a run that has begun here.
    const goesToPool = commit && !given.extra && hasPool(context.run) && !existsSync(logDir);
    const ran = goesToPool ? await checkOnPool(context, request, commit) : null;
    return ran ?? CheckSlots.of(context.run).run(commands, isSecond, work);
  });
}

/** The same for two failures that are alike. */
export const causeOf = ({ command, failingTests, excerpt }: CheckResult): string =>
  `${command} ${failingTests.join() || excerpt.replace(/\d+/g, '')}`;

/** The results are on record under `logDir`, so asking again runs nothing. */
export async function runChecks(context: PhaseContext, request: CheckRequest): Promise<CheckRun> {
  const { checks, logDir, matters = () => true } = request;
  if (checks.length === 0) return NO_RUN;
  const first = await runChecksOnce(context, request);
  if (wasHalted(first.results)) return first;
  const doubted: CheckResult[] = [];
  for (const result of first.results) if (!result.passed && (await matters(result, first))) doubted.push(result);
  if (doubted.length === 0) return first;

  // A clean start has lost what the earlier checks built.
  const again = context.state.checksInPlace ? doubted : withBuilds(first.results, doubted, () => true);
  const second = await runChecksOnce(context, { ...request, checks: again, logDir: `${logDir}-again`, isSecond: true });
  const slots = CheckSlots.of(context.run);
  const results = first.results.map((before) => {
    const now = second.results[again.indexOf(before)];
    if (!now || (!doubted.includes(before) && !now.halted)) return before;
    if (now.passed && first.alongside && !second.alongside) slots.noteCollision();
    if (!now.passed) return { ...now, failsAlike: causeOf(now) === causeOf(before) };
    return { ...now, flake: { failingTests: before.failingTests, alongside: first.alongside } };
  });
  return { ...first, results, written: [], isExact: first.isExact && second.isExact };
}

export const wasHalted = (results: CheckResult[]): boolean => results.some(({ halted }) => halted);
