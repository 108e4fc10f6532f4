// A job's run has a plan and notes that are no part of the project. They lie in a folder of the worktree that ignores
// itself, where an agent may write, and are kept in the run's folder before and after.
import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readText, writePrivate } from '../../host/files.js';
import { writeUserText } from '../../host/put-files.js';
import { readTaskText, writeTaskText } from '../plan/task-source.js';
import type { Run } from '../store/run.js';

export const ERRAND_FOLDER = '.ralph-job';
export const PLAN_FILE = 'PLAN.md';
export const ERRAND_PLAN = `${ERRAND_FOLDER}/${PLAN_FILE}`;

/** The text of a plan that a person gave. It is put at a path like the one that it had, which tells its format. */
export const GIVEN_PLAN = 'given-plan';

function givenPlanFile(run: Run): string | null {
  const file = run.settings()['task-file'];
  return file && file !== ERRAND_PLAN && existsSync(run.errandPath(GIVEN_PLAN)) ? file : null;
}

export function lendErrandFiles(run: Run, dir: string): void {
  cpSync(run.errandPath(), join(dir, ERRAND_FOLDER), { recursive: true });
  writeUserText(join(dir, ERRAND_FOLDER, '.gitignore'), '*\n');
  const file = givenPlanFile(run);
  if (!file) return;
  mkdirSync(dirname(join(dir, file)), { recursive: true });
  writeTaskText(dir, file, readText(run.errandPath(GIVEN_PLAN)));
}

export function keepErrandFiles(run: Run, dir: string): void {
  if (existsSync(join(dir, ERRAND_FOLDER))) cpSync(join(dir, ERRAND_FOLDER), run.errandPath(), { recursive: true });
  const plan = readTaskText(dir, givenPlanFile(run));
  if (plan !== null) writePrivate(run.errandPath(GIVEN_PLAN), plan);
}
