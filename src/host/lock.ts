import { setTimeout as sleep } from 'node:timers/promises';
import { makePrivateDir } from './files.js';
import { processHost } from './process/host.js';

/** Null if the lock has a holder. */
export const tryLock = (dir: string): (() => void) | null => processHost.tryLock(makePrivateDir(dir));

/** Waits for a lock, kept in `dir`, that its holder's death releases at once. Returns what releases it sooner. */
export async function acquireLock(dir: string, onWait: () => void = () => {}): Promise<() => void> {
  makePrivateDir(dir);
  for (let waited = false; ; waited = true) {
    const release = processHost.tryLock(dir);
    if (release) return release;
    if (!waited) onWait();
    await sleep(100);
  }
}
