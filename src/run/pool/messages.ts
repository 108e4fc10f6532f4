// The sealed messages between a run's home machine and a host. Each names its kind and its lease, so it cannot be
// reused as another.
import * as z from 'zod/mini';
import type { Schema } from '../../host/records.js';
import { seal, unsealWithAny } from '../../host/seal.js';
import type { Settings } from '../../settings/table.js';
import { callSpecSchema } from '../store/calls.js';
import {
  added,
  boolean,
  callCut,
  carried,
  maybeText,
  number,
  spendFields,
  text,
  texts,
} from '../store/fact-schemas.js';

/** All that a host is told of a run. It has no variable, login or untracked file of the home's. */
export const projectSchema = z.object({
  loop: text,
  run: text,
  /** Of the loop's workflow. A host clears the run away once that has ended. */
  firstRunId: text,
  /** The repository's folder name, its remote, and the way from its top to the project. */
  folder: text,
  remote: text,
  prefix: text,
  settings: carried<Partial<Settings>>(),
  /** The main one first. */
  agents: z.array(callSpecSchema.shape.agent),
  needsBrowser: boolean,
  baseline: z.object({
    commit: text,
    /** `failing` is a hash of the names of the tests that fail. */
    checks: z.array(z.object({ command: text, hidden: z.optional(boolean), passed: boolean, failing: text })),
  }),
});
export type PoolProject = z.infer<typeof projectSchema>;

/** A large one lies on the remote, in a commit of its own. */
export const parcelSchema = z.union([z.object({ inline: text }), z.object({ commit: text })]);
export type Parcel = z.infer<typeof parcelSchema>;

const message = <Kind extends string, Shape extends z.core.$ZodShape>(
  kind: Kind,
  shape: Shape,
): z.ZodMiniObject<{ kind: z.ZodMiniLiteral<Kind>; lease: typeof text } & Shape> =>
  z.object({ kind: z.literal(kind), lease: text, ...shape });

/** This much of an offer reads the same in every release. */
export const offeredVersionSchema = message('offer', { version: text });

/** `agent` is null for checks. */
export const offerSchema = message('offer', { version: text, project: projectSchema, agent: maybeText });

/** `execution` is the run id of the lease's workflow, so a copy is of no use to any other. */
export const claimSchema = message('claim', { execution: text, host: text });

export const assignedSchema = message('assignment', {
  execution: text,
  host: text,
  project: projectSchema,
  /** The time left until the run's deadline, since two clocks may differ; 0 without one. */
  leftMs: number,
  order: parcelSchema,
});
export type Assigned = z.infer<typeof assignedSchema>;

export const stopOrderSchema = message('stop', { cut: callCut });

/** A host's heartbeat while it works. */
export const progressSchema = message('progress', {
  live: z.nullable(z.object({ actions: texts, actionCount: number, spend: z.nullable(z.object(spendFields)) })),
  /** The newest part of the call's redacted output. */
  output: added(z.nullable(z.object({ offset: number, base64: text })), null),
  /** Why a finished call cannot be delivered. */
  trouble: maybeText,
});
export type Progress = z.infer<typeof progressSchema>;

/** `outcome` is null where the host found that it could not do the work. */
export const resultSchema = message('result', { outcome: z.nullable(parcelSchema) });

export const sealAs = <T>(key: string, _schema: Schema<T>, content: NoInfer<T>): string => seal(key, content);

/** Null unless it was sealed with the key, and is of that kind. */
export function openAs<T>(key: string, schema: Schema<T>, sealed: unknown): T | null {
  return (typeof sealed === 'string' && schema.safeParse(unsealWithAny([key], sealed)?.message).data) || null;
}
