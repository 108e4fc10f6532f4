// Takes a task's work off its branch in one new commit, and opens the task again.
import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { unfinishedOperation, findRepository } from '../../host/git/repository.js';
import { readStatus } from '../../host/git/status.js';
import { buildTree, changesBetween, commitTree, pathsOf, stage } from '../../host/git/trees.js';
import { RalphError } from '../../loop/errors.js';
import { listSome, oneLine } from '../../loop/format.js';
import { dependantsOf } from '../../tasks/graph.js';
import { markTask } from '../../tasks/registry.js';
import type { Task } from '../../tasks/types.js';
import { changeFiles } from '../workspace/change-files.js';
import { requireUnclaimed } from '../workspace/claim.js';
import { moveBranch, unlock } from '../workspace/git-writes.js';
import { identityFor } from '../workspace/identity.js';
import { importPathsFor } from '../workspace/import-paths.js';
import { plainLocation } from '../workspace/location.js';
import { notingOutputs } from '../workspace/recapture.js';
import { isWithin } from '../workspace/roles.js';
import { setUpWorktree } from '../workspace/set-up.js';
import { hasGit, workDirOf, type GitWorkDir } from '../workspace/work-dir.js';
import { addWorktree, removeWorktree } from '../workspace/worktrees.js';
import { gitIn, runShell } from '../exec/command.js';
import { followInIndex } from '../landing/commit.js';
import { findProgressFile } from '../plan/project-files.js';
import type { KnownTask, ProjectTasks } from '../plan/project-tasks.js';
import { TITLE_CHARS } from '../plan/stand-ins.js';
import { readTaskText, writeTaskText } from '../plan/task-source.js';
import { tasksOf } from '../plan/tracking.js';
import { addDecision } from '../store/decisions.js';
import { checkoutPath } from '../store/paths.js';
import { BLANK_STATE, type PhaseContext } from '../store/phase-state.js';
import { unendedRuns, type RunRecord } from '../store/run-record.js';
import { Run } from '../store/run.js';
import { configuredChecks } from '../verify/baseline.js';
import { commitsOf, UNDO_TRAILER, type TaskCommit } from './commits.js';
import { revertedTree } from './revert.js';

export interface Undone {
  branch: string | null;
  reverted: { commit: string; subject: string }[];
  /** Null if no file changed. */
  commit: string | null;
  reopened: boolean;
  /** Tasks that depend on it, directly or not. They stay as they are. */
  dependants: Pick<Task, 'id' | 'title' | 'done'>[];
  checks: { command: string; passed: boolean; output: string }[];
  notes: string[];
}

/** The settings and limits of a run, with files that are kept apart from those of real runs. */
class UndoRun extends Run {
  override path(...parts: string[]): string {
    return checkoutPath(this.ref.loop, 'undo', this.ref.run, ...parts);
  }
}

function allDependants(tasks: Task[], task: Task): Undone['dependants'] {
  const direct = dependantsOf(tasks);
  const found = new Set([task]);
  for (const { id } of found) for (const each of direct.get(id) ?? []) found.add(each);
  return [...found].slice(1).map(({ id, title, done }) => ({ id, title, done }));
}

