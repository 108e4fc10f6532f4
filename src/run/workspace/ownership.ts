// The record of which uncommitted files in a folder are an agent's or a tool's, and so not the user's.
import { readRecord, writeRecord } from '../../host/records.js';
import type { TaskRef } from '../../loop/facts.js';
import { NO_WORK, ownershipSchema, type FileState, type FrozenWork, type Ownership } from '../store/work.js';
import { byPath, readFolder } from './read-folder.js';
import { hasGit, type WorkDir } from './work-dir.js';

export const NOTHING_OWNED: Ownership = ownershipSchema.parse({ unlanded: NO_WORK, owner: null, stamps: {} });

export const readOwnership = ({ ownershipPath }: WorkDir): Ownership =>
  readRecord(ownershipPath, ownershipSchema) ?? NOTHING_OWNED;

export function updateOwnership(workDir: WorkDir, change: Partial<Ownership>): void {
  const before = readOwnership(workDir);
  const after = { ...before, ...change };
  if (JSON.stringify(after) !== JSON.stringify(before)) writeRecord(workDir.ownershipPath, after);
}

export const stampsOf = (files: FileState[]): Ownership['stamps'] =>
  Object.fromEntries(files.map(({ path, stamp }) => [path, stamp]));

/** Notes that the work stays in the folder, for `task`. */
export function leaveWork(
  workDir: WorkDir,
  { work, files, commit }: Pick<FrozenWork, 'work' | 'files' | 'commit'>,
  task: TaskRef,
): void {
  if (!workDir.git || work.paths.length === 0) return forgetWork(workDir);
  const paths = new Set(work.paths);
  const stamps = stampsOf(files.filter(({ path }) => paths.has(path)));
  updateOwnership(workDir, { unlanded: work, stamps, commit, owner: task.key, title: task.title, leaving: null });
}

export function forgetWork(workDir: WorkDir): void {
  updateOwnership(workDir, { ...NOTHING_OWNED, title: undefined, outputs: readOwnership(workDir).outputs });
}

/** The files in which the folder holds this task's work. */
export function pathsHeldFor(workDir: WorkDir, key: string | null): string[] {
  const { owner, unlanded } = readOwnership(workDir);
  return key !== null && owner === key ? unlanded.paths : [];
}

/** Notes files that the checks or the set-up wrote. */
export function noteOutputs(workDir: WorkDir, files: FileState[]): void {
  if (files.length > 0)
    updateOwnership(workDir, { outputs: { ...readOwnership(workDir).outputs, ...stampsOf(files) } });
}

/** Runs `work`, which runs the project's commands, and notes the files that they write. */
export async function notingOutputs<T>(workDir: WorkDir, work: () => Promise<T>): Promise<T> {
  if (!hasGit(workDir)) return work();
  const { files } = await readFolder(workDir);
  const result = await work();
  const [before, { outputs }] = [byPath(files), readOwnership(workDir)];
  const isOutput = ({ path }: FileState): boolean => !before.has(path) || outputs[path] === before.get(path)?.stamp;
  noteOutputs(workDir, (await readFolder(workDir, files)).files.filter(isOutput));
  return result;
}
