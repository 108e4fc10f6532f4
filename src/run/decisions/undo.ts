// Takes a task's work off its branch in one new commit, and opens the task again.
import type { Entry } from '../../host/git/trees.js';
import { commandLine } from '../../loop/command-line.js';
import { RalphError } from '../../loop/errors.js';
import { listSome, oneLine } from '../../loop/format.js';
import { dependantsOf } from '../../tasks/graph.js';
import { markTask } from '../../tasks/registry.js';
import type { Task } from '../../tasks/types.js';
import { branchRefOf, tipOf } from '../git/branch-and-index.js';
import { commitForChecks, treeOfCommit } from '../git/commits.js';
import { revertPatches } from '../git/merge.js';
import { land, type Change, type Destination, type FinalDraft } from '../landing/queue.js';
import { pathInGit, readCommitted, treeWithTexts } from '../plan/committed-files.js';
import { findTask, readProjectTasks, type KnownTask, type ProjectTasks } from '../plan/project-tasks.js';
import { TITLE_CHARS } from '../plan/stand-ins.js';
import { landedAttempts } from '../plan/task-history.js';
import { readTaskText } from '../plan/task-source.js';
import { tasksOf } from '../plan/tracking.js';
import { mainOf, planFilesOf } from '../workspace/work-dir.js';
import { commitsOf, UNDO_TRAILER, type TaskCommit } from './commits.js';
import {
  checksAfter,
  decideInTurn,
  nothingChangedError,
  openBranch,
  openCheckout,
  reportChecks,
  subjectOfDecision,
  type CheckReport,
  type DecisionRun,
} from './decision-run.js';

export interface Undone {
  branch: string | null;
  /** Empty if nothing was changed, because the checks would fail without that work. */
  reverted: { commit: string; subject: string }[];
  /** Null if no file changed. */
  commit: string | null;
  reopened: boolean;
  /** Tasks that depend on it, directly or not. They stay as they are. */
  dependants: Pick<Task, 'id' | 'title' | 'done'>[];
  checks: CheckReport[];
  notes: string[];
}

/** A task with its subtasks, which open again with it. */
interface Family {
  known: KnownTask;
  members: KnownTask[];
  commits: TaskCommit[];
  /** Where the plan was before it archived itself, which is where those commits ticked it. */
  formerPlans: string[];
}

const subtasksOf = ({ tasks }: ProjectTasks, { task: parent }: KnownTask): KnownTask[] =>
  tasks.filter(({ id, task }) => task && parent?.subtasks?.includes(id));

function allDependants(tasks: Task[], undone: Task[]): Undone['dependants'] {
  const direct = dependantsOf(tasks);
  const found = new Set(undone);
  for (const { id } of found) for (const each of direct.get(id) ?? []) found.add(each);
  const isParent = ({ subtasks = [] }: Task): boolean => undone.some(({ id }) => subtasks.includes(id));
  return [...found]
    .filter((task) => !undone.includes(task) && !isParent(task))
    .map(({ id, title, done }) => ({ id, title, done }));
}

function messageFor({ members, commits }: Family, reason: string): string {
  const subject = `Revert "${commits[0]?.subject}"`;
  const reverts = commits.map(({ commit }) => `This reverts commit ${commit}.`).join('\n');
  const trailers = members.map((each) => `${UNDO_TRAILER}: ${each.name.id ?? each.name.title}`).join('\n');
  return `${[subject, oneLine(reason), reverts, trailers].filter(Boolean).join('\n\n')}\n`;
}

