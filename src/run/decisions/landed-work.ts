// Finds the branch that has a task's landed work, for a decision about that work.
import { commandLine } from '../../loop/command-line.js';
import { RalphError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { markTask } from '../../tasks/registry.js';
import type { Task } from '../../tasks/types.js';
import { branchRefOf, tipOf } from '../git/branch-and-index.js';
import { commitForChecks, treeOfCommit } from '../git/commits.js';
import type { Change, Destination, FinalDraft } from '../landing/queue.js';
import { readCommitted, treeWithTexts } from '../plan/committed-files.js';
import { findTask, readProjectTasks, type KnownTask, type ProjectTasks } from '../plan/project-tasks.js';
import { TITLE_CHARS } from '../plan/built-in-tasks.js';
import { landedAttempts } from '../plan/task-history.js';
import { readTaskText } from '../plan/task-source.js';
import { tasksOf } from '../plan/tracking.js';
import { mainOf, planFilesOf } from '../workspace/work-dir.js';
import { commitsOf, type TaskCommit } from './commits.js';
import { decideInTurn, openBranch, openCheckout, type DecisionRun } from './decision-run.js';

/** A task with its subtasks, which open again with it. */
export interface Family {
  known: KnownTask;
  members: KnownTask[];
  commits: TaskCommit[];
  /** Where the plan was before it archived itself, which is where those commits ticked it. */
  formerPlans: string[];
}

const subtasksOf = ({ tasks }: ProjectTasks, { task: parent }: KnownTask): KnownTask[] =>
  tasks.filter(({ id, task }) => task && parent?.subtasks?.includes(id));

/** The family's tasks in one version of the plan. */
export function tasksIn({ run, state }: Destination, text: string | null, members: KnownTask[]): Task[] {
  return tasksOf(state.taskFile, text).filter(({ id, hasOwnId, title }) =>
    members.some((each) => each.matches({ id: hasOwnId ? id : null, title: run.safe(title, TITLE_CHARS) })),
  );
}

/** Subtasks come first, since a parent is done for as long as they are. */
function reopened(target: Destination, text: string | null, { members }: Family): string | null {
  const file = target.state.taskFile;
  if (!file || text === null) return text;
  const done = tasksIn(target, text, members).filter((task) => task.done);
  return done.reduceRight((current, { id }) => markTask(file, current, id, false), text);
}

/** A commit on `tip` with the files of `code`, in whose plan the family is open again. */
export async function draftReopened(
  target: Destination,
  family: Family,
  { tip, code, message }: { tip: string | null; code: string; message: string },
): ReturnType<Change['draft']> {
  const { state, isCheckedOut } = target;
  const main = mainOf(target);
  const files = planFilesOf(main, state);
  const { plan } = await readCommitted(files, tip);
  const tree = await treeWithTexts(files, code, { plan: reopened(target, plan, family), progress: null });
  const messages = tree === (await treeOfCommit(main, tip)) ? [] : [message];
  function finish(): Promise<FinalDraft> {
    const before = isCheckedOut ? readTaskText(main.dir, state.taskFile) : null;
    const plan = { before, after: reopened(target, before, family) };
    return Promise.resolve({ tree, parents: [tip], messages, plan, progressEntry: '', notes: [] });
  }
  return { commit: await commitForChecks(main, tree, tip), origin: tip, finish };
}

export async function planOn(target: Destination): Promise<string | null> {
  const main = mainOf(target);
  if (target.isCheckedOut) return readTaskText(main.dir, target.state.taskFile);
  return (await readCommitted(planFilesOf(main, target.state), branchRefOf(main))).plan;
}

/** Null if the branch has none of the task's work. A subtask that was built by itself is undone by itself. */
async function familyOn(target: Destination, project: ProjectTasks, known: KnownTask): Promise<Family | null> {
  const main = mainOf(target);
  const [tip, plan] = [await tipOf(main), await planOn(target)];
  if (!tip) return null;
  const commitsFor = (task: KnownTask): Promise<TaskCommit[]> =>
    commitsOf(
      main.git,
      tip,
      task,
      tasksIn(target, plan, [task]).some(({ done }) => done),
    );
  const subtasks = subtasksOf(project, known);
  const built: string[] = [];
  for (const subtask of subtasks) if ((await commitsFor(subtask)).length > 0) built.unshift(subtask.id);
  if (built[0])
    throw new RalphError(
      `Nothing was changed: ${known.id} was built as its subtasks. Undo ${listSome(built)} one by one, as in \`${commandLine('undo', built[0])}\`.`,
    );
  const commits = await commitsFor(known);
  const formerPlans = project.runs.flatMap(({ planMovedFrom }) => planMovedFrom ?? []);
  return commits.length > 0 ? { known, members: [known, ...subtasks], commits, formerPlans } : null;
}

/** `id` is looked up in the queue's turn, since another decision may have come first. */
export async function decideOnWork<T extends { notes: string[] }>(
  run: DecisionRun,
  { taskFile, id, verb }: { taskFile: string | null; id: string; verb: string },
  decide: (target: Destination, family: Family) => Promise<T>,
): Promise<T> {
  const checkout = await openCheckout(run, taskFile, verb);
  return decideInTurn(checkout, async () => {
    const project = readProjectTasks(run.ref.loop, run.record.dir);
    const known = findTask(project, id);
    const here = await familyOn(checkout, project, known);
    if (here) return decide(checkout, here);

    // A --worktree run leaves its work on a branch of its own.
    const built = [known, ...subtasksOf(project, known)].flatMap(landedAttempts);
    const branch = project.runs.findLast((each) => built.some((attempt) => attempt.run === each.run))?.branch;
    const isElsewhere = branch && branch !== checkout.location.repo?.branch && !known.task?.done;
    const target =
      isElsewhere &&
      (await mainOf(checkout).git.resolve(`refs/heads/${branch}`)) &&
      (await openBranch(checkout, branch));
    const there = target && (await familyOn(target, project, known));
    if (there) return decide(target, there);
    throw new RalphError(
      known.task?.done
        ? `No commit of ${known.id} is on this branch; it may have been done by hand. Revert its work with git, and open it in ${taskFile}.`
        : `${known.id} has no commit to ${verb}.`,
    );
  });
}
