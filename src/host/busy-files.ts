import writeFileAtomic from 'write-file-atomic';
import { IS_WINDOWS } from './system.js';

const BUSY = ['EPERM', 'EACCES', 'EBUSY'];
const PATIENCE_MS = 3000;
const PAUSE_MS = 20;

/** Windows refuses to replace a file that a reader or a virus scanner has open, so there `change` is tried again. */
export function retryWhileBusy<T>(change: () => T): T {
  for (const untilMs = Date.now() + PATIENCE_MS; ;) {
    try {
      return change();
    } catch (error) {
      if (!IS_WINDOWS || !BUSY.includes((error as NodeJS.ErrnoException).code ?? '') || Date.now() > untilMs)
        throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
    }
  }
}

/** Replaces a file in one step. */
export const replaceFile = (path: string, text: string, options?: writeFileAtomic.Options): void =>
  retryWhileBusy(() => writeFileAtomic.sync(path, text, options));
