// Checks a candidate, and says whether what fails is its fault.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { shortHash } from '../../host/home.js';
import { once } from '../../host/records.js';
import { assignedTask, type FinishedCall } from '../agent/finished-call.js';
import { notingOutputs, recapture, recaptureSchema } from '../workspace/recapture.js';
import { codeOf } from '../workspace/restack.js';
import { withFilesOf } from '../workspace/save.js';
import { hasGit, type WorkDir } from '../workspace/work-dir.js';
import { boolean, text } from '../store/fact-schemas.js';
import { candidateSchema, type Candidate } from '../store/work.js';
import { newlyFailing } from './baseline.js';
import { checkResultSchema, nameFailures, showFailures, type Check, type CheckResult } from './check-result.js';
import { forgetResults, runChecks, wasHalted, type CheckOptions } from './checks.js';

export const objectionSchema = z.object({
  /** A line for people, and the details for the next prompt. */
  summary: text,
  feedback: text,
  /** The same for two rejections that are alike. */
  cause: text,
});
/** Why work is not accepted. */
export type Objection = z.infer<typeof objectionSchema>;

export const checkedSchema = z.object({
  candidate: candidateSchema,
  results: z.array(checkResultSchema),
  objection: z.nullable(objectionSchema),
  /** The work kept changing under the checks, so they may have read something else. */
  unsettled: boolean,
});
export type Checked = z.infer<typeof checkedSchema>;

type Known = { command: string; passing: boolean; logDir?: string }[];

const MOST_ROUNDS = 3;

/** The failure as far as it is the work's fault; null if it is not. */
export async function blame(finished: FinishedCall, known: Known, result: CheckResult): Promise<CheckResult | null> {
  if (result.passed || result.halted) return null;
  const before = known.find(({ command }) => command === result.command);
  const testsFirst = assignedTask(finished)?.testsFirst ?? false;
  if (result.own || (before?.passing && !testsFirst)) return result;
  const failingTests = before ? await newlyFailing(before, result, testsFirst) : [];
  return failingTests.length > 0 ? { ...result, failingTests } : null;
}

export async function blameAll(finished: FinishedCall, known: Known, results: CheckResult[]): Promise<CheckResult[]> {
  return (await Promise.all(results.map((result) => blame(finished, known, result)))).filter((each) => each !== null);
}

export function objectionTo(failures: CheckResult[], why: string): Objection {
  const causes = failures.map(({ command, failingTests, excerpt }) => [
    command,
    failingTests.join() || excerpt.replace(/\d+/g, ''),
  ]);
  return {
    summary: `${nameFailures(failures)}.`,
    feedback: `${why}\n\n${showFailures(failures)}`,
    cause: shortHash(causes.join(), 12),
  };
}

/** In a lane the same code recurs under other commits. In the checkout the user's files are part of what is checked. */
async function idOf(workDir: WorkDir, { tree, files, work, withheld }: Candidate): Promise<string | null> {
  if (!hasGit(workDir) || !tree) return null;
  if (workDir.kind === 'lane') return codeOf(workDir, tree);
  const committed = new Set(
    work.paths.filter((path) => !withheld.includes(path) && !work.shared.some((file) => file.path === path)),
  );
  return JSON.stringify([tree, files.flatMap(({ path, stamp }) => (committed.has(path) ? [] : [path, stamp]))]);
}

export async function optionsFor(
  finished: FinishedCall,
  workDir: WorkDir,
  candidate: Candidate,
): Promise<CheckOptions> {
  const { state, iteration } = finished;
  const id = await idOf(workDir, candidate);
  const lastMs = (check: Check): number =>
    state.checks.find(({ command }) => command === check.command)?.durationMs ?? 0;
  return {
    tree: id === null ? undefined : { id, asker: iteration.name },
    isBlamed: async (result) => (await blame(finished, state.checks, result)) !== null,
    stopEarly: workDir.kind === 'lane' ? lastMs : undefined,
  };
}

