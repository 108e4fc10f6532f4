// The records of one agent call.
import * as z from 'zod/mini';
import { added, boolean, callCut, environment, maybeText, number, spendFields } from './fact-schemas.js';
import { text, texts, troubleSchema } from './fact-schemas.js';

export const RESULT_FILE = 'result.json';
/** The command that the user's terminal runs under `--interactive`. */
export const ATTACH_FILE = 'attach.json';

export const attachSchema = z.object({
  argv: texts,
  cwd: text,
  env: environment,
  stdin: z.optional(text),
  timeoutMs: number,
});

export const callSpecSchema = z.object({
  role: z.enum(['work', 'review']),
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
});
/** Everything about one agent call that is settled before it starts. */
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
  /** Its row in the ledger, from which a row that a power cut tore is entered again. */
  row: z.optional(z.looseObject({ id: text })),
});
export type CallResult = z.infer<typeof callResultSchema>;