function messageFor({ name }: KnownTask, commits: TaskCommit[], reason: string): string {
  const subject = commits[0] ? `Revert "${commits[0].subject}"` : `Reopen ${name.id ?? name.title}`;
  const reverts = commits.map(({ commit }) => `This reverts commit ${commit}.`).join('\n');
  const paragraphs = [subject, oneLine(reason), reverts, `${UNDO_TRAILER}: ${name.id ?? name.title}`];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

function gitWorkDirOf(context: PhaseContext): GitWorkDir {
  const workDir = workDirOf(context);
  if (!hasGit(workDir)) throw new RalphError('undo needs a git repository.');
  return workDir;
}

async function runChecksIn(run: Run, workDir: GitWorkDir): Promise<Undone['checks']> {
  const checks: Undone['checks'] = [];
  for (const { command } of configuredChecks(run, workDir.dir)) {
    const { passed, excerpt } = await runShell(run, workDir, run.path(`check-${checks.length}`), command);
    checks.push({ command: run.redact(command), passed, output: run.redact(excerpt) });
  }
  return checks;
}

async function undoIn(context: PhaseContext, known: KnownTask, commits: TaskCommit[], reason: string): Promise<Undone> {
  const { run, state } = context;
  const workDir = gitWorkDirOf(context);
  const { git, roles, dir, root } = workDir;
  const { head, files } = await readStatus(git);
  if (!head) throw new RalphError('This branch has no commit.');
  const { tree, conflicts } = await revertedTree(workDir, head, commits);
  if (conflicts.length > 0) {
    const byHand = `git revert ${commits.map(({ commit }) => commit.slice(0, 7)).join(' ')}`;
    throw new RalphError(
      `Nothing was changed: later commits build on ${known.id} in ${listSome(conflicts)}. Undo those first, or settle the conflict yourself with \`${byHand}\`.`,
    );
  }
  const changed = pathsOf(await changesBetween(git, head, tree));
  const overlaps = (path: string): boolean => changed.some((each) => isWithin(path, each) || isWithin(each, path));
  const dirty = pathsOf(files).filter(overlaps);
  if (dirty.length > 0)
    throw new RalphError(
      `Nothing was changed: you have uncommitted edits in ${listSome(dirty)}. Commit or stash them.`,
    );

  const text = readTaskText(dir, state.taskFile);
  const planned = tasksOf(state.taskFile, text);
  const nameOf = ({ id, hasOwnId, title }: Task): KnownTask['name'] => ({
    id: hasOwnId ? id : null,
    title: run.safe(title, TITLE_CHARS),
  });
  const task = planned.find((each) => known.matches(nameOf(each)));
  const reopened = state.taskFile && text && task?.done ? markTask(state.taskFile, text, task.id, false) : null;
  const isPlan = (path: string): boolean =>
    state.taskFile !== null && isWithin(path, relative(root, join(dir, state.taskFile)));
  const hasPlanEdits = pathsOf(files).some(isPlan);

  await unlock(workDir);
  let commit: string | null = null;
  try {
    const left = await changeFiles(workDir, head, tree);
    if (left.length > 0) throw new RalphError(`Nothing was changed: other files are in the way of ${listSome(left)}.`);
    writeTaskText(dir, state.taskFile, reopened);
    const plan = hasPlanEdits
      ? []
      : pathsOf((await readStatus(git)).files).filter((path) => isPlan(path) && roles.isManaged(path));
    const whole = await buildTree(git, tree, (env) => stage(git, plan, env));
    if (!(await git.hasSameTree(head, whole))) {
      commit = await commitTree(git, whole, [head], messageFor(known, commits, reason), { signed: true });
      if (!(await moveBranch(workDir, head, commit, 'undo')))
        throw new RalphError('Nothing was changed: the branch moved meanwhile. Try again.');
    }
  } catch (error) {
    await changeFiles(workDir, tree, head);
    if (reopened) writeTaskText(dir, state.taskFile, text);
    throw error;
  }
  addDecision(run.ref.loop, run.ref.run, known.name, {
    kind: 'undo',
    commits: commits.map((each) => each.commit),
    reason,
  });
  await followInIndex(workDir, head, commit ?? head);
  return {
    branch: workDir.repo.branch,
    commit,
    reopened: reopened !== null,
    reverted: commits.map((each) => ({ commit: each.commit, subject: each.subject })),
    dependants: task ? allDependants(planned, task) : [],
    checks: await notingOutputs(workDir, () => runChecksIn(run, workDir)),
    notes:
      reopened && hasPlanEdits ? [`${state.taskFile} has edits of yours, so it is changed and not committed.`] : [],
  };
}

/** For work that a `--worktree` run left on a branch which is not checked out. */
async function onBranch(
  users: PhaseContext,
  branch: string,
  work: (context: PhaseContext) => Promise<Undone>,
): Promise<Undone> {
  const { run, location } = users;
  const { git, root: userRoot } = gitWorkDirOf(users);
  const root = run.path('worktree');
  await addWorktree(git, root, branch);
  try {
    const [dir, repo] = [join(root, relative(userRoot, location.dir)), await findRepository(root, run.env)];
    const variables = await importPathsFor(root, userRoot, location.dir, run.env);
    const context = { ...users, location: { ...location, dir, repo, userRoot, variables } };
    await setUpWorktree(run, workDirOf(context), git);
    return await work(context);
  } finally {
    await removeWorktree(git, root);
  }
}

/** `record` gives the settings. It is no run of its own, and is not saved. */
export async function undoTask(
  record: RunRecord,
  project: ProjectTasks,
  known: KnownTask,
  reason: string,
): Promise<Undone> {
  const run = new UndoRun({ ...record, phases: ['build'] }, 'build');
  const repo = await findRepository(record.dir, run.env);
  if (!repo) throw new RalphError('undo needs a git repository.');
  if (unendedRuns(record.loop).length > 0)
    throw new RalphError('A loop is running in this checkout. End it with `ralph-client stop`, then undo.');
  const location = { ...plainLocation(record.dir, repo), identity: await identityFor(gitIn(run, repo.root)) };
  requireUnclaimed(location.claim);
  const unfinished = unfinishedOperation(repo.gitDir);
  if (unfinished) throw new RalphError(`A ${unfinished} is in progress in ${repo.root}. Finish or abort it first.`);

  const { taskFile } = project;
  const state = { ...BLANK_STATE, taskFile, progressFile: findProgressFile(record.dir, run.settings(), taskFile) };
  const context = { run, location, state };
  const git = gitIn(run, repo.root);
  try {
    const here = await commitsOf(git, 'HEAD', known);
    if (here.length > 0) return await undoIn(context, known, here, reason);
    const builtIn = known.attempts.findLast(({ commit }) => commit)?.run;
    const branch = project.runs.find((each) => each.run === builtIn)?.branch;
    const tip = branch && branch !== repo.branch ? await git.resolve(`refs/heads/${branch}`) : null;
    const there = tip && !known.task?.done ? await commitsOf(git, tip, known) : [];
    if (branch && there.length > 0) return await onBranch(context, branch, (own) => undoIn(own, known, there, reason));
    throw new RalphError(
      known.task?.done
        ? `No commit of ${known.id} is on this branch; it may have been squashed or done by hand. Revert its work with git, and open it in ${taskFile}.`
        : `${known.id} has no commit to undo.`,
    );
  } finally {
    rmSync(run.path(), { recursive: true, force: true });
  }
}
