// Merges two branches that have each gone on with the plan. Git calls edits of neighbouring lines a conflict, and in
// the plan and the progress file every edit is one of those.
import * as z from 'zod/mini';
import { isWithin } from '../../host/paths.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { mergeCommits, mergeText, type Merged } from '../git/merge.js';
import { maybeText, text } from '../store/fact-schemas.js';
import { checkoutPath } from '../store/paths.js';
import { pathInGit, readCommitted, treeWithTexts, type PlanFiles } from './committed-files.js';
import { joinPlans } from './join-plans.js';

interface Branches {
  /** The commit of the branch that the loop worked on, and of the user's. */
  work: string;
  users: string;
  /** The user's plan as the work branch last took it, and as it is now, where those are not the committed ones. */
  plans?: { base: string | null; theirs: string | null };
}

export async function mergeBranches(
  files: PlanFiles,
  { work, users, plans }: Branches,
): Promise<Merged & { notes: string[] }> {
  const { git, taskFile } = files;
  const merged = await mergeCommits(git, users, work);
  const conflictsIn = (file: string | null): string[] => {
    const place = pathInGit(files, file);
    return merged.conflicts.filter((path) => place !== null && isWithin(path, place));
  };
  const [inPlan, inProgress] = [conflictsIn(taskFile), conflictsIn(files.progressFile)];
  if (!plans && inPlan.length + inProgress.length === 0) return { ...merged, notes: [] };

  const fork = (await git.attempt(['merge-base', users, work])).stdout;
  const [base, ours, theirs] = [
    await readCommitted(files, fork),
    await readCommitted(files, work),
    await readCommitted(files, users),
  ];
  const notes = { base: base.progress, ours: ours.progress, theirs: theirs.progress };
  const progress = inProgress.length > 0 ? await mergeText(git, notes, { keepBoth: true }) : null;
  const sides = plans ?? { base: base.plan, theirs: inPlan.length > 0 ? theirs.plan : null };
  const joined =
    taskFile && ours.plan && sides.theirs
      ? await joinPlans(git, taskFile, { ours: ours.plan, base: sides.base, theirs: sides.theirs })
      : null;
  const resolved = [...(joined ? inPlan : []), ...(progress === null ? [] : inProgress)];
  return {
    tree: await treeWithTexts(files, merged.tree, { plan: joined?.text ?? null, progress }),
    conflicts: merged.conflicts.filter((path) => !resolved.includes(path)),
    notes: joined?.notes ?? [],
  };
}

/** By branch, the user's plan as it was when that branch last took it. */
const plansTakenSchema = z.record(text, maybeText);
const plansTakenPath = (loop: string): string => checkoutPath(loop, 'plans-taken.json');

export const planTakenBy = (loop: string, branch: string): string | null =>
  readRecord(plansTakenPath(loop), plansTakenSchema)?.[branch] ?? null;

export function notePlanTaken(loop: string, branch: string, plan: string | null): void {
  writeRecord(plansTakenPath(loop), { ...readRecord(plansTakenPath(loop), plansTakenSchema), [branch]: plan });
}
