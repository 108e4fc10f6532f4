// Takes a task's work off its branch in one new commit, and opens the task again.
import type { Entry } from '../../host/git/trees.js';
import { oneLine } from '../../loop/format.js';
import { dependantsOf } from '../../tasks/graph.js';
import type { Task } from '../../tasks/types.js';
import { revertPatches } from '../git/merge.js';
import { land, type Change, type Destination } from '../landing/queue.js';
import { pathInGit } from '../plan/committed-files.js';
import { tasksOf } from '../plan/tracking.js';
import { mainOf, planFilesOf } from '../workspace/work-dir.js';
import { BY_TRAILER, UNDO_TRAILER } from './commits.js';
import {
  checksAfter,
  nothingChangedError,
  reportChecks,
  subjectOfDecision,
  type CheckReport,
  type DecisionRun,
} from './decision-run.js';
import { decideOnWork, draftReopened, planOn, tasksIn, type Family } from './landed-work.js';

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

function allDependants(tasks: Task[], undone: Task[]): Undone['dependants'] {
  const direct = dependantsOf(tasks);
  const found = new Set(undone);
  for (const { id } of found) for (const each of direct.get(id) ?? []) found.add(each);
  const isParent = ({ subtasks = [] }: Task): boolean => undone.some(({ id }) => subtasks.includes(id));
  return [...found]
    .filter((task) => !undone.includes(task) && !isParent(task))
    .map(({ id, title, done }) => ({ id, title, done }));
}

function messageFor({ members, commits }: Family, reason: string, by: string): string {
  const subject = `Revert "${commits[0]?.subject}"`;
  const reverts = commits.map(({ commit }) => `This reverts commit ${commit}.`).join('\n');
  const trailers = members.map((each) => `${UNDO_TRAILER}: ${each.name.id ?? each.name.title}`);
  return `${[subject, oneLine(reason), reverts, [...trailers, `${BY_TRAILER}: ${by}`].join('\n')].filter(Boolean).join('\n\n')}\n`;
}

function undoChange(target: Destination, family: Family, reason: string, by: string): Change {
  const { run, state } = target;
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
    decision: { id: run.ref.run, tasks: family.members.map(({ name }) => name), choice, by },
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
      return draftReopened(target, family, { tip, code: reverted.tree, message: messageFor(family, reason, by) });
    },
  };
}

async function undoOn(target: Destination, family: Family, reason: string, by: string): Promise<Undone> {
  const { run, state, location } = target;
  const { known, members, commits } = family;
  const plan = await planOn(target);
  const tasks = tasksIn(target, plan, members);
  const common = {
    branch: location.repo?.branch ?? null,
    dependants: allDependants(tasksOf(state.taskFile, plan), tasks),
  };
  const landing = await land(target, undoChange(target, family, reason, by));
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
        `later commits build on ${known.id} in ${paths}. Undo those first, or resolve the conflict yourself with \`${byHand}\`.`,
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

export function undoTask(run: DecisionRun, taskFile: string | null, id: string, reason: string): Promise<Undone> {
  return decideOnWork(run, { taskFile, id, verb: 'undo' }, (target, family) => undoOn(target, family, reason, run.by));
}
