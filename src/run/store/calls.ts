// The records of one agent call.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { added, boolean, callCut, environment, maybeText, number, spendFields } from './fact-schemas.js';
import { text, texts, troubleSchema } from './fact-schemas.js';

export const RESULT_FILE = 'result.json';
/** Names the host of a pool that has the call. */
export const HOST_FILE = 'host';
/** The command that the user's terminal runs under `--interactive`. */
export const ATTACH_FILE = 'attach.json';

/** The builder, and the two agents who may be called in the same iteration. */
export const CALL_ROLES = ['work', 'test', 'review'] as const;
export type CallRole = (typeof CALL_ROLES)[number];

export const callDirOf = (iterationDir: string, role: CallRole): string =>
  role === 'work' ? iterationDir : join(iterationDir, role);

export const callDirsOf = (iterationDir: string): string[] => CALL_ROLES.map((role) => callDirOf(iterationDir, role));

export const attachSchema = z.object({
  argv: texts,
  cwd: text,
  env: environment,
  stdin: z.optional(text),
  timeoutMs: number,
});

/** The most that a call on a pool may use. Null is no limit. */
export const shareSchema = z.object({ usd: z.nullable(number), tokens: z.nullable(number) });
export type Share = z.infer<typeof shareSchema>;

/** What a host saw in its folder, and cannot put into a commit. */
export const hostFindingsSchema = z.object({ notes: texts, newlyIgnored: texts, secrets: texts });

export const callSpecSchema = z.object({
  role: z.enum(CALL_ROLES),
  agent: z.object({
    name: text,
    outputAs: text,
    program: text,
    promptAsArgument: boolean,
    extraArgs: texts,
    model: z.optional(text),
    mode: z.optional(text),
    effort: z.optional(text),
  }),
  /** The rung of `--escalate` that chose the agent. */
  rung: added(maybeText, null),
  prompt: text,
  permission: z.enum(['read', 'edit', 'develop', 'all']),
  /** The checks, which the agent may run whatever its permission. */
  allowedCommands: texts,
  variables: z.record(text, text),
  interactive: boolean,
  share: z.optional(shareSchema),
});
/** Everything about one agent call that is decided before it starts. */
export type CallSpec = z.infer<typeof callSpecSchema>;

export const callResultSchema = z.object({
  ...spendFields,
  agent: text,
  outputAs: text,
  model: maybeText,
  trouble: z.nullable(troubleSchema),
  finalText: text,
  toolCalls: number,
  denied: texts,
  exitCode: z.nullable(number),
  cut: callCut,
  files: z.object({ read: texts, created: texts, edited: texts }),
  durationMs: number,
  /** False when a stop or a limit came before the agent was started. */
  started: boolean,
  /** On a pool: who made the call, what they saw, and whether it ended for lack of a larger share of the budget. */
  host: z.optional(text),
  hostFindings: z.optional(hostFindingsSchema),
  isShareSpent: z.optional(boolean),
  /** Its row in the ledger, from which a row that a power cut tore is entered again. */
  row: z.optional(z.looseObject({ id: text })),
});
export type CallResult = z.infer<typeof callResultSchema>;
