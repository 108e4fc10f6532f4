// Where an assignment's agent works: the checkout, the run's worktree or a lane.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readSlice } from '../../host/files.js';
import { pathsOf } from '../../host/git/trees.js';
import { copyEntry } from '../../host/put-files.js';
import { RalphError } from '../../loop/errors.js';
import type { TaskRef } from '../../loop/facts.js';
import { listSome } from '../../loop/format.js';
import { tipOf } from '../git/branch-and-index.js';
import { changeFiles, compareFiles } from '../git/change-files.js';
import { savedWorkOn } from '../git/move-work.js';
import { resetWorktree } from '../git/worktrees.js';
import { writeTaskText } from '../plan/task-source.js';
import { limitsOf } from '../store/budget.js';
import type { PhaseContext } from '../store/phase-state.js';
import { findSavedCandidate } from '../store/saved-candidates.js';
import { NO_WORK } from '../store/work.js';
import type { Capture } from './capture.js';
import { copyHooks } from './copied-files.js';
import { usersDependencies } from './dependencies.js';
import { findLane, openLane } from './lanes.js';
import { forgetWork, leaveWork, notingOutputs, readOwnership, updateOwnership } from './ownership.js';
import { readFolder } from './read-folder.js';
import { requireSetUp, setUp, undoSetUp } from './set-up.js';
import { codeChanges, describeSaved, takeOutWaitingWork, unstage } from './take-out.js';
import { hasGit, mainOf, requireGit, usersFolderOf, workDirOf, type GitWorkDir, type WorkDir } from './work-dir.js';

/** What a call on a task starts from. */
export interface Start {
  task: TaskRef;
  /** The ref of its saved candidate, if it goes on from that. */
  ref: string | null;
  /** Whether its earlier work must go, even if the folder still holds it. */
  isAfresh: boolean;
}

export interface Workplace {
  /** Whether the agent works on the run's own plan and progress file, and not on copies. */
  isInPlace: boolean;
  /** Readies the folder for a call. Returns what a person should know. */
  begin(start: Start): Promise<string[]>;
  /** The folder, once it has been readied. */
  workDir(): WorkDir;
  /** What the agent added to a copy of the progress file, after its first `bytes`. */
  progressNotes(bytes: number): string;
  /** Leaves the folder so that nothing in it is needed any more, whatever becomes of the work. */
  end(captured: Capture, task: TaskRef): Promise<void>;
}

const MOST_NOTE_BYTES = 2 ** 16;

/** Work that waits in a folder belongs to one task, and never goes into another's commit. */
export async function takeOutOtherWork(workDir: WorkDir, key: string): Promise<string[]> {
  const { owner, title } = readOwnership(workDir);
  if (!owner || owner === key) return [];
  const saved = await takeOutWaitingWork(workDir, { name: `unfinished-${owner}`, subject: 'Unfinished work' });
  return saved ? [`Another task came first, so the unfinished work on "${title}" ${describeSaved(saved)}`] : [];
}

/** Puts saved work into the folder as the task's own. Only a lane takes conflicts, which its agent then resolves. */
async function putIn(workDir: GitWorkDir, ref: string, task: TaskRef): Promise<string[]> {
  const afresh = (why: string): string[] => [`"${task.title}" did not start from ${ref}, because ${why}.`];
  const moved = await savedWorkOn(workDir.git, await workDir.git.resolve('HEAD'), ref);
  if (!moved) return afresh('that ref is gone');
  const changes = await codeChanges(workDir, moved.base, moved.commit);
  if (workDir.kind === 'lane') await workDir.git.run(['read-tree', '--reset', '-u', moved.commit]);
  else {
    const inTheWay = [...moved.conflicts, ...pathsOf((await compareFiles(workDir, changes)).edited)];
    if (inTheWay.length > 0) return afresh(`it conflicts with newer edits in ${listSome([...new Set(inTheWay)])}`);
    await changeFiles(workDir, changes);
  }
  const { files } = await readFolder(workDir);
  leaveWork(workDir, { work: { paths: pathsOf(changes), shared: [] }, files, commit: moved.commit }, task);
  return [];
}

/** Work that breaks the set-up is fixed by its agent. Without such work, a set-up that fails ends the run. */
export async function setUpForAgent(context: PhaseContext, workDir: WorkDir): Promise<void> {
  const supply = { dependencies: await usersDependencies(context), mayInstall: true };
  const { failure } = await notingOutputs(workDir, () => setUp(context, workDir, supply));
  if (!context.run.record.mayBeginBroken && readOwnership(workDir).unlanded.paths.length === 0) requireSetUp(failure);
}

function inPlace(context: PhaseContext): Workplace {
  const workDir = workDirOf(context);
  return {
    isInPlace: true,
    async begin({ task, ref, isAfresh }) {
      const notes = await takeOutOtherWork(workDir, task.key);
      if (isAfresh)
        await takeOutWaitingWork(workDir, { name: `rejected-${task.key}`, subject: `Rejected: ${task.title}` });
      const isEmpty = readOwnership(workDir).unlanded.paths.length === 0;
      if (ref && isEmpty && hasGit(workDir)) notes.push(...(await putIn(workDir, ref, task)));
      if (workDir.kind === 'worktree' && context.run.settings().setup) await setUpForAgent(context, workDir);
      return notes;
    },
    workDir: () => workDir,
    progressNotes: () => '',
    async end({ candidate, surprise, hasStaged }, task) {
      if (hasGit(workDir) && hasStaged && !surprise) await unstage(workDir, candidate.work);
      leaveWork(workDir, candidate, task);
    },
  };
}

function inLane(context: PhaseContext, number: number): Workplace {
  const { run, location, state } = context;
  const workDir = (): GitWorkDir => {
    const lane = findLane(context, number);
    if (!lane) throw new RalphError(`The worktree of lane ${number + 1} is gone.`);
    return lane;
  };

  /** On the newest commit, with the task's saved work and with today's plan. */
  async function begin({ task, ref }: Start): Promise<string[]> {
    const main = mainOf(context);
    const lane = await openLane(context, number, (await tipOf(main)) ?? 'HEAD');
    const { owner } = readOwnership(lane);
    // What was built from another task's work, which never landed, would mislead this agent.
    if (owner && owner !== task.key && findSavedCandidate(run.ref.loop, owner)) {
      await undoSetUp(run, lane);
      await lane.git.run(['clean', '--quiet', '-fdX']);
      await copyHooks(requireGit(usersFolderOf(context)), lane.root);
    }
    forgetWork(lane);
    const notes = ref ? await putIn(lane, ref, task) : [];
    // On a pool the agent works in a copy of the lane, which its host sets up.
    if (!limitsOf(run).pool) await setUpForAgent(context, lane);
    writeTaskText(lane.dir, state.taskFile, state.tasks.text);
    const progress = state.progressFile && join(location.dir, state.progressFile);
    if (progress && existsSync(progress)) copyEntry(progress, join(lane.dir, state.progressFile ?? ''));
    return notes;
  }

  return {
    isInPlace: false,
    begin,
    workDir,
    progressNotes: (bytes) =>
      state.progressFile ? readSlice(resolve(workDir().dir, state.progressFile), bytes, MOST_NOTE_BYTES).trim() : '',
    async end({ candidate }, task) {
      await resetWorktree(workDir(), candidate.commit ?? 'HEAD');
      updateOwnership(workDir(), { unlanded: NO_WORK, stamps: {}, owner: task.key, title: task.title });
    },
  };
}

export const workplaceOf = (context: PhaseContext, lane: number | null): Workplace =>
  lane === null ? inPlace(context) : inLane(context, lane);
