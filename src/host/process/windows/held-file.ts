// Windows lets a process open a file for itself alone, until it closes the file or ends. That is a lock, and a sign of life.
import { closeSync, constants, openSync, writeFileSync } from 'node:fs';
import { retryWhileBusy } from '../../busy-files.js';
import { readNumber } from '../pid-file.js';

/** libuv's UV_FS_O_EXLOCK, which Node passes on but does not name. */
const EXCLUSIVE = 0x10000000;

const isBusy = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === 'EBUSY';
const heldFileOf = (pidFile: string): string => `${pidFile}.held`;

function hold(path: string): () => void {
  let fd: number | null = openSync(path, constants.O_RDWR | constants.O_CREAT | EXCLUSIVE);
  return () => {
    if (fd !== null) closeSync(fd);
    fd = null;
  };
}

/** Returns what lets go of the file, or null if another has it open. */
export function tryHold(path: string): (() => void) | null {
  try {
    return hold(path);
  } catch (error) {
    if (isBusy(error)) return null;
    throw error;
  }
}

/** Writes a pid down, and vouches for it until this process ends or calls what is returned. */
export function vouchFor(pid: number, pidFile: string): () => void {
  retryWhileBusy(() => writeFileSync(pidFile, `${pid}\n`));
  // Whoever asks has the file open for an instant.
  return retryWhileBusy(() => hold(heldFileOf(pidFile)));
}

/** The pid on file, while a live guard vouches for it. */
export function vouchedPid(pidFile: string): number | null {
  try {
    closeSync(openSync(heldFileOf(pidFile), 'r'));
    return null;
  } catch (error) {
    return isBusy(error) ? readNumber(pidFile) : null;
  }
}