/** Runs checks with other files in place of the candidate's. */
export function checkVariant(
  { run }: FinishedCall,
  workDir: WorkDir,
  trees: { own: string | null; variant: string | null },
  logDir: string,
  checks: Check[],
  options: CheckOptions = {},
): Promise<CheckResult[]> {
  if (!hasGit(workDir) || !trees.own) return Promise.resolve([]);
  const { own, variant } = trees;
  // On record, so that a retry does not swap the files again under a later step.
  return once(join(logDir, 'results.json'), z.array(checkResultSchema), () =>
    withFilesOf(workDir, own, variant, () =>
      notingOutputs(workDir, () => runChecks(run, workDir, logDir, checks, options)),
    ),
  );
}

/** What the state knows is of one commit. On any other, the checks that fail are asked what they say without the work. */
async function failuresOf(
  finished: FinishedCall,
  workDir: WorkDir,
  { candidate, results }: Pick<Checked, 'candidate' | 'results'>,
  dir: string,
): Promise<CheckResult[]> {
  const { state, iteration } = finished;
  const failures = await blameAll(finished, state.checks, results);
  const asked = failures.filter(({ own }) => !own);
  if (asked.length === 0 || !hasGit(workDir) || !state.checkedHead || candidate.origin === state.checkedHead)
    return failures;
  const tree =
    workDir.kind === 'lane' ? { id: await codeOf(workDir, candidate.origin), asker: iteration.name } : undefined;
  const trees = { own: candidate.commit, variant: candidate.origin };
  const without = await checkVariant(finished, workDir, trees, join(dir, 'without'), asked, { tree });
  const known = without.map(({ command, passed, halted, logDir }) => ({ command, passing: passed || halted, logDir }));
  return blameAll(finished, known, results);
}

/** If the folder differs after the checks, that is a new candidate, and it is checked in turn. */
export async function checkCandidate(
  finished: FinishedCall,
  workDir: WorkDir,
  first: Candidate,
  checks: Check[],
  dir: string,
): Promise<Checked> {
  const { run } = finished;
  const folderOf = (round: number): string => (round === 1 ? dir : join(dir, `round-${round}`));
  const look = (candidate: Candidate, name: string, restores: boolean): ReturnType<typeof recapture> =>
    once(`${name}.json`, recaptureSchema, () => recapture(workDir, candidate, restores));

  for (let [candidate, round] = [first, 1]; ; round++) {
    const logDir = folderOf(round);
    const options = await optionsFor(finished, workDir, candidate);
    let results = await runChecks(run, workDir, logDir, checks, options);
    if (wasHalted(results) || checks.length === 0) return { candidate, results, objection: null, unsettled: false };
    let after = await look(candidate, join(logDir, 'after'), round === 1);
    if (!after.candidate && after.suspects.length > 0 && results.every(({ passed }) => passed)) {
      // Only another run can tell a file that the checks write from one that a person saved.
      await runChecks(run, workDir, join(logDir, 'probe'), checks, { oneTry: true });
      after = await look({ ...candidate, files: after.files }, join(logDir, 'after-probe'), round === 1);
    }
    // A file that the checks write anew each time, with a date in it, never settles and does no harm.
    const settled = !after.candidate || (after.onlyOutputs && round > 1);
    if (after.candidate && !settled && round < MOST_ROUNDS) {
      forgetResults(run, checks, options);
      candidate = after.candidate;
      continue;
    }
    let blamed = await failuresOf(finished, workDir, { candidate, results }, logDir);
    if (blamed.length === 0 && results.length < checks.length) {
      // The checks stopped at a failure that has turned out not to be this work's.
      results = await runChecks(run, workDir, logDir, checks, { ...options, stopEarly: undefined });
      blamed = await failuresOf(finished, workDir, { candidate, results }, join(logDir, 'rest'));
    }
    const why = blamed.every(({ own }) => own)
      ? "The work was rejected, because the task's own check fails."
      : 'The work was rejected, because what passed before it now fails.';
    return { candidate, results, objection: blamed.length > 0 ? objectionTo(blamed, why) : null, unsettled: !settled };
  }
}
