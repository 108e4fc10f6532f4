// The second step: a candidate is checked as it would land, on the commit that it was made on.
import { basename } from 'node:path';
import { once } from '../../../host/records.js';
import type { Candidate, Verified } from '../../../loop/facts.js';
import { treeOfCommit } from '../../git/commits.js';
import type { TaskWork } from '../../landing/plan-files.js';
import { stackOn, subjectOf } from '../../landing/task-change.js';
import { candidateRecordOf, isOver } from '../../store/call-record.js';
import type { Iteration } from '../../store/iteration.js';
import { contextOf, type PhaseContext } from '../../store/phase-state.js';
import type { CheckResult } from '../../verify/check-result.js';
import { objectionToConflicts } from '../../verify/objection.js';
import { interruptedBy, VERDICT_FILE } from '../../verify/verdicts.js';
import { NO_VERDICT, verdictSchema, verify, type Verdict } from '../../verify/verify.js';
import { requireNoSurpriseNow } from '../../workspace/surprise.js';
import { mainOf, workDirOf } from '../../workspace/work-dir.js';
import { NOT_VERIFIED, summariseVerdict } from '../verified.js';

async function verifyWork(context: PhaseContext, work: TaskWork): Promise<Verdict> {
  const { candidate } = work;
  const subject = { ...subjectOf(context, work), commit: null, origin: candidate.origin };
  const { git } = workDirOf(context);
  if (!git) return verify(context, candidate, subject);
  await requireNoSurpriseNow(workDirOf(context));
  const stacked = await stackOn(context, candidate.base, [work]);
  if ('conflicts' in stacked) return { ...NO_VERDICT, objection: objectionToConflicts(stacked.conflicts) };
  const verdict = await verify(context, candidate, { ...subject, commit: stacked.commit });
  return { ...verdict, tree: await treeOfCommit(mainOf(context), stacked.commit) };
}

/** A linter for Markdown may refuse the line that the runner adds to the progress file, and no agent can fix that. */
async function verdictOn(context: PhaseContext, work: TaskWork): Promise<Verdict> {
  const { progressFile } = context.state;
  const verdict = await verifyWork(context, work);
  const namesIt = ({ excerpt }: CheckResult): boolean =>
    progressFile !== null && excerpt.includes(basename(progressFile));
  if (!verdict.checked?.objection || !verdict.checked.results.some(namesIt) || context.state.checksInPlace)
    return verdict;
  const without = await verifyWork(context, { ...work, omitsOwnLine: true });
  return without.checked?.objection ? verdict : { ...without, omitsOwnLine: true };
}

export async function verifyStep(iteration: Iteration, candidate: Candidate | null): Promise<Verified> {
  if (!candidate || isOver(iteration)) return NOT_VERIFIED;
  const context = contextOf(iteration.run);
  const work = { iteration, candidate: candidateRecordOf(iteration, candidate), omitsOwnLine: false };
  const verdict = await once(iteration.path(VERDICT_FILE), verdictSchema, () =>
    verdictOn(context, work).catch((error: unknown) => interruptedBy(context, NO_VERDICT, error)),
  );
  return summariseVerdict(context, work, verdict);
}
