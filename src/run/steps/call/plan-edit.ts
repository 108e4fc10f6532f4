// What a call did to the plan. Its tick is taken out of the folder at once, and comes back only with its commit.
import { join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { writePrivate } from '../../../host/files.js';
import { readStatus } from '../../../host/git/status.js';
import { isWithin, relativePath } from '../../../host/paths.js';
import { RalphError } from '../../../loop/errors.js';
import { readCommitted } from '../../plan/committed-files.js';
import { joinPlans } from '../../plan/join-plans.js';
import { judgeEdit, unticked, type EditVerdict } from '../../plan/judge-edit.js';
import { readTaskText } from '../../plan/task-source.js';
import { marked, newlyDone, track } from '../../plan/tracking.js';
import { NO_PLAN_EDIT, planEditSchema } from '../../store/candidates.js';
import { boolean, maybeText, texts } from '../../store/fact-schemas.js';
import type { TrackedTasks } from '../../store/phase-state.js';
import type { Capture } from '../../workspace/capture.js';
import { hasGit, planFilesOf } from '../../workspace/work-dir.js';
import type { CallInFolder } from './call-in-folder.js';

export const judgedPlanSchema = z.object({
  edit: planEditSchema,
  /** What the folder's plan is to be changed to meanwhile; null to leave it. */
  write: maybeText,
  /** Why the agent's version was not kept. */
  fault: maybeText,
  flags: texts,
  /** Whether the call changed the plan at all. */
  isChanged: z.optional(boolean),
});
type JudgedPlan = z.infer<typeof judgedPlanSchema>;

/** A version that breaks a rule is saved in the iteration's folder. */
function judgeFile(
  { workDir, iteration }: CallInFolder,
  file: string,
  before: TrackedTasks,
): EditVerdict & { text: string | null } {
  let text: string | null = null;
  let verdict: EditVerdict;
  try {
    text = readTaskText(workDir.dir, file);
    verdict = judgeEdit(file, before, text, iteration.assignment.task.key, iteration.name);
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    verdict = { tasks: before, fault: `it could not be read: ${error.message}`, flags: [] };
  }
  if ((verdict.fault ?? verdict.flags[0]) && text !== null)
    writePrivate(join(iteration.dir, 'refused-task-file'), text);
  return { ...verdict, text };
}

/** The plan in the folder may be another branch's, or in the middle of a merge, so only the agent's own tick is touched. */
async function underSurprise({ workDir, iteration, before }: CallInFolder, file: string): Promise<JudgedPlan> {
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

/** The plan from before the call, with what others' commits have done to it since: an undo, a landing or a pull. */
async function withOthersEdits(ended: CallInFolder, file: string, origin: string | null): Promise<TrackedTasks> {
  const { workDir, state, before, iteration } = ended;
  if (!hasGit(workDir) || origin === before.base.head || before.tasks.text === null) return before.tasks;
  try {
    const files = planFilesOf(workDir, state);
    const [base, ours] = [
      (await readCommitted(files, before.base.head)).plan,
      (await readCommitted(files, origin)).plan,
    ];
    if (ours === null || ours === base) return before.tasks;
    const { text } = await joinPlans(workDir.git, file, { ours, base, theirs: before.tasks.text });
    const joined = track(file, before.tasks, text, iteration.name);
    // A person's commit of everything may have taken the agent's own tick along.
    const { key } = iteration.assignment.task;
    return marked(file, joined, newlyDone(file, before.tasks, joined).has(key) ? [key] : [], false, iteration.name);
  } catch (error) {
    if (error instanceof RalphError) return before.tasks;
    throw error;
  }
}

export async function judgePlan(ended: CallInFolder, { surprise, candidate }: Capture): Promise<JudgedPlan> {
  const { state, iteration, workplace } = ended;
  const file = state.taskFile;
  if (file === null) return { edit: NO_PLAN_EDIT, write: null, fault: null, flags: [] };
  if (surprise !== null) return underSurprise(ended, file);
  const { key } = iteration.assignment.task;
  const before = await withOthersEdits(ended, file, candidate.origin);
  const { tasks, fault, flags, text } = judgeFile(ended, file, before);
  const open = unticked(file, before, tasks, key, iteration.name).text;
  const ticked = newlyDone(file, before, tasks).has(key);
  const edit = { left: workplace.isInPlace ? open : before.text, wanted: tasks.text, unticked: open, ticked };
  return { edit, write: open === text ? null : open, fault, flags, isChanged: tasks.text !== before.text };
}
