// A task's candidate as a change for the queue.
import { strongest, type EvidenceLevel } from '../../loop/evidence.js';
import { clip, listSome, oneLine } from '../../loop/format.js';
import { proposedMessage } from '../agent/claims.js';
import { commitForChecks, treeOfCommit } from '../git/commits.js';
import type { Merged } from '../git/merge.js';
import { moveWork } from '../git/move-work.js';
import { REPAIR } from '../plan/built-in-tasks.js';
import type { PlanLanding } from '../store/pending-landing.js';
import { attemptsAt, type PhaseContext } from '../store/phase-state.js';
import { remember } from '../store/remember.js';
import { checksFor } from '../verify/baseline.js';
import type { Checked, Subject } from '../verify/check-commit.js';
import type { CheckResult } from '../verify/check-result.js';
import { doubtAbout, type Verdict } from '../verify/verify.js';
import { mainOf } from '../workspace/work-dir.js';
import { ownCommitsOf } from './agent-commits.js';
import { MESSAGE_CAUSE } from './hooks.js';
import { messagesFor } from './message.js';
import { acceptedSummary, planWithWork, progressEntryOf, treeWithPlan, type TaskWork } from './plan-files.js';
import type { Change, FinalDraft } from './queue.js';
import { withNewLockFiles } from './relock.js';

const isRepair = ({ iteration }: TaskWork): boolean => iteration.assignment.task.key === REPAIR.key;

/** Whether the work finishes its task. A repair does once every check passes. */
export const isFinished = (work: TaskWork, checked: { results: Pick<CheckResult, 'passed'>[] } | null): boolean =>
  work.candidate.claimed || (isRepair(work) && checked !== null && checked.results.every(({ passed }) => passed));

/** What is asked of the work: the project's checks, and once the task is said to be done, its own. */
export function subjectOf({ state }: PhaseContext, work: TaskWork): Omit<Subject, 'commit' | 'origin'> {
  const { iteration, candidate } = work;
  const own = candidate.claimed ? (candidate.task?.verify ?? []) : [];
  return {
    checks: [...checksFor(state, candidate), ...own.map((command) => ({ command, own: true }))],
    known: { checks: state.checks, commit: state.checkedHead },
    mayAddFailing: candidate.task?.testsFirst ?? false,
    isRepair: isRepair(work),
    dependencies: candidate.dependencies,
    work: candidate,
    dir: work.omitsOwnLine ? iteration.path('without-own-line') : iteration.dir,
  };
}

/** The summary that the work gets if its checks pass. The progress entry has it, so it is needed before they run. */
function hopedSummary(context: PhaseContext, work: TaskWork): string {
  const results = subjectOf(context, work).checks.map(() => ({ passed: true }));
  return acceptedSummary(isFinished(work, { results }), doubtAbout(work.candidate, { results, isExact: true }));
}

/** `onto` with the work's code. It is a commit or a tree. */
function codeOn(context: PhaseContext, onto: string | null, work: TaskWork): Promise<Merged> {
  const { git, refPrefix } = mainOf(context);
  const { base, commit } = work.candidate;
  if (onto === base) return Promise.resolve({ tree: commit ?? '', conflicts: [] });
  const merging = remember(`${refPrefix} merge ${onto} ${base} ${commit}`, () => moveWork(git, onto, work.candidate));
  return merging.then((merged) => withNewLockFiles(context, merged, onto, subjectOf(context, work)));
}

/** The commit that `tip` would be followed by, were all of `works` to land in turn with their checks passing. */
export async function stackOn(
  context: PhaseContext,
  tip: string | null,
  works: TaskWork[],
): Promise<{ commit: string; code: string } | { conflicts: string[]; work: TaskWork }> {
  let code = tip;
  for (const work of works) {
    const { tree, conflicts } = await codeOn(context, code, work);
    if (conflicts.length > 0) return { conflicts, work };
    code = tree;
  }
  const tree = await treeWithPlan(context, code, {
    plan: await planWithWork(context, works),
    entries: works.map((work) => progressEntryOf(work, hopedSummary(context, work))),
    inputs: works.flatMap(({ candidate }) => candidate.inputs),
  });
  return { commit: await commitForChecks(mainOf(context), tree, tip), code: code ?? tree };
}

