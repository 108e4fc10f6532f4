// Walks through a run's iterations as they are on disk, and if asked, as they grow.
import { setTimeout as sleep } from 'node:timers/promises';
import { listNames } from '../../host/files.js';
import type { RunRef } from '../../loop/facts.js';
import {
  listIterations,
  readIterationRecord,
  type IterationRecord,
  type StoredIteration,
} from '../store/iterations.js';
import { runPath } from '../store/paths.js';
import { readEnd } from '../store/run-record.js';

const POLL_MS = 200;

/** Yields what an iteration has added since the last time. It gets the record once, when the iteration is over. */
export type Reader<T> = (record: IterationRecord | null) => AsyncGenerator<T>;

export interface TailOptions {
  follow: boolean;
  /** Only this iteration. */
  iteration: number | null;
  /** Whether lanes are followed side by side, or each to its end before the next. */
  interleave: boolean;
}

export async function* tailRun<T>(
  ref: RunRef,
  { follow, iteration, interleave }: TailOptions,
  open: (stored: StoredIteration) => Reader<T>,
): AsyncGenerator<T> {
  const known = new Set<string>();
  const pending = new Map<StoredIteration, Reader<T> | null>();
  for (let judged = false; ; await sleep(POLL_MS)) {
    // Looked at first, so that the last pass sees all that the run wrote.
    const lastPass = !follow || readEnd(ref) !== null;
    if (listNames(runPath(ref, 'calls')).length > known.size) {
      for (const stored of listIterations(ref).filter(({ dir }) => !known.has(dir))) {
        known.add(stored.dir);
        if (iteration === null || stored.assignment.iteration === iteration) pending.set(stored, null);
      }
    }
    for (const [stored, opened] of pending) {
      const read = opened ?? open(stored);
      const record = stored.record ?? readIterationRecord(stored.dir);
      yield* read(record);
      if (record) pending.delete(stored);
      else pending.set(stored, read);
      // An iteration that was cut short is made again under the same number.
      judged ||= record !== null && record.facts.verdict !== 'interrupted' && record.facts.verdict !== 'skipped';
      if (!record && !interleave && !lastPass) break;
    }
    if (lastPass || (iteration !== null && judged && pending.size === 0)) return;
  }
}
