// A job's run has a plan and notes that are no part of the project. They lie in a folder of the worktree that ignores
// itself, where an agent may write, and are kept in the run's folder before and after.
import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readText, writePrivate } from '../../host/files.js';
import { writeUserText } from '../../host/put-files.js';
import { readTaskText, writeTaskText } from '../plan/task-source.js';
import type { Run } from '../store/run.js';

export const JOB_FOLDER = '.ralph-job';
export const PLAN_FILE = 'PLAN.md';
export const JOB_PLAN = `${JOB_FOLDER}/${PLAN_FILE}`;

/** The text of a plan that a person gave. It is put at a path like the one that it had, which tells its format. */
export const GIVEN_PLAN = 'given-plan';

function givenPlanFile(run: Run): string | null {
  const file = run.settings()['task-file'];
  return file && file !== JOB_PLAN && existsSync(run.jobFilesPath(GIVEN_PLAN)) ? file : null;
}

export function copyJobFilesIn(run: Run, dir: string): void {
  cpSync(run.jobFilesPath(), join(dir, JOB_FOLDER), { recursive: true });
  writeUserText(join(dir, JOB_FOLDER, '.gitignore'), '*\n');
  const file = givenPlanFile(run);
  if (!file) return;
  mkdirSync(dirname(join(dir, file)), { recursive: true });
  writeTaskText(dir, file, readText(run.jobFilesPath(GIVEN_PLAN)));
}

export function copyJobFilesBack(run: Run, dir: string): void {
  if (existsSync(join(dir, JOB_FOLDER))) cpSync(join(dir, JOB_FOLDER), run.jobFilesPath(), { recursive: true });
  const plan = readTaskText(dir, givenPlanFile(run));
  if (plan !== null) writePrivate(run.jobFilesPath(GIVEN_PLAN), plan);
}
