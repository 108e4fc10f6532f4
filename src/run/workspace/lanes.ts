// The worktrees of `--parallel`. Each keeps its worktree from task to task, so `setup` need not run for each.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listNames } from '../../host/files.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { removeWorktree, resetWorktree } from '../git/worktrees.js';
import type { PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { closeWorktree } from './close-worktree.js';
import { copyHooks } from './copied-files.js';
import { addNumberedWorktree, placeSchema } from './numbered-worktree.js';
import { mainOf, requireGit, usersFolderOf, workDirOf, type GitWorkDir } from './work-dir.js';

export const laneRoot = (run: Run, lane: number): string => run.path('lanes', String(lane));

/** Null until `openLane` has made it, and once someone has deleted it. */
export function findLane(context: PhaseContext, lane: number): GitWorkDir | null {
  const root = laneRoot(context.run, lane);
  const place = existsSync(join(root, '.git')) && readRecord(`${root}.json`, placeSchema);
  return place ? requireGit(workDirOf(context, { ...place, kind: 'lane' })) : null;
}

/** The lane, holding `commit`. What it held before is saved: each call ends by committing it. */
export async function openLane(context: PhaseContext, lane: number, commit: string): Promise<GitWorkDir> {
  const found = findLane(context, lane);
  if (found) {
    await resetWorktree(found, commit);
    return found;
  }
  const root = laneRoot(context.run, lane);
  rmSync(`${root}.json`, { force: true });
  const place = await addNumberedWorktree(context, root, lane, commit);
  await copyHooks(requireGit(usersFolderOf(context)), root);
  return requireGit(workDirOf(context, { ...writeRecord(`${root}.json`, place), kind: 'lane' }));
}

async function closeLane(context: PhaseContext, lane: number): Promise<string[]> {
  const [workDir, root, { git }] = [findLane(context, lane), laneRoot(context.run, lane), mainOf(context)];
  const notes = workDir ? await closeWorktree(context.run, workDir, git, `lane-${lane + 1}`) : [];
  if (!workDir) await removeWorktree(git, root);
  rmSync(`${root}.json`, { force: true });
  return notes;
}

/** Removes the lanes, apart from those that are `spared`. Returns what a person should know. */
export async function closeLanes(context: PhaseContext, spared: (number | null)[] = []): Promise<string[]> {
  const lanes = new Set(listNames(context.run.path('lanes')).map((name) => parseInt(name)));
  const closing = [...lanes].filter((lane) => Number.isInteger(lane) && !spared.includes(lane));
  return (await Promise.all(closing.map((lane) => closeLane(context, lane)))).flat();
}
