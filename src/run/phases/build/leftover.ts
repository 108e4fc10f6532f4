// Work that an earlier run left, or that a person brought back from one of our refs, is its task's and not the user's.
import { changesBetween, pathsOf } from '../../../host/git/trees.js';
import { editedAmong } from '../../workspace/change-files.js';
import { forgetWork, readLeftover, updateLeftover } from '../../workspace/leftover.js';
import { byPath, readFolder } from '../../workspace/read-folder.js';
import { listKeptWork } from '../../workspace/refs.js';
import type { GitWorkDir } from '../../workspace/work-dir.js';
import { REPAIR, TITLE_CHARS } from '../../plan/stand-ins.js';
import { tasksByKey } from '../../plan/tracking.js';
import { listKeptCalls, setKeptCall } from '../../store/kept-calls.js';
import { withFeedback, type PhaseContext, type PhaseState } from '../../store/phase-state.js';

const GONE = 'earlier';

/** By title, the keys of the open tasks. */
function openTasks({ run, state }: PhaseContext): Map<string, string> {
  const open = [...tasksByKey(state.taskFile, state.tasks)].filter(([, { done }]) => !done);
  return new Map(open.reverse().map(([key, { title }]) => [run.safe(title, TITLE_CHARS), key]));
}

/** Takes uncommitted files for a task's work if all that one of its refs changes is changed, and some of it exactly so. */
async function claimRecovered(workDir: GitWorkDir, open: Map<string, string>): Promise<void> {
  const dirty = byPath((await readFolder(workDir)).files);
  if (dirty.size === 0) return;
  for (const { commit, parent, title } of await listKeptWork(workDir)) {
    const changes = open.has(title) ? await changesBetween(workDir.git, parent, commit) : [];
    if (changes.length === 0 || !changes.every(({ path }) => dirty.has(path))) continue;
    const isStaged = changes.some(({ path, to }) => dirty.get(path)?.index === to);
    if (!isStaged && (await editedAmong(workDir, parent, commit)).length === changes.length) continue;
    // With no stamps each file counts as edited by a person, and is protected as theirs.
    return updateLeftover(workDir, { unlanded: { paths: pathsOf(changes), shared: [] }, stamps: {}, commit, title });
  }
}

/** Finds the task of the work that waits in the folder, by its title, and puts it first. */
export async function reclaimWork(context: PhaseContext, workDir: GitWorkDir): Promise<PhaseState> {
  const { run, state } = context;
  const open = openTasks(context);
  const hasTasks = tasksByKey(state.taskFile, state.tasks).size > 0;
  for (const { title } of hasTasks ? listKeptCalls(run.ref.loop) : []) {
    if (!open.has(title) && title !== REPAIR.title) setKeptCall(run.ref.loop, title, null);
  }
  const { paths } = readLeftover(workDir).unlanded;
  // A person may have committed it or thrown it away.
  if (paths.length > 0 && !(await readFolder(workDir)).files.some(({ path }) => paths.includes(path)))
    forgetWork(workDir);
  if (readLeftover(workDir).unlanded.paths.length === 0) await claimRecovered(workDir, open);

  const { title } = readLeftover(workDir);
  const key = title && open.get(title);
  updateLeftover(workDir, { owner: !title || title === REPAIR.title || !hasTasks ? null : (key ?? GONE) });
  return key ? withFeedback(state, key, 'An earlier run began this task and did not finish it.') : state;
}
