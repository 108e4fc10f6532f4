// Matches the saved work of earlier runs with this run's tasks. A task's key is valid only within one run.
import { existsSync } from 'node:fs';
import { changesBetween, pathsOf } from '../../../host/git/trees.js';
import { shortHash } from '../../../host/home.js';
import { compareFiles } from '../../git/change-files.js';
import { listSavedWork } from '../../git/refs.js';
import { FREE_KEY, REPAIR, TITLE_CHARS } from '../../plan/built-in-tasks.js';
import { tasksByKey, tasksOf } from '../../plan/tracking.js';
import type { TaskName } from '../../store/decisions.js';
import { runPath } from '../../store/paths.js';
import { withFeedback, type PhaseContext, type PhaseState } from '../../store/phase-state.js';
import { listSavedCandidates, needsNoCall, updateSavedCandidates } from '../../store/saved-candidates.js';
import { forgetWork, readOwnership, stampsOf, updateOwnership } from '../../workspace/ownership.js';
import { byPath, readFolder } from '../../workspace/read-folder.js';
import { hasGit, workDirOf, type GitWorkDir } from '../../workspace/work-dir.js';
import { openTitles } from './blocked-tasks.js';

/** The key of work whose task this run does not have. */
const GONE = 'earlier';

/** This run's key for a task that is not done. */
function keyOf(context: PhaseContext, name: Pick<TaskName, 'title'> & Partial<TaskName>): string | undefined {
  const { state } = context;
  const tasks = tasksByKey(state.taskFile, state.tasks);
  const isUsed = (key: string): boolean => key !== FREE_KEY || tasks.size === 0;
  const keys = openTitles(context).flatMap(([key, title]) => (title === name.title && isUsed(key) ? key : []));
  return keys.find((key) => tasks.get(key)?.id === name.id) ?? keys[0];
}

/** A task that is done needs none. One that this plan lacks may be another plan's, and keeps its own while its run is on record. */
function matchSavedCandidates(context: PhaseContext, heldTitle: string | undefined): void {
  const { run, state } = context;
  const titles = new Set(tasksOf(state.taskFile, state.tasks.text).map(({ title }) => run.safe(title, TITLE_CHARS)));
  updateSavedCandidates(run.ref.loop, (all) => {
    const matched = all.flatMap((saved) => {
      const key = keyOf(context, saved.task);
      // The checks may fail for quite another reason by now.
      if (key === REPAIR.key && saved.state === 'unfinished' && heldTitle !== saved.task.title) return [];
      if (key) return { ...saved, key };
      const isWanted = !titles.has(saved.task.title) && existsSync(runPath({ loop: run.ref.loop, run: saved.run }));
      return isWanted ? { ...saved, key: `${GONE}-${shortHash(JSON.stringify(saved.task))}` } : [];
    });
    return matched.filter((saved) => matched.findLast(({ key }) => key === saved.key) === saved);
  });
}

/** Takes uncommitted files for a task's work if all that one of its refs changes is changed, and some of it exactly so. */
async function claimRecovered(context: PhaseContext, workDir: GitWorkDir): Promise<void> {
  const dirty = byPath((await readFolder(workDir)).files);
  if (dirty.size === 0) return;
  for (const { commit, parent, title } of await listSavedWork(workDir.git)) {
    const changes = keyOf(context, { title }) ? await changesBetween(workDir.git, parent, commit) : [];
    if (changes.length === 0 || !changes.every(({ path }) => dirty.has(path))) continue;
    const isStaged = changes.some(({ path, to }) => dirty.get(path)?.index === to);
    if (!isStaged && (await compareFiles(workDir, changes)).edited.length === changes.length) continue;
    // With no stamps each file counts as edited by a person, and is protected as theirs.
    return updateOwnership(workDir, { unlanded: { paths: pathsOf(changes), shared: [] }, stamps: {}, commit, title });
  }
}

/** The task of the work that waits in the folder, or that a person has brought back from one of our refs. */
async function matchWaitingWork(context: PhaseContext, workDir: GitWorkDir): Promise<string | undefined> {
  const { unlanded, title: known, outputs } = readOwnership(workDir);
  if (unlanded.paths.length + Object.keys(outputs).length > 0) {
    const { files } = await readFolder(workDir);
    updateOwnership(workDir, { outputs: stampsOf(files.filter(({ path, stamp }) => outputs[path] === stamp)) });
    // A person has committed it or thrown it away, so it does not come back by itself.
    if (unlanded.paths.length > 0 && !files.some(({ path }) => unlanded.paths.includes(path))) {
      updateSavedCandidates(workDir.loop, (all) =>
        all.map((saved) =>
          saved.task.title === known && !needsNoCall(saved) ? { ...saved, state: 'set-aside' } : saved,
        ),
      );
      forgetWork(workDir);
    }
  }
  if (readOwnership(workDir).unlanded.paths.length === 0) await claimRecovered(context, workDir);
  const { title } = readOwnership(workDir);
  const id = listSavedCandidates(workDir.loop).findLast(({ task }) => task.title === title)?.task.id;
  updateOwnership(workDir, { owner: title ? (keyOf(context, { title, id }) ?? GONE) : null });
  return title;
}

/** A task that was begun goes first. */
export async function matchEarlierWork(context: PhaseContext): Promise<PhaseState> {
  const workDir = workDirOf(context);
  matchSavedCandidates(context, hasGit(workDir) ? await matchWaitingWork(context, workDir) : undefined);
  const { owner } = readOwnership(workDir);
  const begun = owner && owner !== GONE;
  return begun
    ? withFeedback(context.state, owner, 'An earlier run began this task and did not finish it.')
    : context.state;
}
