// What the call step records for the later steps. They read no other file of the call's.
import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { readRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import type { Candidate } from '../../loop/facts.js';
import { endingOf } from '../../loop/outcomes.js';
import { callResultSchema, callSpecSchema } from './calls.js';
import { candidateRecordSchema, type CandidateRecord } from './candidates.js';
import { endingSchema, maybeText, number, texts, troubleSchema } from './fact-schemas.js';
import { skipSchema, type Iteration, type Skip } from './iteration.js';
import { RECORD_FILE } from './iterations.js';
import { refPrefixOf } from './paths.js';

export const interruptionSchema = z.object({
  summary: maybeText,
  /** What then ends the run, or makes it wait. */
  ending: z.nullable(endingSchema),
  trouble: z.nullable(troubleSchema),
});
/** Why work cannot be judged or landed now. */
export type Interruption = z.infer<typeof interruptionSchema>;

export const CUT_SHORT: Interruption = { summary: null, ending: null, trouble: null };

export const interruptionBy = (error: RalphError): Interruption => ({
  summary: error.message,
  ending: endingOf(error),
  trouble: null,
});

const calledSchema = z.object({
  /** Null when a saved candidate took the place of a call. */
  call: z.nullable(callResultSchema),
  spec: z.pick(callSpecSchema, { rung: true, permission: true }),
  /** Ids of the guidance in its prompt. */
  guidance: texts,
  /** Null for a call that may change nothing but the plan. It has the plan's text from before it instead. */
  candidate: z.nullable(candidateRecordSchema),
  planBefore: maybeText,
  /** Why the agent's version of the plan was not kept. */
  planFault: maybeText,
  /** The agent has marked its task as blocked, or as one for a person. */
  hold: maybeText,
  files: z.optional(z.object({ created: number, edited: number })),
  interruption: z.nullable(interruptionSchema),
  /** What a STOP file in the agent's own folder asks for. */
  stopFile: z.nullable(endingSchema),
  notes: texts,
});
export type CallRecord = z.infer<typeof calledSchema>;

export const NO_CALL: CallRecord = {
  call: null,
  spec: { rung: null, permission: 'read' },
  guidance: [],
  candidate: null,
  planBefore: null,
  planFault: null,
  hold: null,
  interruption: null,
  stopFile: null,
  notes: [],
};

/** Holds the iteration's candidate until it has landed or is saved. */
export const candidateRefOf = ({ run, name }: Iteration): string => `${refPrefixOf(run.ref.run)}candidate-${name}`;

export const isOver = (iteration: Iteration): boolean => existsSync(iteration.path(RECORD_FILE));

export const CALL_FILE = 'called.json';
export const callRecordSchema = z.union([calledSchema, skipSchema]);

export function readCallRecord(iteration: Iteration): CallRecord | Skip {
  const record = readRecord(iteration.path(CALL_FILE), callRecordSchema);
  if (!record) throw new RalphError(`${iteration.path(CALL_FILE)} is missing. Start again: the work is kept.`);
  return record;
}

/** The record of the commit that a step was given. */
export function candidateRecordOf(iteration: Iteration, { base, commit }: Candidate): CandidateRecord {
  const called = readCallRecord(iteration);
  if ('why' in called || called.candidate?.commit !== commit || called.candidate.base !== base)
    throw new RalphError('Refused: this iteration made no such commit.');
  return called.candidate;
}
