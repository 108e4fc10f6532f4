// The record of the agent's work that waits in a folder.
import { readRecord, writeRecord } from '../../host/records.js';
import type { TaskRef } from '../../loop/facts.js';
import { leftoverSchema, NO_WORK, type Candidate, type FileState, type Leftover } from '../store/work.js';
import type { WorkDir } from './work-dir.js';

export const NO_LEFTOVER: Leftover = leftoverSchema.parse({ unlanded: NO_WORK, owner: null, stamps: {} });

export const readLeftover = ({ leftoverPath }: WorkDir): Leftover =>
  readRecord(leftoverPath, leftoverSchema) ?? NO_LEFTOVER;

export function updateLeftover(workDir: WorkDir, change: Partial<Leftover>): void {
  const before = readLeftover(workDir);
  const after = { ...before, ...change };
  if (JSON.stringify(after) !== JSON.stringify(before)) writeRecord(workDir.leftoverPath, after);
}

export const stampsOf = (files: FileState[]): Leftover['stamps'] =>
  Object.fromEntries(files.map(({ path, stamp }) => [path, stamp]));

/** Notes that the candidate's work stays in the folder, for `task`. */
export function leaveWork(workDir: WorkDir, { work, files, commit }: Candidate, task: TaskRef): void {
  if (!workDir.git || work.paths.length === 0) return forgetWork(workDir);
  const paths = new Set(work.paths);
  const stamps = stampsOf(files.filter(({ path }) => paths.has(path)));
  updateLeftover(workDir, { unlanded: work, stamps, commit, owner: task.key, title: task.title, leaving: null });
}

export function forgetWork(workDir: WorkDir): void {
  updateLeftover(workDir, {
    unlanded: NO_WORK,
    stamps: {},
    commit: null,
    owner: null,
    title: undefined,
    leaving: null,
  });
}

/** Notes files that the checks or the set-up wrote. */
export function noteOutputs(workDir: WorkDir, files: FileState[]): void {
  if (files.length > 0) updateLeftover(workDir, { outputs: { ...readLeftover(workDir).outputs, ...stampsOf(files) } });
}
