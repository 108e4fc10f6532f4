// Calls that finished but whose work could not be judged or landed. The next iteration on the task takes that work up.
import * as z from 'zod/mini';
import { readRecord, writeRecord } from '../../host/records.js';
import { boolean, maybeText, text } from './fact-schemas.js';
import { checkoutPath } from './paths.js';

export const planEditSchema = z.object({
  /** The checkout's plan as the call left it, and as it should stand once the work has landed. */
  left: maybeText,
  wanted: maybeText,
  /** `wanted` without the tick. */
  unticked: maybeText,
  ticked: boolean,
});
/** What a call did to the plan, held back until its work lands. */
export type PlanEdit = z.infer<typeof planEditSchema>;

export const keptCallSchema = z.object({
  /** The task's title, by which any run knows it. */
  title: text,
  /** Holds the candidate. Null without git. */
  ref: maybeText,
  /** The work, as pairs of commits whose differences are applied in turn. */
  patches: z.array(z.object({ from: maybeText, to: text })),
  planEdit: planEditSchema,
  /** What the agent wrote into a lane's copy of the progress file. */
  progressNotes: text,
  finalText: text,
});
export type KeptCall = z.infer<typeof keptCallSchema>;

const pathOf = (loop: string): string => checkoutPath(loop, 'kept-calls.json');

export const listKeptCalls = (loop: string): KeptCall[] => readRecord(pathOf(loop), z.array(keptCallSchema)) ?? [];

export const findKeptCall = (loop: string, title: string): KeptCall | null =>
  listKeptCalls(loop).find((each) => each.title === title) ?? null;

/** Null forgets the task's kept call. */
export function setKeptCall(loop: string, title: string, call: KeptCall | null): void {
  const all = listKeptCalls(loop);
  const others = all.filter((each) => each.title !== title);
  if (call || others.length < all.length) writeRecord(pathOf(loop), call ? [...others, call] : others);
}
