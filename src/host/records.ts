// JSON files under RALPH_HOME. Each carries the format version, is synced to the disk, and is read through a schema.
import { renameSync } from 'node:fs';
import type * as z from 'zod/mini';
import { RalphError } from '../loop/errors.js';
import { retryWhileBusy } from './busy-files.js';
import { readText, unlessMissing, writeDurably } from './files.js';

export const FORMAT_VERSION = 3;

export type Schema<T> = z.ZodMiniType<T>;

export function writeRecord<T>(path: string, data: T): T {
  writeDurably(path, JSON.stringify({ version: FORMAT_VERSION, data }));
  return data;
}

function parseStored(text: string): { version?: number; data?: unknown } | null {
  try {
    return JSON.parse(text) as object | null;
  } catch {
    return null;
  }
}

/** A record that does not read is set aside, where `doctor` finds it, and counts as absent. */
function readStored<T>(path: string, schema: Schema<T>): { data: T } | null {
  const text = readText(path);
  if (text === null) return null;
  const stored = parseStored(text);
  if ((stored?.version ?? 0) > FORMAT_VERSION) {
    throw new RalphError(`${path} was written by a newer ralph-client. Upgrade this one.`);
  }
  const parsed = stored?.version ? schema.safeParse(stored.data) : null;
  if (parsed?.success) return { data: parsed.data };
  unlessMissing(() => retryWhileBusy(() => renameSync(path, `${path}.damaged`)));
  const field = parsed?.error.issues[0]?.path.join('.');
  console.error(`${path} is damaged${field ? ` at ${field}` : ''}, and is moved to ${path}.damaged.`);
  return null;
}

export function readRecord<T>(path: string, schema: Schema<T>): T | null {
  return readStored(path, schema)?.data ?? null;
}

const inFlight = new Map<string, Promise<unknown>>();

/**
 * Does `work` unless its result is already on record, and records it. Callers that overlap share one run.
 * A crash in the middle repeats the work, so it must be safe to repeat.
 */
export function once<T>(path: string, schema: Schema<T>, work: () => NoInfer<T> | Promise<NoInfer<T>>): Promise<T> {
  const running = inFlight.get(path);
  if (running) return running as Promise<T>;
  const stored = readStored(path, schema);
  if (stored) return Promise.resolve(stored.data);
  const promise = Promise.resolve()
    .then(work)
    .then((data) => writeRecord(path, data))
    .finally(() => inFlight.delete(path));
  inFlight.set(path, promise);
  return promise;
}
