// The gate: what the checks and the extra runs say of a commit. It needs that commit and nothing of its making.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { readText } from '../../host/files.js';
import { changesBetween, pathsOf } from '../../host/git/trees.js';
import { relativePath } from '../../host/paths.js';
import { listSome } from '../../loop/format.js';
import { OUR_MARKER } from '../git/move-work.js';
import { CUT_SHORT, interruptionSchema } from '../store/call-record.js';
import { hasCode, type CandidateRecord } from '../store/candidates.js';
import { boolean, evidenceLevel, maybeText, texts } from '../store/fact-schemas.js';
import type { PhaseContext } from '../store/phase-state.js';
import { SOURCE_FILE } from '../workspace/freeze.js';
import { isRebuilt } from '../workspace/junk.js';
import { isSpec } from '../workspace/roles.js';
import { workDirOf } from '../workspace/work-dir.js';
import { checkCommit, checkedSchema, type Subject } from './check-commit.js';
import { allPass, describeFlakes, type Check, type CheckResult } from './check-result.js';
import { wasHalted } from './checks.js';
import { gatherEvidence } from './evidence.js';
import { findFlags } from './flags.js';
import { objectionSchema, objectionToConflicts, objectionToSecrets } from './objection.js';
import { sortBySide, type SidedChange } from './test-side.js';

export const verdictSchema = z.object({
  /** The tree that was checked, and what the checks said of it. */
  tree: maybeText,
  checked: z.nullable(checkedSchema),
  evidence: evidenceLevel,
  flags: texts,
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
  flags: [],
  notes: [],
  objection: null,
  findings: null,
  isReviewed: false,
  omitsOwnLine: false,
  interruption: null,
};

export const hasPassed = ({ interruption, objection }: Verdict): boolean => !interruption && !objection;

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

/** Each change with its side. A script that a check runs is on the tests' side. */
async function changesOf(
  context: PhaseContext,
  { origin, commit }: CandidateRecord,
  checks: Check[],
): Promise<SidedChange[]> {
  const { git, dir } = workDirOf(context);
  if (!git || !commit) return [];
  const scripts = /"scripts"\s*:\s*\{[^}]*/.exec(readText(join(dir, 'package.json')) ?? '')?.[0] ?? '';
  const checking = scripts.split('\n').filter((line) => /"(pre|post)?(test|lint|check)/.test(line));
  const commands = [...checks.flatMap(({ command, own }) => (own ? [] : command)), ...checking];
  return sortBySide(git, await changesBetween(git, origin, commit), commands);
}

function flagsOn(context: PhaseContext, candidate: CandidateRecord, changes: SidedChange[]): string[] {
  const { root, dir } = workDirOf(context);
  const hidden = candidate.newlyIgnored.filter((path) => SOURCE_FILE.test(path) && !isRebuilt(path));
  return [
    ...findFlags(changes, (path) => isSpec(context.run.settings(), relativePath(root, dir), path)),
    ...(hidden.length > 0 ? [`New code that git ignores, and the commit lacks: ${listSome(hidden)}.`] : []),
  ];
}

/** `subject.commit` is the candidate as it would land, with its tick and its notes. */
export async function verify(context: PhaseContext, candidate: CandidateRecord, subject: Subject): Promise<Verdict> {
  if (candidate.secrets.length > 0) return { ...NO_VERDICT, objection: objectionToSecrets(candidate.secrets) };
  const changes = await changesOf(context, candidate, subject.checks);
  const marked = changes.filter(({ before, after }) => OUR_MARKER.test(after) && !OUR_MARKER.test(before));
  if (marked.length > 0) return { ...NO_VERDICT, objection: objectionToConflicts(pathsOf(marked)) };

  const main = checkCommit(context, subject);
  const wantsProof = !context.run.settings()['no-proof'] && !subject.mayAddFailing;
  const request = { ...subject, changes, wantsProof, expectationChange: candidate.expectationChange };
  const { isProven, flags, objection, halted } = await gatherEvidence(context, request, main);
  const checked = await main;
  const verdict = { ...NO_VERDICT, checked, notes: describeFlakes(checked.results) };
  if (wasHalted(checked.results) || (halted && !checked.objection)) return { ...verdict, interruption: CUT_SHORT };
  if (checked.objection ?? objection) return { ...verdict, objection: checked.objection ?? objection };
  const isChecked = doubtAbout(candidate, checked) === null && hasCode(candidate);
  return {
    ...verdict,
    evidence: isChecked ? (isProven && subject.commit ? 'proven' : 'checked') : 'claimed',
    flags: [...candidate.flags, ...flags, ...flagsOn(context, candidate, changes)],
  };
}
