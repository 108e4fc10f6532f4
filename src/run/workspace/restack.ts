// Moves a lane's work onto other commits.
import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { removeWithEmptyParents } from '../../host/entries.js';
import type { Git } from '../../host/git/git.js';
import { changesBetween, commitTree, pathsOf, stage } from '../../host/git/trees.js';
import { shortHash } from '../../host/home.js';
import { RalphError } from '../../loop/errors.js';
import { runShell } from '../exec/command.js';
import { texts } from '../store/fact-schemas.js';
import { newId } from '../store/paths.js';
import type { Run } from '../store/run.js';
import { candidateSchema, type Candidate, type FileState } from '../store/work.js';
import { CANDIDATE_SUBJECT } from './candidate.js';
import { readLeftover } from './leftover.js';
import { managerOf } from './lock-files.js';
import { readFolder } from './read-folder.js';
import { unlock } from './git-writes.js';
import type { GitWorkDir } from './work-dir.js';

export const restackedSchema = z.object({ candidate: candidateSchema, conflicts: texts });
type Restacked = z.infer<typeof restackedSchema>;

const isUntracked = (file?: Pick<FileState, 'head' | 'index'>): boolean => file?.head === null && file.index === null;

/** Makes the lane hold `commit` and nothing else. What it holds is `held`, a commit, so nothing is lost. */
export async function resetLane(lane: GitWorkDir, held: string | null, commit: string): Promise<void> {
  await unlock(lane);
  // The first reset makes the work's new files tracked, so that the second removes them.
  for (const each of held ? [held, commit] : [commit]) await lane.git.run(['reset', '--quiet', '--hard', each]);
}

/** Where only lock files conflict, their package manager writes them again from the merged manifests. */
async function relock(run: Run, lane: GitWorkDir, conflicts: string[]): Promise<boolean> {
  if (!conflicts.every((path) => managerOf(path))) return false;
  for (const path of conflicts) {
    await lane.git.attempt(['checkout', '--ours', '--', path]);
    const place = { ...lane, dir: join(lane.root, dirname(path)) };
    const logDir = run.path('setup', `${basename(path)}-${newId()}`);
    if ((await runShell(run, place, logDir, managerOf(path)?.relock ?? '')).passed) continue;
    for (const each of conflicts) await lane.git.attempt(['checkout', '--merge', '--', each]);
    return false;
  }
  await stage(lane.git, conflicts);
  return true;
}

/** Removes the untracked files that a commit would replace: a check's output, or those of a merge that was cut short. */
async function clearWayFor(lane: GitWorkDir, commit: string): Promise<boolean> {
  const changed = await lane.git.list(['diff-tree', '-r', '-z', '--root', '--no-commit-id', '--name-only', commit]);
  const { status } = await readFolder(lane);
  const inTheWay = changed.filter((path) => isUntracked(status.get(path)));
  for (const path of inTheWay) removeWithEmptyParents(lane.root, path);
  return inTheWay.length > 0;
}

/** A merge that was cut short may have left another task's files, which no check must see. Returns the other files. */
function removeStrays(lane: GitWorkDir, earlier: FileState[], now: FileState[]): FileState[] {
  const known = new Set([...pathsOf(earlier), ...Object.keys(readLeftover(lane).outputs)]);
  const strays = now.filter((file) => isUntracked(file) && !known.has(file.path));
  for (const { path } of strays) removeWithEmptyParents(lane.root, path);
  return now.filter((file) => !strays.includes(file));
}

/** Adds a commit's change to the lane's index and files. Returns the files that conflict. */
async function pick(run: Run, lane: GitWorkDir, commit: string): Promise<string[]> {
  const attempt = (): ReturnType<Git['attempt']> =>
    lane.git.attempt(['-c', 'rerere.enabled=false', 'cherry-pick', '--no-commit', commit]);
  const first = await attempt();
  const { ok, stderr } = !first.ok && (await clearWayFor(lane, commit)) ? await attempt() : first;
  const conflicts = ok ? [] : await lane.git.conflicts();
  if (!ok && conflicts.length === 0) throw new RalphError(`git could not merge ${commit}: ${stderr}`);
  return conflicts.length > 0 && (await relock(run, lane, conflicts)) ? [] : conflicts;
}

/** Leaves the lane at `onto`, with the candidate's work uncommitted in it, conflict markers and all. */
export async function restack(run: Run, lane: GitWorkDir, candidate: Candidate, onto: string): Promise<Restacked> {
  const { git } = lane;
  await resetLane(lane, candidate.commit, onto);
  const conflicts = await pick(run, lane, candidate.commit ?? '');
  await stage(git, conflicts);
  const tree = await git.run(['write-tree']);
  const [commit, changes, now] = await Promise.all([
    commitTree(git, tree, [onto], CANDIDATE_SUBJECT),
    changesBetween(git, onto, tree),
    readFolder(lane),
  ]);
  const [work, files] = [{ paths: pathsOf(changes), shared: [] }, removeStrays(lane, candidate.files, now.files)];
  return { candidate: { ...candidate, commit, tree, base: onto, origin: onto, work, files }, conflicts };
}

/** A commit with the work of all of `ahead` on top of `tip`; null if they conflict. The lane then holds it. */
export async function stack(
  run: Run,
  lane: GitWorkDir,
  held: string | null,
  tip: string,
  ahead: string[],
): Promise<string | null> {
  await resetLane(lane, held, tip);
  for (const commit of ahead) if ((await pick(run, lane, commit)).length > 0) return null;
  return commitTree(lane.git, await lane.git.run(['write-tree']), [tip], 'work that is about to land');
}

/** Names what a tree holds apart from the plan and the progress file, which every landing changes. */
export async function codeOf({ git, roles }: GitWorkDir, commit: string | null): Promise<string> {
  const entries = commit ? await git.list(['ls-tree', '-r', '-z', commit]) : [];
  const code = entries.filter((entry) => !roles.isManaged(entry.slice(entry.indexOf('\t') + 1)));
  return shortHash(JSON.stringify(code), 40);
}
