// JSON files under RALPH_HOME. Each carries the format version, and is either whole or counts as absent.
import { RalphError } from '../loop/errors.js';
import { readText, writePrivate } from './files.js';

export const FORMAT_VERSION = 1;

interface Stored<T> {
  version: number;
  data: T;
}

export function writeRecord<T>(path: string, data: T): T {
  writePrivate(path, JSON.stringify({ version: FORMAT_VERSION, data } satisfies Stored<T>));
  return data;
}

function readStored<T>(path: string): Stored<T> | null {
  let stored: Stored<T> | null;
  try {
    stored = JSON.parse(readText(path) ?? 'null') as Stored<T> | null;
  } catch (error) {
    // A power cut can leave a renamed file without its content.
    if (error instanceof SyntaxError) return null;
    throw error;
  }
  if (stored && stored.version > FORMAT_VERSION) {
    throw new RalphError(`${path} was written by a newer ralph-client. Upgrade this one.`);
  }
  return stored;
}

export function readRecord<T>(path: string): T | null {
  return readStored<T>(path)?.data ?? null;
}

const inFlight = new Map<string, Promise<unknown>>();

/**
 * Does `work` unless its result is already on record, and records it. Callers that overlap share one run.
 * A crash in the middle repeats the work, so it must be safe to take up again.
 */
export function once<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  const running = inFlight.get(path);
  if (running) return running as Promise<T>;
  const stored = readStored<T>(path);
  if (stored) return Promise.resolve(stored.data);
  const promise = Promise.resolve()
    .then(work)
    .then((data) => writeRecord(path, data))
    .finally(() => inFlight.delete(path));
  inFlight.set(path, promise);
  return promise;
}
