// The worktrees in which commits are checked. They are the runner's own, so any commit may be written there.
import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import { isBeyondLink, isRegularFile, removeWithEmptyParents, statEntry } from '../../host/entries.js';
import { encodeName } from '../../host/file-names.js';
import { listNames } from '../../host/files.js';
import { readStatus } from '../../host/git/status.js';
import { buildTree, changesBetween, isPlainFile, pathsOf, stage, type FileChange } from '../../host/git/trees.js';
import { isClaimed } from '../../host/process/call-folder.js';
import { endTree } from '../../host/process/terminate.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { WORKTREES_PER_LANE } from '../../loop/decide.js';
import { RalphError } from '../../loop/errors.js';
import type { CommandResult } from '../exec/command.js';
import { removeWhole, removeWorktree, resetWorktree } from '../git/worktrees.js';
import { limitsOf, usesLanes } from '../store/budget.js';
import { boolean, maybeText, text, texts } from '../store/fact-schemas.js';
import type { PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { bring } from '../workspace/clone-files.js';
import { addNumberedWorktree, placeSchema } from '../workspace/numbered-worktree.js';
import { setUp, tearDown, undoSetUp, type Supply } from '../workspace/set-up.js';
import { mainOf, requireGit, usersFolderOf, workDirOf, type GitWorkDir } from '../workspace/work-dir.js';

const worktreeSchema = z.object({
  place: placeSchema,
  /** The folder of the job that has it. A job keeps it through a crash, because its command goes on. */
  job: maybeText,
  /** It is given to jobs of one purpose where it can be, which suits its build caches. */
  purpose: text,
  commit: text,
  /** Untracked files and folders: those that the set-up left, and ignored ones that jobs have added since. */
  installed: texts,
  outputs: texts,
  /** Whether the job found it with nothing from an earlier one. */
  isClean: boolean,
  /** It was given files that are in no commit. */
  isTainted: boolean,
});
type WorktreeRecord = z.infer<typeof worktreeSchema>;

export interface WorktreeJob {
  /** Holds the logs of the job's commands. */
  logDir: string;
  commit: string;
  purpose: 'checks' | 'old-tests' | 'old-code' | 'exits' | 'app' | 'review';
  supply: Supply;
  /** With no build output from before, and a fresh set-up. */
  startsClean?: boolean;
  /** Files of another folder to lay over the commit. */
  extra?: { root: string; paths: string[] };
}

export interface CheckWorktree {
  folder: GitWorkDir;
  isClean: boolean;
  /** The set-up command's result, if it did not pass. */
  failure: CommandResult | null;
}

/** By folder, the jobs that run in this process. */
const busy = new Map<string, Promise<unknown>>();

const folderOf = (run: Run, number: number): string => run.path('check-worktrees', String(number));
const recordPathOf = (run: Run, number: number): string => join(folderOf(run, number), 'worktree.json');
const recordOf = (run: Run, number: number): WorktreeRecord | null =>
  readRecord(recordPathOf(run, number), worktreeSchema);
const numbersOf = (run: Run): number[] =>
  listNames(run.path('check-worktrees'))
    .map(Number)
    .filter(Number.isInteger)
    .sort((a, b) => a - b);

/** It has the checkout's name, since tools take a project's name from its folder. */
const rootOf = (context: PhaseContext, number: number): string =>
  join(folderOf(context.run, number), 'files', basename(usersFolderOf(context).root) || 'project');

const workDirFor = (context: PhaseContext, { place }: Pick<WorktreeRecord, 'place'>): GitWorkDir =>
  requireGit(workDirOf(context, { ...place, kind: 'check' }));

function choose(run: Run, { logDir, purpose }: WorktreeJob): number {
  const isIdle = (number: number): boolean => !busy.has(folderOf(run, number));
  const idle = numbersOf(run)
    .filter(isIdle)
    .map((number) => ({ number, record: recordOf(run, number) }));
  const free = idle.filter(({ record }) => !record?.job);
  const found =
    idle.find(({ record }) => record?.job === logDir) ??
    free.find(({ record }) => record?.purpose === purpose) ??
    free[0];
  let number = found?.number ?? 0;
  while (!found && (!isIdle(number) || existsSync(folderOf(run, number)))) number++;
  return number;
}

async function untrackedIn({ git }: GitWorkDir): Promise<{ ignored: string[]; others: string[]; edited: string[] }> {
  const { files, ignored, nested } = await readStatus(git);
  const others = pathsOf(files.filter(({ head, index }) => !head && !index));
  const edited = pathsOf(files.filter(({ head, unstaged }) => isPlainFile(head) && unstaged));
  return { ignored, others: [...others, ...nested], edited };
}

async function create(context: PhaseContext, number: number, job: WorktreeJob): Promise<WorktreeRecord> {
  const { run } = context;
  const index = (run.firstCheckWorktree ?? lanesOf(run)) + number;
  const place = await addNumberedWorktree(context, rootOf(context, number), index, job.commit);
  const record = { place, job: null, purpose: job.purpose, commit: job.commit, installed: [], outputs: [] };
  return writeRecord(recordPathOf(run, number), { ...record, isClean: true, isTainted: false });
}

/** Check worktrees are numbered after the lanes, of which there can be two for each agent. */
const lanesOf = (run: Run): number => (usesLanes(run) ? WORKTREES_PER_LANE * limitsOf(run).parallel : 0);

/** What was built from a file stays behind when the file goes. Only a folder that calls itself a cache knows better. */
async function withoutStaleOutput(
  { git, root }: GitWorkDir,
  record: WorktreeRecord,
  commit: string,
): Promise<string[]> {
  if (record.outputs.length === 0) return [];
  if ((await changesBetween(git, record.commit, commit)).every(({ to }) => to)) return record.outputs;
  const caches = record.outputs.filter((path) => statEntry(join(root, path, 'CACHEDIR.TAG')));
  for (const path of record.outputs)
    if (!caches.includes(path) && !isBeyondLink(root, path)) await removeWhole(join(root, path));
  return caches;
}

async function reuse(context: PhaseContext, record: WorktreeRecord, job: WorktreeJob): Promise<WorktreeRecord> {
  const folder = workDirFor(context, record);
  const mustClean = job.startsClean === true || record.isTainted;
  if (mustClean) await undoSetUp(context.run, folder);
  const outputs = mustClean ? [] : await withoutStaleOutput(folder, record, job.commit);
  await resetWorktree(folder, job.commit);
  if (mustClean) await folder.git.run(['clean', '--quiet', '-ffdx']);
  const installed = mustClean ? [] : record.installed;
  const isClean = outputs.length + installed.length === 0 && (mustClean || !context.run.settings().setup);
  return { ...record, purpose: job.purpose, commit: job.commit, installed, outputs, isClean, isTainted: false };
}

/** One that a check or a crash has broken is made again. */
async function reuseOrCreate(context: PhaseContext, number: number, job: WorktreeJob): Promise<WorktreeRecord> {
  const known = recordOf(context.run, number);
  if (!known) return create(context, number, job);
  try {
    return await reuse(context, known, job);
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    const folder = workDirFor(context, known);
    if (existsSync(folder.dir)) await undoSetUp(context.run, folder);
    return create(context, number, job);
  }
}

async function prepare(
  context: PhaseContext,
  number: number,
  job: WorktreeJob,
): Promise<{ record: WorktreeRecord; failure: CommandResult | null }> {
  const path = recordPathOf(context.run, number);
  // The commands of an earlier try ran in files that are gone.
  rmSync(job.logDir, { recursive: true, force: true });
  const record = await reuseOrCreate(context, number, job);
  const folder = workDirFor(context, record);
  const { wrote, failure } = await setUp(context, folder, job.supply);
  const left = wrote ? Object.values(await untrackedIn(folder)).flat() : [];
  const installed = [...new Set([...record.installed, ...left.filter((each) => !record.outputs.includes(each))])];
  if (job.extra) {
    writeRecord(path, { ...record, isTainted: true });
    for (const each of job.extra.paths) await bring({ from: job.extra.root, to: folder.root, mayShare: false }, each);
  }
  return { record: writeRecord(path, { ...record, installed, job: job.logDir, isTainted: !!job.extra }), failure };
}

/** Removes what the job left that git does not ignore. Returns its edits to tracked files. */
async function release(context: PhaseContext, number: number, record: WorktreeRecord): Promise<FileChange[]> {
  const folder = workDirFor(context, record);
  const { git, root, roles } = folder;
  const installed = new Set(record.installed);
  const isNew = (path: string): boolean => !installed.has(path);
  const found = await untrackedIn(folder).catch(() => null);
  for (const path of found?.others.filter(isNew) ?? []) removeEntryWhole(root, path);
  const edited =
    found?.edited.filter((path) => isNew(path) && !roles.isManaged(path) && isRegularFile(join(root, path))) ?? [];
  const tree =
    edited.length > 0 && !record.isTainted && (await buildTree(git, record.commit, (env) => stage(git, edited, env)));
  const outputs = found?.ignored.filter(isNew) ?? [];
  writeRecord(recordPathOf(context.run, number), {
    ...record,
    job: null,
    outputs,
    isTainted: record.isTainted || !found,
  });
  return tree ? changesBetween(git, record.commit, tree) : [];
}

function removeEntryWhole(root: string, path: string): void {
  rmSync(encodeName(join(root, path)), { recursive: true, force: true });
  removeWithEmptyParents(root, path);
}

/** Runs `work` in a worktree that holds the job's commit. `written` are the tracked files that it changed there. */
export function inCheckWorktree<T>(
  context: PhaseContext,
  job: WorktreeJob,
  work: (worktree: CheckWorktree) => Promise<T>,
): Promise<{ result: T; written: FileChange[] }> {
  const { run } = context;
  const number = choose(run, job);
  async function use(): Promise<{ result: T; written: FileChange[] }> {
    const known = recordOf(run, number);
    const { record, failure } =
      known?.job === job.logDir ? { record: known, failure: null } : await prepare(context, number, job);
    const result = await work({ folder: workDirFor(context, record), isClean: record.isClean, failure });
    return { result, written: await release(context, number, record) };
  }
  const running = use().finally(() => busy.delete(folderOf(run, number)));
  busy.set(folderOf(run, number), running);
  return running;
}

/** Ends the commands of a job whose worker died, and that no other worker adopted. */
async function endCommandsIn(logDir: string): Promise<void> {
  for (const dir of listNames(logDir).map((name) => join(logDir, name))) if (isClaimed(dir)) await endTree(dir);
}

async function close(context: PhaseContext, number: number): Promise<string[]> {
  const { run } = context;
  await busy.get(folderOf(run, number))?.catch(() => {});
  const [record, { git }] = [recordOf(run, number), mainOf(context)];
  if (record?.job) await endCommandsIn(record.job);
  const notes = record ? await tearDown(run, workDirFor(context, record), git, 'a worktree for checks') : [];
  if (!record) await removeWorktree(git, rootOf(context, number));
  await removeWhole(folderOf(run, number));
  return notes;
}

/** Returns what a person should know. */
export async function closeCheckWorktrees(context: PhaseContext): Promise<string[]> {
  return [...new Set((await Promise.all(numbersOf(context.run).map((number) => close(context, number)))).flat())];
}
