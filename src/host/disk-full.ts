import { setTimeout as sleep } from 'node:timers/promises';
import { RalphError } from '../loop/errors.js';

const RETRY_MS = 1000;

/** A full disk, in words for the person at the terminal. */
export class DiskFullError extends RalphError {
  readonly code = 'ENOSPC';
}

export const isDiskFull = (error: unknown): boolean =>
  ['ENOSPC', 'EDQUOT'].includes((error as NodeJS.ErrnoException | null)?.code ?? '');

/** Does `write`, waiting for as long as the disk is full. */
export async function whenThereIsRoom<T>(write: () => T | Promise<T>): Promise<T> {
  for (; ; await sleep(RETRY_MS)) {
    try {
      return await write();
    } catch (error) {
      if (!isDiskFull(error)) throw error;
    }
  }
}
