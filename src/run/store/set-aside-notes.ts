// How each task stood when a run set it aside, so that a later run can tell whether it has changed.
import * as z from 'zod/mini';
import { readRecord, writeRecord } from '../../host/records.js';
import type { RunRef } from '../../loop/facts.js';
import { boolean, maybeText, number, text } from './fact-schemas.js';
import { runPath } from './paths.js';

const noteSchema = z.object({
  /** The iteration after which it was set aside, and when that one's prompt was written. */
  seq: number,
  promptedAtMs: number,
  /** The task's fingerprint. */
  wording: text,
  question: maybeText,
  /** False for a task that only the run's own branch has. */
  isInCheckout: boolean,
});
export type SetAsideNote = z.infer<typeof noteSchema>;

const pathOf = (ref: RunRef): string => runPath(ref, 'set-aside.json');

/** By task key. */
export const readSetAsideNotes = (ref: RunRef): Record<string, SetAsideNote> =>
  readRecord(pathOf(ref), z.record(text, noteSchema)) ?? {};

export function noteSetAside(ref: RunRef, key: string, note: SetAsideNote): void {
  writeRecord(pathOf(ref), { ...readSetAsideNotes(ref), [key]: note });
}
