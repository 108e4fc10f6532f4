// Records a landing from just before its branch moves until its folder is updated, so that it can be completed after a
// crash.
import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { readRecord, writeRecord } from '../../host/records.js';
import { choiceSchema, taskNameSchema } from './decisions.js';
import { added, boolean, maybeText, text } from './fact-schemas.js';
import { locationSchema } from './location.js';
import { checkoutPath } from './paths.js';

const change = z.object({ path: text, from: maybeText, to: maybeText });
export const changesSchema = z.array(change);

const planLandingSchema = z.object({
  taskFile: maybeText,
  progressFile: maybeText,
  /** The folder's plan when the commit was made, as it is to stand, and where, if that is another place. */
  plan: z.object({ before: maybeText, after: maybeText, movedTo: z.optional(text) }),
  /** What to add to the folder's progress file. With null, that file follows the commit. */
  progressEntry: maybeText,
});
export type PlanLanding = z.infer<typeof planLandingSchema>;

const pendingSchema = z.object({
  ...planLandingSchema.shape,
  location: locationSchema,
  /** False for a branch that no folder has. */
  isCheckedOut: boolean,
  from: maybeText,
  to: maybeText,
  /** The key of the task whose work lands, which the folder may hold already. */
  owner: maybeText,
  /** What checks and hooks changed in that work. */
  rewritten: changesSchema,
  /** What goes on record if the branch has moved. */
  decision: z.nullable(
    z.object({ id: text, tasks: z.array(taskNameSchema), choice: choiceSchema, by: added(maybeText, null) }),
  ),
});
export type PendingLanding = z.infer<typeof pendingSchema>;

const pathOf = (loop: string): string => checkoutPath(loop, 'landing.json');

export const readPendingLanding = (loop: string): PendingLanding | null => readRecord(pathOf(loop), pendingSchema);
export const writePendingLanding = (loop: string, landing: PendingLanding): PendingLanding =>
  writeRecord(pathOf(loop), landing);
export const dropPendingLanding = (loop: string): void => rmSync(pathOf(loop), { force: true });
