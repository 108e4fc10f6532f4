// The tick and the progress entry, which are written for a commit and taken back if it is not made.
import { resolve } from 'node:path';
import { RalphError } from '../../loop/errors.js';
import { clip, oneLine } from '../../loop/format.js';
import { assignedTask, type FinishedCall } from '../agent/finished-call.js';
import { gitIn } from '../exec/command.js';
import { carryEdit } from '../plan/carry.js';
import { addEntry, removeEntry } from '../plan/progress.js';
import { readTaskText, writeTaskText } from '../plan/task-source.js';
import { marked, taskName, track } from '../plan/tracking.js';
import type { TrackedTasks } from '../store/phase-state.js';
import { allPass } from '../verify/check-result.js';
import type { Validation } from '../verify/validate.js';

type Judged = Pick<Validation, 'claimed' | 'results' | 'candidate' | 'unsettled'>;

/** Why the checks do not vouch for the commit; null when they do. */
export function doubtAbout({ results, candidate, unsettled }: Judged): string | null {
  if (results.length === 0) return 'no checks are known';
  if (!allPass(results)) return 'a check does not pass yet';
  if (candidate.withheld.length > 0) return 'the checks pass, but not all of the work could be committed';
  return unsettled ? 'its files kept changing while the checks ran' : null;
}

export function acceptedSummary(judged: Judged): string {
  const doubt = doubtAbout(judged);
  return `${judged.claimed ? 'Done' : 'Not finished yet'}, ${doubt ? `unverified: ${doubt}` : 'and the checks pass'}.`;
}

function entryOf(finished: FinishedCall, validation: Validation): string {
  const task = assignedTask(finished);
  const name = clip(oneLine(task ? taskName(task) : finished.iteration.assignment.task.title), 120);
  const entry = `[ralph] ${name}: ${acceptedSummary(validation)}`;
  return [validation.progressNotes, finished.run.redact(entry)].filter(Boolean).join('\n');
}

function currentTasks({ location, state, iteration }: FinishedCall): TrackedTasks {
  const text = readTaskText(location.dir, state.taskFile) ?? state.tasks.text;
  return track(state.taskFile, state.tasks, text, `${iteration.name}u`);
}

/** Doing it again changes nothing. Returns notes. */
export async function writeBooks(finished: FinishedCall, validation: Validation): Promise<string[]> {
  const { run, location, state, iteration } = finished;
  const { taskFile: file, progressFile } = state;
  const hasWork = validation.changed || validation.candidate.work.paths.length > 0;
  if (progressFile && hasWork) addEntry(resolve(location.dir, progressFile), entryOf(finished, validation));
  if (file === null) return [];
  const current = currentTasks(finished);
  const target = {
    file,
    current,
    key: iteration.assignment.task.key,
    tag: iteration.name,
    scratchDir: iteration.path('plan'),
  };
  const { tasks, notes } = await carryEdit(gitIn(run, location.dir), target, validation.plan.edit);
  if (tasks.text !== current.text) writeTaskText(location.dir, file, tasks.text);
  return notes;
}

export function takeBackBooks(finished: FinishedCall, validation: Validation): void {
  const { location, state, iteration } = finished;
  const { taskFile: file, progressFile } = state;
  const { left, wanted, ticked } = validation.plan.edit;
  if (progressFile) removeEntry(resolve(location.dir, progressFile), entryOf(finished, validation));
  if (file === null) return;
  try {
    const current = currentTasks(finished);
    const keys = ticked ? [iteration.assignment.task.key] : [];
    const text = current.text === wanted ? left : marked(file, current, keys, false, iteration.name).text;
    if (text !== current.text) writeTaskText(location.dir, file, text);
  } catch (error) {
    // A person has the plan in the middle of a merge.
    if (!(error instanceof RalphError)) throw error;
  }
}
