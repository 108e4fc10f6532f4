// Each task's one saved candidate: its newest work that has not landed. It outlives runs.
import * as z from 'zod/mini';
import { readRecord, writeRecord } from '../../host/records.js';
import { candidateRecordSchema } from './candidates.js';
import { taskNameSchema } from './decisions.js';
import { maybeText, number, text } from './fact-schemas.js';
import { checkoutPath } from './paths.js';

const savedSchema = z.object({
  task: taskNameSchema,
  /** The run that saved it, and that run's key for the task. */
  run: text,
  key: text,
  savedAtMs: number,
  /**
   * `unfinished` work needs its agent again, and so does work that is `set-aside`, once a person asks for it. Work
   * that is `finished` could not be judged or could not land, and `held` work waits under `--strict`.
   */
  state: z.enum(['unfinished', 'set-aside', 'finished', 'held']),
  /** Holds the work as one commit. Null without git, and for work that changes no code. */
  ref: maybeText,
  record: candidateRecordSchema,
});
export type SavedCandidate = z.infer<typeof savedSchema>;

export const SAVED_CANDIDATES_FILE = 'candidates.json';

export const listSavedCandidates = (loop: string): SavedCandidate[] =>
  readRecord(checkoutPath(loop, SAVED_CANDIDATES_FILE), z.array(savedSchema)) ?? [];

/** Replaces the list with what `change` makes of it. Only the loop's worker does that. */
export function updateSavedCandidates(loop: string, change: (all: SavedCandidate[]) => SavedCandidate[]): void {
  const before = listSavedCandidates(loop);
  const after = change(before);
  if (JSON.stringify(after) !== JSON.stringify(before)) writeRecord(checkoutPath(loop, SAVED_CANDIDATES_FILE), after);
}

/** A run gives each saved candidate its own key for the task as it opens, so within a run the key is enough. */
export const findSavedCandidate = (loop: string, key: string): SavedCandidate | null =>
  listSavedCandidates(loop).find((saved) => saved.key === key) ?? null;

/** Null forgets the task's saved candidate. Its ref stays until `clean`. */
export function setSavedCandidate(loop: string, key: string, saved: SavedCandidate | null): void {
  updateSavedCandidates(loop, (all) => [...all.filter((each) => each.key !== key), ...(saved ? [saved] : [])]);
}

export const needsNoCall = ({ state }: SavedCandidate): boolean => state === 'finished' || state === 'held';

/** The work has left its folder for `ref`, which also has any edits that were made to it there. */
export function noteTakenOut(loop: string, key: string, ref: string): void {
  const saved = findSavedCandidate(loop, key);
  if (saved && !needsNoCall(saved)) setSavedCandidate(loop, key, { ...saved, ref });
}
