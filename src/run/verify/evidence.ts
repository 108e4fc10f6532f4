// What shows that a task is done: the old tests on the new code, and the new tests on the old code.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { readText } from '../../host/files.js';
import { changesBetween, pathsOf, treeWith, type Entry } from '../../host/git/trees.js';
import { relativePath } from '../../host/paths.js';
import { clip, listSome, oneLine } from '../../loop/format.js';
import { assignedTask, type FinishedCall } from '../agent/finished-call.js';
import { isSpec } from '../workspace/roles.js';
import { hasGit, type GitWorkDir } from '../workspace/work-dir.js';
import { boolean, evidenceLevel, texts } from '../store/fact-schemas.js';
import type { Candidate } from '../store/work.js';
import { allPass, testsIn, type CheckResult } from './check-result.js';
import { wasHalted } from './checks.js';
import { findFlags } from './flags.js';
import { blame, blameAll, checkVariant, objectionSchema, objectionTo, type Checked } from './judge.js';
import { sortBySide, type SidedChange } from './test-side.js';

export const evidenceSchema = z.object({
  level: evidenceLevel,
  flags: texts,
  objection: z.nullable(objectionSchema),
  halted: boolean,
});
export type Evidence = z.infer<typeof evidenceSchema>;

/** These fail for a test file's style or imports, which proves nothing. */
const NOT_A_TEST = /^(?!.*test).*(lint|fmt|format|prettier|ruff|clippy|flake8|\bvet\b|\btsc\b|mypy|typecheck)/;

const OLD_TESTS_FAIL =
  'The work was rejected. It changes existing tests or checks, and with the originals put back they fail. If the task ' +
  'really changes what they expect, say which and why, between <expectation-change> and </expectation-change>. If ' +
  'not, put them back and mend the code.';

interface Subject {
  finished: FinishedCall;
  workDir: GitWorkDir;
  candidate: Candidate;
  results: CheckResult[];
  changes: SidedChange[];
}

