// Handles an agent that moves the plan into a folder of finished plans. The move is put off until the task's commit
// lands.
import { existsSync } from 'node:fs';
import { basename, extname, join, resolve } from 'node:path';
import { changesBetween, pathsOf } from '../../../host/git/trees.js';
import { isInFolder, relativePath } from '../../../host/paths.js';
import { once } from '../../../host/records.js';
import { RalphError } from '../../../loop/errors.js';
import { judgeEdit } from '../../plan/judge-edit.js';
import { movePlan, readTaskText } from '../../plan/task-source.js';
import { planOf } from '../../plan/tracking.js';
import { maybeText } from '../../store/fact-schemas.js';
import { readFolder } from '../../workspace/read-folder.js';
import type { CallInFolder } from './call-in-folder.js';

/** From the project's folder. The agent may have committed them. */
async function newFiles({ workDir, before }: CallInFolder): Promise<string[]> {
  const { git, root, dir } = workDir;
  const now = await readFolder(workDir, before.base.files);
  const committed = git ? (await changesBetween(git, before.base.head, now.head)).filter(({ from }) => !from) : [];
  const old = new Set(pathsOf(before.base.files));
  const paths = pathsOf([...now.files.filter(({ head }) => !head), ...committed]).filter((path) => !old.has(path));
  return paths
    .map((path) => join(root, path))
    .flatMap((full) => (isInFolder(full, dir) ? relativePath(dir, full) : []));
}

async function findMovedPlan(ended: CallInFolder, file: string): Promise<string | null> {
  const { workDir, before, iteration } = ended;
  const hasTasks = planOf(file, before.tasks.text).reading === 'tasks';
  function readsAsPlan(path: string): boolean {
    try {
      return judgeEdit(file, before.tasks, readTaskText(workDir.dir, path), '', iteration.name).fault === null;
    } catch (error) {
      if (error instanceof RalphError) return false;
      throw error;
    }
  }
  const alike = (await newFiles(ended)).filter((path) => extname(path) === extname(file));
  const namesakes = alike.filter((path) => basename(path) === basename(file));
  return [...namesakes, ...(hasTasks ? alike : [])].find(readsAsPlan) ?? null;
}

/** Puts a plan that the call has moved back in its place, and returns where it had gone. */
export async function takeBackMove(ended: CallInFolder): Promise<string | null> {
  const { state, workDir, iteration } = ended;
  const [file, record] = [state.taskFile, iteration.path('moved-plan.json')];
  if (file === null || (existsSync(resolve(workDir.dir, file)) && !existsSync(record))) return null;
  const movedTo = await once(record, maybeText, () => findMovedPlan(ended, file));
  if (movedTo !== null) movePlan(workDir.dir, movedTo, file);
  return movedTo;
}
