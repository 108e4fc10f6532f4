// Brings a work branch into the one that the user has checked out.
import { changesBetween, pathsOf } from '../../host/git/trees.js';
import { Outdated, RalphError, UsageError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { shellWord } from '../../loop/shell-words.js';
import type { Task } from '../../tasks/types.js';
import { commitForChecks, treeOfCommit } from '../git/commits.js';
import { land, type Change, type Destination, type FinalDraft } from '../landing/queue.js';
import { withNewLockFiles } from '../landing/relock.js';
import { readCommitted } from '../plan/committed-files.js';
import { joinPlans } from '../plan/join-plans.js';
import { mergeBranches, planTakenBy } from '../plan/merge-branches.js';
import { readRunHistory } from '../plan/run-history.js';
import { readTaskText } from '../plan/task-source.js';
import { newlyDone, track } from '../plan/tracking.js';
import { BLANK_STATE } from '../store/phase-state.js';
import type { Checked } from '../verify/check-commit.js';
import { installAdviceFor } from '../workspace/lock-files.js';
import { isSquashedInto, listWaitingBranches } from '../workspace/waiting-branches.js';
import { mainOf, planFilesOf, type GitWorkDir } from '../workspace/work-dir.js';
import {
  checksAfter,
  decideInTurn,
  nothingChangedError,
  openCheckout,
  reportChecks,
  subjectOfDecision,
  type CheckReport,
  type DecisionRun,
} from './decision-run.js';

export interface LandedBranch {
  branch: string;
  into: string | null;
  /** False if nothing was changed: the checks would fail, or `into` has all of it already. */
  landed: boolean;
  /** Where `into` stands now, and how many commits it has gained. */
  commit: string | null;
  commits: number;
  /** The tasks that were open in the user's plan, or not in it, and are done now. */
  tasks: Pick<Task, 'id' | 'title'>[];
  checks: CheckReport[];
  notes: string[];
}

/** A work branch may be named without its `ralph/`. */
export const branchesMeantBy = (given: string): string[] => [given, `ralph/${given}`, `ralph-${given}`];

/** With no name, the only one that waits. */
async function chooseBranch({ git, repo, loop }: GitWorkDir, given: string | undefined): Promise<string> {
  const waiting = (await listWaitingBranches(git, readRunHistory(loop))).map(({ branch }) => branch);
  const choices = waiting.length > 0 ? ` These wait: ${listSome(waiting)}.` : '';
  if (given === undefined) {
    if (waiting.length > 1) throw new UsageError(`Name the branch to land.${choices}`);
    if (!waiting[0]) throw new RalphError('No work branch waits to be landed here.');
    return waiting[0];
  }
  for (const name of branchesMeantBy(given).filter((each) => each !== repo.branch)) {
    if ((await git.attempt(['show-ref', '--verify', '--quiet', `refs/heads/${name}`])).ok) return name;
  }
  const problem =
    given === repo.branch
      ? `${given} is checked out here. Switch to the branch that is to take it.`
      : `There is no branch "${given}".`;
  throw new UsageError(problem + choices);
}

function branchChange(target: Destination, branch: string, work: string): Change {
  const main = mainOf(target);
  const { git } = main;
  const files = planFilesOf(main, target.state);
  return {
    why: `land ${branch}`,
    owner: null,
    decision: null,
    subject: subjectOfDecision(target),
    // Each of its commits has been through them.
    hooks: null,
    async draft(tip) {
      const isAhead = !tip || (await git.isAncestor(tip, work));
      const merged = isAhead
        ? { tree: await treeOfCommit(main, work), conflicts: [], notes: [] }
        : await mergeBranches(files, { work, users: tip });
      const subject = subjectOfDecision(target);
      const { tree, conflicts } = await withNewLockFiles(target, merged, tip, subject);
      if (conflicts.length > 0) return { conflicts };

      async function finish({ written }: Checked): Promise<FinalDraft> {
        const [committed, landed] = [(await readCommitted(files, tip)).plan, (await readCommitted(files, tree)).plan];
        const before = readTaskText(main.dir, files.taskFile);
        // The branch may have begun from the user's uncommitted plan.
        const base = planTakenBy(main.loop, branch) ?? committed;
        const isEdited = files.taskFile !== null && landed !== null && before !== null && before !== committed;
        const joined = isEdited
          ? await joinPlans(git, files.taskFile ?? '', { ours: landed, base, theirs: before })
          : { text: landed, notes: [] };
        const isMerge = !isAhead || written.length > 0;
        return {
          tree,
          parents: isMerge ? [tip, work] : [work],
          messages: isMerge ? [`Merge branch '${branch}'\n`] : [],
          plan: { before, after: joined.text },
          progressEntry: null,
          notes: [...merged.notes, ...joined.notes],
        };
      }
      return { commit: isAhead ? work : await commitForChecks(main, tree, tip), origin: tip, finish };
    },
  };
}

/** With `shownTip`, only if the branch still stands there. */
export async function landBranch(
  run: DecisionRun,
  taskFile: string | null,
  given: string | undefined,
  shownTip?: string,
): Promise<LandedBranch> {
  const checkout = await openCheckout(run, taskFile, 'land');
  const main = mainOf(checkout);
  const { git } = main;
  return decideInTurn(checkout, async () => {
    const branch = await chooseBranch(main, given);
    const [work, head] = [await git.run(['rev-parse', `refs/heads/${branch}`]), await git.resolve('HEAD')];
    if (shownTip && shownTip !== work) throw new Outdated(`${branch} has moved`);
    const unchanged = {
      branch,
      into: main.repo.branch,
      landed: false,
      commit: head,
      commits: 0,
      tasks: [],
      checks: [],
      notes: [],
    };
    if (head && ((await git.isAncestor(work, head)) || (await isSquashedInto(git, work, head)))) return unchanged;

    const before = track(taskFile, BLANK_STATE.tasks, readTaskText(main.dir, taskFile), 'before');
    const landing = await land(checkout, branchChange(checkout, branch, work));
    if (landing.kind === 'failed') return { ...unchanged, checks: reportChecks(run, landing.checked.results) };
    if (landing.kind !== 'landed')
      throw nothingChangedError(
        landing,
        (paths) =>
          `${branch} conflicts with your branch in ${paths}. Resolve that with \`git merge ${shellWord(branch)}\`.`,
      );
    const done = newlyDone(taskFile, before, track(taskFile, before, readTaskText(main.dir, taskFile), 'after'));
    return {
      ...unchanged,
      landed: true,
      commit: landing.to,
      commits: Number(await git.run(['rev-list', '--count', '--no-merges', work, ...(head ? [`^${head}`] : [])])),
      tasks: [...done.values()].map(({ id, title }) => ({ id, title })),
      checks: await checksAfter(checkout, landing),
      notes: [...landing.notes, ...installAdviceFor(pathsOf(await changesBetween(git, head, landing.to)))],
    };
  });
}
