// Where an assignment's agent works. It is chosen once, and the steps do not ask again which it is.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { copyEntry } from '../../host/put-files.js';
import { readSlice } from '../../host/files.js';
import { RalphError } from '../../loop/errors.js';
import type { TaskRef } from '../../loop/facts.js';
import { writeTaskText } from '../plan/task-source.js';
import type { PhaseContext } from '../store/phase-state.js';
import type { Candidate } from '../store/work.js';
import { findLane, mainOf, openLane } from './lanes.js';
import { forgetWork, leaveWork, readLeftover, updateLeftover } from './leftover.js';
import { resetLane, restack } from './restack.js';
import { describeSaved, freezeLeftover, parkLeftover } from './save.js';
import { requireInstalled, tryInstall } from './set-up.js';
import { branchRefOf } from './git-writes.js';
import { workDirOf, type GitWorkDir, type WorkDir } from './work-dir.js';

export interface Workplace {
  /** Whether the agent works on the run's own plan and progress file, and not on copies. */
  isInPlace: boolean;
  /** Readies the folder for a call on the task. Returns what a person should know. */
  begin(task: TaskRef): Promise<string[]>;
  /** The folder, once it has been readied. */
  workDir(): WorkDir;
  /** What the agent added to a copy of the progress file, after its first `bytes`. */
  progressNotes(bytes: number): string;
  /** Leaves a candidate that is kept on a ref to wait for the iteration that lands it. */
  hold(candidate: Candidate, task: TaskRef): Promise<void>;
}

const MOST_NOTE_BYTES = 2 ** 16;

/** Work that waits in a folder belongs to one task, and never goes into another's commit. */
async function parkOtherWork(workDir: WorkDir, key: string): Promise<string[]> {
  const { owner, title } = readLeftover(workDir);
  if (!owner || owner === key) return [];
  const saved = await parkLeftover(workDir, { name: `unfinished-${owner}`, subject: 'Unfinished work' });
  return saved ? [`Another task came first, so the unfinished work on "${title}" ${describeSaved(saved)}`] : [];
}

function inPlace(context: PhaseContext): Workplace {
  const workDir = workDirOf(context);
  return {
    isInPlace: true,
    begin: (task) => parkOtherWork(workDir, task.key),
    workDir: () => workDir,
    progressNotes: () => '',
    hold: (candidate, task) => Promise.resolve(leaveWork(workDir, candidate, task)),
  };
}

function inLane(context: PhaseContext, number: number): Workplace {
  const { run, location, state } = context;
  const workDir = (): GitWorkDir => {
    const lane = findLane(context, number);
    if (!lane) throw new RalphError(`The worktree of lane ${number + 1} is gone.`);
    return lane;
  };

  /** On the newest commit, with the task's earlier work if the lane holds any, and with today's plan. */
  async function begin(task: TaskRef): Promise<string[]> {
    const [lane, main] = [await openLane(context, number), mainOf(context)];
    const notes = await parkOtherWork(lane, task.key);
    const tip = (await main.git.resolve(branchRefOf(main))) ?? 'HEAD';
    const earlier = readLeftover(lane).leaving ?? (await freezeLeftover(lane));
    if (!earlier) await resetLane(lane, null, tip);
    else if (earlier.base !== tip) {
      updateLeftover(lane, { leaving: earlier });
      // A conflict is left for the merge queue, which tells the agent of it.
      const moved = await restack(run, lane, earlier, tip);
      const back = moved.conflicts.length > 0 && earlier.base;
      leaveWork(lane, (back ? await restack(run, lane, earlier, back) : moved).candidate, task);
    }
    await (earlier ? tryInstall : requireInstalled)(run, lane);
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
    async hold({ commit, base }) {
      await resetLane(workDir(), commit, base ?? 'HEAD');
      forgetWork(workDir());
    },
  };
}

export const workplaceOf = (context: PhaseContext, lane: number | null): Workplace =>
  lane === null ? inPlace(context) : inLane(context, lane);
