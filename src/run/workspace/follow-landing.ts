// Brings a folder up to date once its branch has moved: its files, its plan, its progress file and its index.
import { readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { isRegularFile } from '../../host/entries.js';
import type { Git } from '../../host/git/git.js';
import {
  changesBetween,
  entriesOf,
  ignoredAmong,
  nulSeparated,
  pathsOf,
  setEntries,
  type Entry,
  type FileChange,
} from '../../host/git/trees.js';
import { relativePath } from '../../host/paths.js';
import { rewriteFile } from '../../host/put-files.js';
import { stampOf } from '../../host/stamps.js';
import { RalphError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { changeFiles, compareFiles, contentOf } from '../git/change-files.js';
import { mergeBytes } from '../git/merge.js';
import { joinPlans } from '../plan/join-plans.js';
import { addEntry } from '../plan/progress.js';
import { movePlan, readTaskText, writeTaskText } from '../plan/task-source.js';
import type { PendingLanding, PlanLanding } from '../store/pending-landing.js';
import { forgetWork, pathsHeldFor, readOwnership } from './ownership.js';
import type { GitWorkDir, WorkDir } from './work-dir.js';

/** Where the folder has the plan that the landing began from, it gets the new one. A newer edit is joined with it. */
async function updatePlan(workDir: WorkDir, git: Git, taskFile: string, plan: PlanLanding['plan']): Promise<string[]> {
  if (plan.after === null || plan.after === plan.before) return [];
  try {
    const current = readTaskText(workDir.dir, taskFile) ?? plan.before;
    const joined =
      current === null || current === plan.before || current === plan.after
        ? { text: plan.after, notes: [] }
        : await joinPlans(git, taskFile, { ours: plan.after, base: plan.before, theirs: current });
    writeTaskText(workDir.dir, taskFile, joined.text);
    return joined.notes;
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    return [`The commit has the new ${taskFile}, and yours is left as it is: ${error.message}`];
  }
}

export async function followInPlan(workDir: WorkDir, git: Git, landing: PlanLanding): Promise<string[]> {
  const { taskFile, progressFile, plan, progressEntry } = landing;
  if (progressFile && progressEntry) addEntry(resolve(workDir.dir, progressFile), progressEntry);
  if (!taskFile) return [];
  const notes = await updatePlan(workDir, git, taskFile, plan);
  if (plan.movedTo) movePlan(workDir.dir, taskFile, plan.movedTo);
  return notes;
}

/** A branch's notes and a person's uncommitted ones are both kept. */
async function joinProgress({ git, root }: GitWorkDir, { path, from, to }: FileChange): Promise<void> {
  const stored = (entry: Entry): Promise<Buffer> =>
    entry ? contentOf(git, path, entry) : Promise.resolve(Buffer.of());
  const versions = { base: await stored(from), theirs: await stored(to), ours: readFileSync(join(root, path)) };
  rewriteFile(join(root, path), (await mergeBytes(git, versions, { keepBoth: true })) ?? versions.ours);
}

/** A file that git merely stops tracking is the user's from then on, so removals wait for the new ignore rules. */
async function applyChanges(workDir: GitWorkDir, changes: FileChange[]): Promise<string[]> {
  const isRule = ({ path }: FileChange): boolean => basename(path) === '.gitignore';
  const left = await changeFiles(workDir, changes.filter(isRule));
  const removed = changes.filter(({ to }) => !to);
  const kept = new Set(await ignoredAmong(workDir.git, pathsOf(removed), { evenTracked: true }));
  return [
    ...left,
    ...(await changeFiles(
      workDir,
      changes.filter((change) => !isRule(change) && !kept.has(change.path)),
    )),
  ];
}

/** Doing it again changes nothing. `env` names the index. Returns what a person should know. */
export async function followLanding(
  workDir: GitWorkDir,
  landing: PendingLanding,
  env: NodeJS.ProcessEnv,
): Promise<string[]> {
  const { git, root, roles, dir } = workDir;
  const { from, to, owner, rewritten, progressFile } = landing;
  const changes = await changesBetween(git, from, to);
  const [held, { stamps, unlanded }] = [new Set(pathsHeldFor(workDir, owner)), readOwnership(workDir)];
  const notes = await followInPlan(workDir, git, landing);

  // The folder has the task's own work already, unless a stash or a reset has put the old files back.
  const isThere = ({ path }: FileChange): boolean => held.has(path) || roles.isManaged(path);
  const touched = changes.filter(({ path }) => held.has(path) && stampOf(join(root, path)).stamp !== stamps[path]);
  const { clean: reverted } = await compareFiles(workDir, touched);
  const left = [
    ...(await applyChanges(workDir, [...changes.filter((change) => !isThere(change)), ...reverted])),
    ...(await changeFiles(workDir, rewritten.filter(isThere))),
  ];
  const progress = changes.find(({ path }) => progressFile && path === relativePath(root, resolve(dir, progressFile)));
  if (progress && landing.progressEntry === null && (await changeFiles(workDir, [progress])).length > 0)
    if (isRegularFile(join(root, progress.path))) await joinProgress(workDir, progress);

  await setEntries(git, entriesOf(changes), env, true);
  for (const { path, flag } of unlanded.shared) {
    if (flag && changes.some((change) => change.path === path && change.to))
      await git.run(['update-index', `--${flag}`, '-z', '--stdin'], { input: nulSeparated([path]), env });
  }
  if (held.size > 0) forgetWork(workDir);
  return left.length > 0
    ? [...notes, `Your uncommitted ${listSome(left)} is left as it is, and lacks what landed.`]
    : notes;
}
