// What a call did to the plan. Its tick is taken out of the folder at once, and comes back only with its commit.
import { join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { writePrivate } from '../../host/files.js';
import { readStatus } from '../../host/git/status.js';
import { relativePath } from '../../host/paths.js';
import { RalphError } from '../../loop/errors.js';
import type { FinishedCall } from '../agent/finished-call.js';
import { isWithin } from '../workspace/roles.js';
import { judgeEdit, unticked, type EditVerdict } from '../plan/judge-edit.js';
import { readTaskText } from '../plan/task-source.js';
import { marked, newlyDone, track } from '../plan/tracking.js';
import { maybeText, texts } from '../store/fact-schemas.js';
import { planEditSchema } from '../store/kept-calls.js';

export const judgedPlanSchema = z.object({
  edit: planEditSchema,
  /** What the folder's plan is to be changed to meanwhile; null to leave it. */
  write: maybeText,
  /** Why the agent's version was not kept. */
  fault: maybeText,
  flags: texts,
});
type JudgedPlan = z.infer<typeof judgedPlanSchema>;

/** A version that breaks a rule is saved in the iteration's folder. */
function judgeFile({ workDir, iteration, before }: FinishedCall, file: string): EditVerdict & { text: string | null } {
  let text: string | null = null;
  let verdict: EditVerdict;
  try {
    text = readTaskText(workDir.dir, file);
    verdict = judgeEdit(file, before.tasks, text, iteration.assignment.task.key, iteration.name);
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    verdict = { tasks: before.tasks, fault: `it could not be read: ${error.message}`, flags: [] };
  }
  if ((verdict.fault ?? verdict.flags[0]) && text !== null)
    writePrivate(join(iteration.dir, 'refused-task-file'), text);
  return { ...verdict, text };
}

/** The plan in the folder may be another branch's, or in the middle of a merge, so only the agent's own tick is touched. */
async function underSurprise({ workDir, iteration, before }: FinishedCall, file: string): Promise<JudgedPlan> {
  const { key } = iteration.assignment.task;
  const left = before.tasks.text;
  const untouched = {
    edit: { left, wanted: left, unticked: left, ticked: false },
    write: null,
    fault: null,
    flags: [],
  };
  try {
    const now = track(file, before.tasks, readTaskText(workDir.dir, file), iteration.name);
    if (!newlyDone(file, before.tasks, now).has(key)) return untouched;
    const place = relativePath(workDir.root, resolve(workDir.dir, file));
    const isDirty = workDir.git && (await readStatus(workDir.git)).files.some(({ path }) => isWithin(path, place));
    const wanted = marked(file, before.tasks, [key], true, iteration.name).text;
    const write = isDirty ? marked(file, now, [key], false, iteration.name).text : null;
    return { ...untouched, edit: { ...untouched.edit, wanted, ticked: true }, write };
  } catch (error) {
    if (error instanceof RalphError) return untouched;
    throw error;
  }
}

export async function judgePlan(finished: FinishedCall, surprised: boolean): Promise<JudgedPlan> {
  const { state, before, iteration, workplace } = finished;
  const file = state.taskFile;
  if (file === null)
    return { edit: { left: null, wanted: null, unticked: null, ticked: false }, write: null, fault: null, flags: [] };
  if (surprised) return underSurprise(finished, file);
  const { key } = iteration.assignment.task;
  const { tasks, fault, flags, text } = judgeFile(finished, file);
  const open = unticked(file, before.tasks, tasks, key, iteration.name).text;
  const ticked = newlyDone(file, before.tasks, tasks).has(key);
  const edit = { left: workplace.isInPlace ? open : before.tasks.text, wanted: tasks.text, unticked: open, ticked };
  return { edit, write: open === text ? null : open, fault, flags };
}
