// What a person has decided about a checkout's tasks. It outlives runs, and each decision is a file of its own.
import * as z from 'zod/mini';
import { listNames } from '../../host/files.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { added, boolean, maybeText, number, text, texts } from './fact-schemas.js';
import { checkName, checkoutPath } from './paths.js';

/** `id` is null where the plan gives the task none. */
export const taskNameSchema = z.object({ id: maybeText, title: text });
export type TaskName = z.infer<typeof taskNameSchema>;

export const choiceSchema = z.union([
  /** `isReview` marks comments on the lines of the task's diff. */
  z.object({ kind: z.literal('answer'), text, question: maybeText, isReview: z.optional(boolean) }),
  /** `ref` holds the work to start from. With `accept`, `--strict` lets it land. */
  z.object({ kind: z.literal('retry'), ref: maybeText, accept: z.optional(boolean) }),
  z.object({ kind: z.literal('undo'), commits: texts, reason: text }),
]);
export type Choice = z.infer<typeof choiceSchema>;

/** Earlier releases noted no name. */
const decisionSchema = z.object({
  task: taskNameSchema,
  atMs: number,
  choice: choiceSchema,
  by: added(maybeText, null),
});
export type TaskDecision = z.infer<typeof decisionSchema>;

/** Oldest first. */
export function listDecisions(loop: string): TaskDecision[] {
  return listNames(checkoutPath(loop, 'decisions'))
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => readRecord(checkoutPath(loop, 'decisions', name), decisionSchema) ?? [])
    .sort((a, b) => a.atMs - b.atMs);
}

/** Doing it again with the same `id` changes nothing. */
export function addDecision(loop: string, id: string, task: TaskName, choice: Choice, by: string | null): void {
  const path = checkoutPath(loop, 'decisions', `${checkName(id)}.json`);
  if (!readRecord(path, decisionSchema)) writeRecord(path, { task, atMs: Date.now(), choice, by });
}

const dismissedPath = (loop: string): string => checkoutPath(loop, 'dismissed.json');

/** The ids of the items that the inbox no longer shows. */
export const listDismissed = (loop: string): string[] => readRecord(dismissedPath(loop), texts) ?? [];

export function dismiss(loop: string, ids: string[]): void {
  writeRecord(dismissedPath(loop), [...new Set([...listDismissed(loop), ...ids])]);
}