/** The family's tasks in one version of the plan. */
function tasksIn({ run, state }: Destination, text: string | null, members: KnownTask[]): Task[] {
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

function undoChange(target: Destination, family: Family, reason: string): Change {
  const { run, state, isCheckedOut } = target;
  const main = mainOf(target);
  const { git, roles } = main;
  const files = planFilesOf(main, state);
  // A task's commit only carries these along.
  const isKept = (path: string, head: Entry): boolean =>
    roles.isManaged(path) ||
    family.formerPlans.some((file) => pathInGit(files, file) === path) ||
    roles.isIgnored(path) ||
    roles.isInput({ path, head });
  const choice = { kind: 'undo' as const, commits: family.commits.map(({ commit }) => commit), reason };
  return {
    why: 'undo',
    owner: null,
    decision: { id: run.ref.run, tasks: family.members.map(({ name }) => name), choice },
    subject: subjectOfDecision(target),
    hooks: null,
    async draft(tip) {
      const reverted = await revertPatches(
        git,
        tip,
        family.commits.map(({ patch }) => patch),
        isKept,
      );
      if (reverted.conflicts.length > 0) return { conflicts: reverted.conflicts };
      const { plan } = await readCommitted(files, tip);
      const tree = await treeWithTexts(files, reverted.tree, { plan: reopened(target, plan, family), progress: null });
      const messages = tree === (await treeOfCommit(main, tip)) ? [] : [messageFor(family, reason)];
      function finish(): Promise<FinalDraft> {
        const before = isCheckedOut ? readTaskText(main.dir, state.taskFile) : null;
        const plan = { before, after: reopened(target, before, family) };
        return Promise.resolve({ tree, parents: [tip], messages, plan, progressEntry: '', notes: [] });
      }
      return { commit: await commitForChecks(main, tree, tip), origin: tip, finish };
    },
  };
}

async function planOn(target: Destination): Promise<string | null> {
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

async function undoOn(target: Destination, family: Family, reason: string): Promise<Undone> {
  const { run, state, location } = target;
  const { known, members, commits } = family;
  const plan = await planOn(target);
  const tasks = tasksIn(target, plan, members);
  const common = {
    branch: location.repo?.branch ?? null,
    dependants: allDependants(tasksOf(state.taskFile, plan), tasks),
  };
  const landing = await land(target, undoChange(target, family, reason));
  if (landing.kind === 'failed')
    return {
      ...common,
      reverted: [],
      commit: null,
      reopened: false,
      checks: reportChecks(run, landing.checked.results),
      notes: [],
    };
  if (landing.kind !== 'landed') {
    const byHand = `git revert ${commits.map(({ commit }) => commit.slice(0, 7)).join(' ')}`;
    throw nothingChangedError(
      landing,
      (paths) =>
        `later commits build on ${known.id} in ${paths}. Undo those first, or settle the conflict yourself with \`${byHand}\`.`,
    );
  }
  return {
    ...common,
    reverted: commits.map(({ commit, subject }) => ({ commit, subject })),
    commit: landing.to === landing.from ? null : landing.to,
    reopened: tasks.some(({ done }) => done),
    checks: await checksAfter(target, landing),
    notes: landing.notes,
  };
}

/** `id` is looked up in the queue's turn, since another undo may have come first. */
export async function undoTask(run: DecisionRun, taskFile: string | null, id: string, reason: string): Promise<Undone> {
  const checkout = await openCheckout(run, taskFile, 'undo');
  return decideInTurn(checkout, async () => {
    const project = readProjectTasks(run.ref.loop, run.record.dir);
    const known = findTask(project, id);
    const here = await familyOn(checkout, project, known);
    if (here) return undoOn(checkout, here, reason);

    // A --worktree run leaves its work on a branch of its own.
    const built = [known, ...subtasksOf(project, known)].flatMap(landedAttempts);
    const branch = project.runs.findLast((each) => built.some((attempt) => attempt.run === each.run))?.branch;
    const isElsewhere = branch && branch !== checkout.location.repo?.branch && !known.task?.done;
    const target =
      isElsewhere &&
      (await mainOf(checkout).git.resolve(`refs/heads/${branch}`)) &&
      (await openBranch(checkout, branch));
    const there = target && (await familyOn(target, project, known));
    if (there) return undoOn(target, there, reason);
    throw new RalphError(
      known.task?.done
        ? `No commit of ${known.id} is on this branch; it may have been done by hand. Revert its work with git, and open it in ${taskFile}.`
        : `${known.id} has no commit to undo.`,
    );
  });
}