/** The candidate's changes. The files that it could not commit, such as uncommitted specs, are not among them. */
async function changesOf(
  workDir: GitWorkDir,
  { origin, commit }: Candidate,
  results: CheckResult[],
): Promise<SidedChange[]> {
  const scripts = /"scripts"\s*:\s*\{[^}]*/.exec(readText(join(workDir.dir, 'package.json')) ?? '')?.[0] ?? '';
  const checking = scripts.split('\n').filter((line) => /"(pre|post)?(test|lint|check)/.test(line));
  const commands = [...results.flatMap(({ command, own }) => (own ? [] : command)), ...checking];
  return sortBySide(workDir.git, await changesBetween(workDir.git, origin, commit), commands);
}

async function runWith(
  subject: Subject,
  name: string,
  entries: [string, Entry][],
  checks: CheckResult[],
  options: Parameters<typeof checkVariant>[5],
): Promise<CheckResult[]> {
  const { finished, workDir, candidate } = subject;
  const variant = await treeWith(workDir.git, candidate.commit, entries);
  return checkVariant(
    finished,
    workDir,
    { own: candidate.commit, variant },
    finished.iteration.path(name),
    checks,
    options,
  );
}

/** Runs the checks with the original test side put back, if the work changed any of it. */
async function runOriginals(subject: Subject): Promise<CheckResult[]> {
  const { finished, changes, results } = subject;
  const sided = changes.filter(({ side }) => side);
  // New configuration can switch old tests off, but a project's first tests have none to answer to.
  if (!sided.some(({ side, existed }) => existed || side === 'config')) return [];
  const { checks } = finished.state;
  const old = results.filter(
    ({ command, own }) => !own && checks.some((check) => check.command === command && !check.withdrawable),
  );
  if (old.length === 0) return [];
  const isBlamed = async (result: CheckResult): Promise<boolean> => (await blame(finished, checks, result)) !== null;
  return runWith(
    subject,
    'old-tests',
    sided.map((change) => [change.path, change.withOldTests]),
    old,
    { isBlamed },
  );
}

/** A check that fails and names no test may have stopped before them, as at a lint error. */
const ranTests = ({ passed, failingTests }: CheckResult): boolean => passed || failingTests.length > 0;

function rewritesATest({ side, existed, before, after }: SidedChange): boolean {
  const kept = new Set(after.split('\n'));
  return side === 'test' && existed && before.split('\n').some((line) => !kept.has(line));
}

/** Whether a test that failed on the branch passes now, and the work left the tests alone or they were put back. */
async function mendsATest({ finished, results }: Subject, judged: CheckResult[]): Promise<boolean> {
  for (const { command, passing, logDir } of finished.state.checks) {
    const passes = [results, judged].every((list) => list.find((result) => result.command === command)?.passed);
    if (!passing && passes && logDir && (await testsIn(logDir)).failing().length > 0) return true;
  }
  return false;
}

/** Runs the task's tests, and its own check, without its other changes. */
async function runProof(subject: Subject): Promise<{ proven: boolean; halted: boolean }> {
  const { finished, changes, results } = subject;
  const hasTests = changes.some(({ side, to }) => side === 'test' && to);
  const wasPassing = (command: string): boolean =>
    finished.state.checks.some((check) => check.command === command && check.passing);
  const asked = results.filter(
    ({ passed, own, hidden, command }) => passed && (own ?? (hasTests && !hidden && !NOT_A_TEST.test(command))),
  );
  const undone = changes.filter(({ hasCode, side }) => hasCode && side !== 'config');
  const entries = (undone.length > 0 || !asked.some(({ own }) => own) ? undone : changes).map(
    (change): [string, Entry] => {
      return [change.path, undone.length > 0 ? change.withOldCode : change.from];
    },
  );
  if (asked.length === 0 || entries.length === 0) return { proven: false, halted: false };
  // A check that never passed fails without the work for any number of reasons, so it must name a test.
  const proves = ({ passed, halted, own, command, failingTests }: CheckResult): boolean =>
    !passed && !halted && (own === true || wasPassing(command) || failingTests.length > 0);
  const options = { oneTry: true, isBlamed: proves, stopEarly: ({ own }: { own?: boolean }): number => (own ? 0 : 1) };
  const without = await runWith(subject, 'old-code', entries, asked, options);
  return { proven: without.some(proves), halted: wasHalted(without) };
}

/** For work that has passed its checks. `reason` is the agent's for changing what tests expect. */
export async function gatherEvidence(
  finished: FinishedCall,
  { candidate, results }: Checked,
  reason: string | null,
): Promise<Evidence> {
  const { run, workDir, state } = finished;
  const passes = allPass(results) && candidate.withheld.length === 0;
  const level = passes && candidate.work.paths.length + candidate.published.length > 0 ? 'checked' : 'claimed';
  const plain: Evidence = { level, flags: [], objection: null, halted: false };
  if (!hasGit(workDir)) return plain;

  const changes = await changesOf(workDir, candidate, results);
  const subject = { finished, workDir, candidate, results, changes };
  const flags = findFlags(changes, (path) => isSpec(run.settings(), relativePath(workDir.root, workDir.dir), path));
  const originals = await runOriginals(subject);
  if (wasHalted(originals)) return { ...plain, halted: true };
  const broken = await blameAll(finished, state.checks, originals);
  if (broken.length > 0 && !reason) {
    const objection = objectionTo(broken, OLD_TESTS_FAIL);
    return {
      ...plain,
      flags,
      objection: { ...objection, summary: `With the original tests put back, ${objection.summary}` },
    };
  }
  // A check that failed before, and passes only with its new tests, was mended by changing them.
  const bent = originals.some(
    ({ passed, command }) => !passed && results.some((each) => each.command === command && each.passed),
  );
  const edited = changes.some(({ side, existed }) => side && existed);
  if (broken.length > 0 || (bent && edited)) {
    flags.unshift(
      reason
        ? `Changes what tests expect: "${clip(oneLine(reason), 240)}"`
        : 'Failing tests were changed until they passed.',
    );
  } else if (originals.length > 0 && !originals.some(ranTests)) {
    const unjudged = pathsOf(changes.filter(rewritesATest));
    if (unjudged.length > 0) flags.push(`Changed tests that no check could run: ${listSome(unjudged)}.`);
  }

  if (level === 'claimed' || run.settings()['no-proof'] || assignedTask(finished)?.testsFirst)
    return { ...plain, flags };
  if (await mendsATest(subject, originals.length > 0 ? originals : results))
    return { ...plain, flags, level: 'proven' };
  const { proven, halted } = await runProof(subject);
  return { ...plain, flags, halted, level: proven ? 'proven' : level };
}
