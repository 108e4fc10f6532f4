// Temporal allows one loop for a checkout on one cluster. This file extends that to every cluster and home.
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../host/files.js';
import type { Repository } from '../../host/git/repository.js';
import { homePath } from '../../host/home.js';
import { RalphError } from '../../loop/errors.js';
import type { Run } from '../store/run.js';

export const PLAIN_CLAIM_FILE = '.ralph.lock';

export const claimPath = (dir: string, repo: Repository | null): string =>
  repo ? join(repo.gitDir, 'ralph.lock') : join(dir, PLAIN_CLAIM_FILE);

const claimOf = (run: Run): string => `${run.path()}\n${run.record.dir}\n${homePath()}\n`;

function isLive(runDir: string): boolean {
  const has = (name: string): boolean => statSync(join(runDir, name), { throwIfNoEntry: false }) !== undefined;
  try {
    return runDir !== '' && has('run.json') && !has('ended.json');
  } catch {
    // Another user's home, which we may not look into.
    return true;
  }
}

/** Whether a run has the checkout now. */
export const isInUse = (path: string): boolean => isLive(readText(path)?.split('\n')[0] ?? '');

/** Throws if a run other than those in `ownDirs` has the checkout. */
export function requireUnclaimed(path: string, ownDirs: string[] = []): void {
  const [runDir = '', dir, home] = readText(path)?.split('\n') ?? [];
  if (ownDirs.includes(runDir) || !isLive(runDir)) return;
  throw new RalphError(
    `Another loop is working in this checkout, from ${dir} with RALPH_HOME=${home}. Stop it there with ` +
      `\`ralph-client stop\`. If its runtime or cluster is gone for good, delete ${path}.`,
  );
}

/** Takes the checkout for this run, or confirms that the run still has it. */
export function claimCheckout(run: Run, path: string): void {
  const held = readText(path);
  if (held === claimOf(run)) return;
  requireUnclaimed(path);
  if (held !== null) rmSync(path, { force: true });
  try {
    writeFileSync(path, claimOf(run), { flag: 'wx' });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    claimCheckout(run, path);
  }
}

export function releaseCheckout(run: Run, path: string): void {
  if (readText(path) === claimOf(run)) rmSync(path);
}
