// The lock files that a killed git leaves behind.
import { rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RalphError } from '../../loop/errors.js';
import { readText } from '../files.js';
import { isInFolder } from '../paths.js';
import { processHost } from '../process/host.js';

const OWN_FILES = ['index', 'HEAD', 'ORIG_HEAD', 'AUTO_MERGE', 'MERGE_MSG'];
const LOCK_WAIT_MS = 60_000;
/** Editors and git itself keep these running for hours, and none takes a lock. */
const BYSTANDER = /\b(fsmonitor--daemon|credential-cache--daemon|cat-file --batch)/;

/** Whether a git that was running when the lock was made still runs in this work tree. */
function mayBeHeld(root: string, lockedAtMs: number): boolean {
  const lockedAt = processHost.now() - (Date.now() - lockedAtMs) / 1000;
  const older = processHost.list().filter(({ name, startedAt }) => name === 'git' && startedAt <= lockedAt + 1);
  return processHost
    .detailsOf(older.map(({ pid }) => pid))
    .some(({ commandLine, workingDir }) => !BYSTANDER.test(commandLine) && isInFolder(workingDir ?? root, root));
}

async function clearLock(root: string, lock: string): Promise<void> {
  for (const until = Date.now() + LOCK_WAIT_MS; Date.now() < until; await sleep(100)) {
    const stats = statSync(lock, { throwIfNoEntry: false });
    if (!stats) return;
    if (!mayBeHeld(root, stats.mtimeMs)) return rmSync(lock, { force: true });
  }
  throw new RalphError(`Another git process holds ${lock}. Let it finish, then start again.`);
}

/** Waits for a git that holds this work tree's index, HEAD, branch or `ref`, and removes the locks of a dead one. */
export async function clearLocks(root: string, gitDir: string, ref?: string): Promise<void> {
  const commonDir = resolve(gitDir, readText(join(gitDir, 'commondir'))?.trim() ?? '');
  const branch = /^ref: (.*)/.exec(readText(join(gitDir, 'HEAD')) ?? '')?.[1];
  const refs = [branch, ref].flatMap((name) => (name ? join(commonDir, name) : []));
  for (const path of [...OWN_FILES.map((name) => join(gitDir, name)), ...refs]) await clearLock(root, `${path}.lock`);
}