async function messagesOf(
  context: PhaseContext,
  work: TaskWork,
  verdict: Verdict,
  checked: Checked,
): Promise<string[]> {
  const { run, state } = context;
  const { task, withheld, own, finalText, expectationChange } = work.candidate;
  const [finished, doubt] = [isFinished(work, checked), doubtAbout(work.candidate, checked)];
  const partial = withheld.length > 0 ? ` Its edits to ${listSome(withheld)} stay uncommitted.` : '';
  const isLifted = verdict.isReviewed && verdict.declared.length > 0;
  const reviewed = isLifted
    ? ` The reviewer passed a change to what tests expect: "${clip(oneLine(expectationChange ?? ''), 240)}"`
    : '';
  const facts = {
    id: task?.hasOwnId ? task.id : null,
    title: task?.title ?? work.iteration.assignment.task.title,
    finished,
    summary: acceptedSummary(finished, doubt) + partial + reviewed,
    evidence: evidenceOf(context, work, verdict, checked),
    flags: verdict.flags,
    proposed: [proposedMessage(finalText) ?? []].flat(),
  };
  const style = { template: run.settings()['commit-message'], subjects: state.subjects };
  // A hook has taken the agent's own message, so it is the last resort.
  const taken = own && (await mainOf(context).git.run(['log', '-1', '--no-show-signature', '--format=%s', own.tip]));
  const last = taken ? messagesFor({ ...facts, proposed: [taken] }, { subjects: [] }).slice(0, 1) : [];
  return [...messagesFor(facts, style), ...last].map(run.redact);
}

/** What shows that the task is done, counting the parts of it that have landed before. */
export function evidenceOf(
  { state }: PhaseContext,
  work: TaskWork,
  verdict: Verdict,
  checked: Checked | null,
): EvidenceLevel {
  const own = doubtAbout(work.candidate, checked) ? 'claimed' : verdict.evidence;
  return strongest(own, attemptsAt(state, work.iteration.assignment.task.key).evidence);
}

/** The plan and the progress entry that land with work that has passed. */
export async function planLandingOf(
  context: PhaseContext,
  work: TaskWork,
  checked: Checked | null,
): Promise<{ plan: PlanLanding['plan']; progressEntry: string; notes: string[] }> {
  const { notes, ...plan } = await planWithWork(context, [work]);
  const summary = acceptedSummary(isFinished(work, checked), doubtAbout(work.candidate, checked));
  return { plan, progressEntry: progressEntryOf(work, summary), notes };
}

export function taskChange(context: PhaseContext, work: TaskWork, verdict: Verdict): Change {
  const { iteration, candidate } = work;
  const { key } = iteration.assignment.task;
  const main = mainOf(context);
  async function finish(tip: string | null, code: string, checked: Checked): Promise<FinalDraft> {
    const landing = await planLandingOf(context, work, checked);
    const tree = await treeWithPlan(context, code, {
      plan: landing.plan,
      entries: [landing.progressEntry],
      inputs: candidate.inputs,
    });
    const parent = tip === candidate.base ? await ownCommitsOf(main, candidate) : tip;
    // Over the agent's own commits an empty one still carries the evidence.
    const isDue = parent !== tip || checked.written.length > 0 || tree !== (await treeOfCommit(main, tip));
    return {
      ...landing,
      tree,
      parents: [parent],
      messages: isDue ? await messagesOf(context, work, verdict, checked) : [],
    };
  }
  return {
    why: `land ${iteration.name}`,
    owner: key,
    decision: null,
    subject: subjectOf(context, work),
    hooks: { wasMessageRefused: attemptsAt(context.state, key).failure === MESSAGE_CAUSE },
    async draft(tip) {
      const stacked = await stackOn(context, tip, [work]);
      if ('conflicts' in stacked) return stacked;
      const origin = tip === candidate.base ? candidate.origin : tip;
      return { commit: stacked.commit, origin, finish: (checked) => finish(tip, stacked.code, checked) };
    },
  };
}
