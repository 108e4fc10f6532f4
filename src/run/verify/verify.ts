// Judges a commit by the checks, the extra runs, the app and the scenarios. It does not need the agent's folder.
import * as z from 'zod/mini';
import { changesBetween, pathsOf, renamesBetween } from '../../host/git/trees.js';
import { relativePath } from '../../host/paths.js';
import { listSome } from '../../loop/format.js';
import { reachOf, type MayRun } from '../../tasks/checks/reach.js';
import { scriptsIn } from '../../tasks/checks/stacks/node.js';
import { OUR_MARKER } from '../git/move-work.js';
import { filesIn } from '../plan/project-files.js';
import { storedVisitSchema } from '../store/app.js';
import { artifactsSchema } from '../store/artifacts.js';
import { limitsOf } from '../store/budget.js';
import { CUT_SHORT, interruptionSchema } from '../store/call-record.js';
import { hasCode, type CandidateRecord } from '../store/candidates.js';
import { added, boolean, evidenceLevel, maybeText, texts } from '../store/fact-schemas.js';
import type { PhaseContext } from '../store/phase-state.js';
import { SOURCE_FILE } from '../workspace/freeze.js';
import { isRebuilt } from '../workspace/junk.js';
import { isSpec } from '../workspace/roles.js';
import { mainOf, workDirOf } from '../workspace/work-dir.js';
import { tryApp } from './app/index.js';
import { checkCommit, checkedSchema, type Subject } from './check-commit.js';
import { allPass, describeFlakes, type Check, type CheckResult } from './check-result.js';
import { wasHalted } from './checks.js';
import { gatherEvidence, type EvidenceRequest } from './evidence.js';
import type { Findings } from './findings.js';
import { findFlags } from './flags.js';
import { joinMoves, originalTests } from './moved-files.js';
import { objectionSchema, objectionToConflicts, objectionToSecrets } from './objection.js';
import { findTestOnlyFunctions } from './proof/test-only.js';
import { tryScenarios } from './scenarios/index.js';
import { sortBySide } from './test-side.js';

export const verdictSchema = z.object({
  /** The tree that was checked, and what the checks said of it. */
  tree: maybeText,
  checked: z.nullable(checkedSchema),
  evidence: evidenceLevel,
  /** What was shown, in sentences for people. */
  shown: added(texts, []),
  /** For the reviewer: breakages that the tests missed, and new functions that only tests use. */
  survivors: added(texts, []),
  testOnly: added(texts, []),
  /** The app as it was seen, the tester's scenarios that passed, and the files that are kept of all this. */
  visit: added(z.nullable(storedVisitSchema), null),
  passedScenarios: added(texts, []),
  artifacts: added(artifactsSchema, []),
  flags: texts,
  /** Those among them that come of a declared change to what tests expect. A review that passes the work lifts them. */
  declared: added(texts, []),
  notes: texts,
  objection: z.nullable(objectionSchema),
  /** The reviewer's, if the objection is theirs. */
  findings: maybeText,
  isReviewed: boolean,
  /** It passed only without the runner's line in the progress file. */
  omitsOwnLine: boolean,
  interruption: z.nullable(interruptionSchema),
});
export type Verdict = z.infer<typeof verdictSchema>;

export const NO_VERDICT: Verdict = {
  tree: null,
  checked: null,
  evidence: 'claimed',
  shown: [],
  survivors: [],
  testOnly: [],
  visit: null,
  passedScenarios: [],
  artifacts: [],
  flags: [],
  declared: [],
  notes: [],
  objection: null,
  findings: null,
  isReviewed: false,
  omitsOwnLine: false,
  interruption: null,
};

export const hasPassed = ({ interruption, objection }: Verdict): boolean => !interruption && !objection;

export const asReviewed = (verdict: Verdict): Verdict => ({
  ...verdict,
  isReviewed: true,
  flags: verdict.flags.filter((flag) => !verdict.declared.includes(flag)),
});

/** Why the checks do not vouch for the work; null when they do. */
export function doubtAbout(
  candidate: Pick<CandidateRecord, 'withheld'>,
  checked: { results: Pick<CheckResult, 'passed'>[]; isExact: boolean } | null,
): string | null {
  if (!checked || checked.results.length === 0) return 'no checks are known';
  if (!allPass(checked.results)) return 'a check does not pass yet';
  if (candidate.withheld.length > 0) return 'the checks pass, but not all of the work could be committed';
  return checked.isExact ? null : 'the checks pass, but beside files that are not in the commit';
}

type Changes = Pick<EvidenceRequest, 'changes' | 'edits' | 'oldTestSide'>;

function isSpecIn(context: PhaseContext): (path: string) => boolean {
  const { root, dir } = workDirOf(context);
  const settings = context.run.settings();
  return (path) => isSpec(settings, relativePath(root, dir), path);
}

