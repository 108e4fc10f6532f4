// A job's run has a plan and notes that are no part of the project. They lie in a folder of the worktree that ignores
// itself, where an agent may write, and are kept in the run's folder before and after.
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeUserText } from '../../host/put-files.js';
import type { Run } from '../store/run.js';

export const ERRAND_FOLDER = '.ralph-job';

export function lendErrandFiles(run: Run, dir: string): void {
  cpSync(run.errandPath(), join(dir, ERRAND_FOLDER), { recursive: true });
  writeUserText(join(dir, ERRAND_FOLDER, '.gitignore'), '*\n');
}

export function keepErrandFiles(run: Run, dir: string): void {
  if (existsSync(join(dir, ERRAND_FOLDER))) cpSync(join(dir, ERRAND_FOLDER), run.errandPath(), { recursive: true });
}
