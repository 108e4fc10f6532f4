// Schemas for the loop's facts, where they are part of a stored record.
import * as z from 'zod/mini';
import type { Schema } from '../../host/records.js';
import { EVIDENCE_LEVELS, NO_EVIDENCE } from '../../loop/evidence.js';
import { PHASES, type Assignment, type CallFacts, type IterationFacts, type Limits } from '../../loop/facts.js';
import { EXIT_CODES, type Ending, type Outcome } from '../../loop/outcomes.js';
import type { PoolStatus } from '../../loop/pool.js';
import type { Quota } from '../../loop/quota.js';
import type { LoopStatus } from '../../loop/status.js';
import type { Trouble } from '../../loop/trouble.js';

export const text = z.string();
export const maybeText = z.nullable(text);
export const texts = z.array(text);
export const number = z.number();
export const boolean = z.boolean();
export const environment = z.record(text, z.optional(text));

/** A field that records of an earlier release lack. */
export const added = <T>(schema: Schema<T>, value: z.core.util.NoUndefined<T>): z.ZodMiniDefault<Schema<T>> =>
  z._default(schema, value);

/** An object that the record only carries, for a reader that takes it as it is. */
export const carried = <T>(): Schema<T> => z.custom<T>((value) => typeof value === 'object' && value !== null);

export const phase = z.enum(PHASES);
export const evidenceLevel = z.enum(EVIDENCE_LEVELS);
export const callCut = z.nullable(z.enum(['stop', 'timeout', 'idle', 'budget', 'fatal', 'lost']));

export const spendFields = {
  tokens: z.object({ input: number, cacheRead: number, cacheWrite: number, output: number }),
  costUsd: number,
  costBasis: z.enum(['reported', 'estimated', 'unknown']),
};

const outcome = z.enum(Object.keys(EXIT_CODES) as [Outcome, ...Outcome[]]);
export const endingSchema: Schema<Ending> = z.object({ outcome, reason: text });

export const troubleSchema: Schema<Trouble> = z.object({
  kind: z.enum(['usage-limit', 'transient', 'auth', 'billing', 'setup', 'context', 'budget', 'error']),
  message: text,
  remedy: z.optional(text),
  resetAtMs: z.optional(number),
  host: z.optional(text),
});

export const quotaSchema: Schema<Quota> = z.object({
  agent: text,
  window: text,
  leftPercent: number,
  resetsAt: text,
  seenAt: text,
});

const taskRef = z.object({ key: text, title: text, hasKeptCall: z.optional(boolean), isAccepted: z.optional(boolean) });
const taskCounts = z.object({ total: number, done: number, open: number, blocked: number });
const timeSpent = z.optional(z.object({ agentsMs: number, checksMs: number, landingMs: number }));
const evidenceCounts = z.object({ proven: number, checked: number, claimed: number });

export const assignmentSchema: Schema<Assignment> = z.object({
  loop: text,
  run: text,
  phase,
  seq: number,
  iteration: number,
  task: taskRef,
  lane: z.nullable(number),
  useFallback: boolean,
  attempts: z.optional(number),
});

const callFacts: Schema<CallFacts> = z.object({
  ...spendFields,
  agent: text,
  model: maybeText,
  host: z.optional(text),
  cut: callCut,
  trouble: z.nullable(troubleSchema),
  durationMs: number,
  toolCalls: number,
  denied: texts,
  allowWith: z.optional(text),
  files: z.object({ read: number, created: number, edited: number }),
});

export const verdict = z.enum(['done', 'progress', 'rejected', 'no-change', 'interrupted', 'skipped']);

const summaryFields = {
  seq: number,
  iteration: number,
  task: taskRef,
  verdict,
  isSetAside: z.optional(boolean),
  verified: boolean,
  summary: text,
  notes: texts,
  commit: maybeText,
  evidence: z.optional(evidenceLevel),
  call: z.nullable(callFacts),
};

export const iterationFactsSchema: Schema<IterationFacts> = z.object({
  ...summaryFields,
  board: z.object({
    tasks: taskCounts,
    setAside: z.optional(number),
    ready: z.array(taskRef),
    concurrent: boolean,
    held: texts,
    failing: texts,
    achieved: text,
    goodEnough: boolean,
    question: maybeText,
    approval: maybeText,
    unconfirmed: z.optional(boolean),
    evidence: z.optional(evidenceCounts),
    flags: z.optional(number),
  }),
  time: timeSpent,
  limits: carried<Limits>(),
  totals: z.looseObject({ spend: z.object(spendFields), checkoutCostUsd: number }),
  changed: boolean,
  attempt: boolean,
  byReview: z.optional(boolean),
  counted: z.optional(boolean),
  needsHuman: maybeText,
  ending: z.nullable(endingSchema),
  reviewTrouble: z.nullable(troubleSchema),
  reserve: z.optional(troubleSchema),
});

export const statusSchema: Schema<LoopStatus> = z.object({
  workflowId: text,
  run: text,
  project: text,
  phase,
  state: z.enum(['running', 'waiting', 'paused', 'ended']),
  outcome: z.nullable(outcome),
  reason: maybeText,
  pending: added(z.nullable(z.enum(['stop', 'pause'])), null),
  wakeAt: maybeText,
  startedAt: maybeText,
  iterations: number,
  maxIterations: number,
  maxCostUsd: number,
  parallel: number,
  pool: z.optional(carried<PoolStatus>()),
  ...spendFields,
  tasks: taskCounts,
  setAside: z.optional(number),
  quota: z.optional(z.array(quotaSchema)),
  time: timeSpent,
  evidence: added(evidenceCounts, NO_EVIDENCE),
  flags: added(number, 0),
  current: z.array(z.object({ seq: number, iteration: number, title: text, lane: z.nullable(number) })),
  recent: z.array(z.object(summaryFields)),
  intro: texts,
  warnings: texts,
  pullRequest: maybeText,
  question: maybeText,
  approval: maybeText,
  child: maybeText,
});