/** Each change with its side. A script that a check runs is on the tests' side. */
async function changesOf(
  context: PhaseContext,
  { origin, commit }: CandidateRecord,
  checks: Check[],
  mayRun: MayRun,
): Promise<Changes> {
  const { git, dir } = workDirOf(context);
  if (!git || !commit) return { changes: [], edits: [], oldTestSide: [] };
  const scripts = [...scriptsIn(filesIn(dir), 'package.json')];
  const checking = scripts.flatMap(([name, line]) => (/^(pre|post)?(test|lint|check)/.test(name) ? line : []));
  const commands = [...checks.flatMap(({ command, own }) => (own ? [] : command)), ...checking];
  const changes = await sortBySide(git, await changesBetween(git, origin, commit), commands, mayRun);
  const mayHaveMoved = changes.some(({ from }) => !from) && changes.some(({ to }) => !to);
  const renames = mayHaveMoved ? await renamesBetween(git, origin, commit) : new Map<string, string>();
  const isSpecFile = isSpecIn(context);
  const edits = joinMoves(
    changes,
    renames,
    (from, to) => from.side === to.side && isSpecFile(from.path) === isSpecFile(to.path),
  );
  return { changes, edits, oldTestSide: await originalTests(git, changes, renames) };
}

function flagIgnoredCode({ newlyIgnored }: CandidateRecord): string[] {
  const hidden = newlyIgnored.filter((path) => SOURCE_FILE.test(path) && !isRebuilt(path));
  return hidden.length > 0 ? [`New code that git ignores, and the commit lacks: ${listSome(hidden)}.`] : [];
}

const mayBeProven = ({ run }: PhaseContext, { mayAddFailing }: Subject): boolean =>
  !run.settings()['no-proof'] && !mayAddFailing;

async function verifyByChecks(context: PhaseContext, candidate: CandidateRecord, subject: Subject): Promise<Verdict> {
  if (candidate.secrets.length > 0) return { ...NO_VERDICT, objection: objectionToSecrets(candidate.secrets) };
  const mayRun = reachOf(
    subject.checks.map(({ command }) => command),
    filesIn(context.location.dir),
  );
  const work = await changesOf(context, candidate, subject.checks, mayRun);
  const marked = work.changes.filter(({ before, after }) => OUR_MARKER.test(after) && !OUR_MARKER.test(before));
  if (marked.length > 0) return { ...NO_VERDICT, objection: objectionToConflicts(pathsOf(marked)) };

  const main = checkCommit(context, subject);
  const wantsProof = mayBeProven(context, subject);
  const request = { ...subject, ...work, wantsProof, expectationChange: candidate.expectationChange };
  const { isProven, shown, survivors, flags, declared, objection, halted } = await gatherEvidence(
    context,
    request,
    main,
  );
  const checked = await main;
  const artifacts = checked.results.flatMap((result) => result.artifacts ?? []);
  const verdict = { ...NO_VERDICT, checked, artifacts, notes: describeFlakes(checked.results) };
  if (wasHalted(checked.results) || (halted && !checked.objection)) return { ...verdict, interruption: CUT_SHORT };
  if (checked.objection ?? objection) return { ...verdict, objection: checked.objection ?? objection };
  const isChecked = doubtAbout(candidate, checked) === null && hasCode(candidate);
  const found = findFlags(work.edits, isSpecIn(context), mayRun);
  const passed: Verdict = {
    ...verdict,
    evidence: isChecked ? (isProven && subject.commit ? 'proven' : 'checked') : 'claimed',
    shown: isChecked ? ['The checks pass.', shown].filter(Boolean) : [],
    survivors,
    testOnly:
      subject.commit && limitsOf(context.run).review
        ? await findTestOnlyFunctions(mainOf(context).git, subject.commit, work)
        : [],
    flags: [...candidate.flags, ...flags, ...found.all, ...flagIgnoredCode(candidate)],
    declared: candidate.expectationChange ? [...declared, ...found.ofExpectations] : [],
  };
  return candidate.isReviewed ? asReviewed(passed) : passed;
}

function withFindings(verdict: Verdict, { objection, flags, notes, shown, artifacts, halted }: Findings): Verdict {
  return {
    ...verdict,
    objection,
    interruption: halted ? CUT_SHORT : null,
    flags: [...verdict.flags, ...flags],
    notes: [...verdict.notes, ...notes],
    shown: [...verdict.shown, ...shown],
    artifacts: [...verdict.artifacts, ...artifacts],
  };
}

/** `subject.commit` is the candidate as it would land, with its tick and its notes. The cheapest judge speaks first. */
export async function verify(context: PhaseContext, candidate: CandidateRecord, subject: Subject): Promise<Verdict> {
  const byChecks = await verifyByChecks(context, candidate, subject);
  if (!hasPassed(byChecks)) return byChecks;
  const { visit, ...ofApp } = await tryApp(context, subject);
  const byApp = { ...withFindings(byChecks, ofApp), visit };
  if (!hasPassed(byApp)) return byApp;
  const wantsProof = mayBeProven(context, subject) && byApp.evidence === 'checked';
  const { passed, isProven, ...ofScenarios } = await tryScenarios(context, subject, candidate, { visit, wantsProof });
  const evidence = isProven ? 'proven' : byApp.evidence;
  return { ...withFindings(byApp, ofScenarios), evidence, passedScenarios: passed };
}
