// What a host is asked to do, and what it gives back. Paths in both are the home's: the host translates them.
import * as z from 'zod/mini';
import { callResultSchema, callSpecSchema } from '../store/calls.js';
import { assignmentSchema, boolean, maybeText, number, text, texts } from '../store/fact-schemas.js';
import { filesSchema } from './files.js';

/** The home's run folder, and its program that tries an app. */
const places = { runDir: text, appProgram: text };
/** The names of the plan and the progress file, and the files that the work needs besides its commit. */
const besideCommit = { taskFile: maybeText, progressFile: maybeText, files: filesSchema };

export const callOrderSchema = z.object({
  kind: z.literal('call'),
  ...places,
  assignment: assignmentSchema,
  spec: callSpecSchema,
  /** The call's folder, and the top of the worktree in which it would have been made at home. */
  dir: text,
  root: text,
  /** What that worktree has checked out, and the same with the earlier work that the call goes on from. */
  head: text,
  commit: text,
  ...besideCommit,
});
export type CallOrder = z.infer<typeof callOrderSchema>;

export const callOutcomeSchema = z.object({
  call: callResultSchema,
  /** The worktree as the call left it, on top of `head`. Null if it holds nothing new. */
  commit: maybeText,
  /** The plan, the progress file and any STOP file; then the call's logs and its scratch folder. */
  managed: filesSchema,
  files: filesSchema,
});
export type CallOutcome = z.infer<typeof callOutcomeSchema>;

export const checksOrderSchema = z.object({
  kind: z.literal('checks'),
  ...places,
  commit: text,
  checks: z.array(
    z.object({
      command: text,
      hidden: z.optional(boolean),
      own: z.optional(boolean),
      argv: z.optional(texts),
      timeoutMs: z.optional(number),
    }),
  ),
  logDir: text,
  purpose: z.enum(['checks', 'old-tests', 'old-code', 'exits', 'app', 'review']),
  startsClean: z.optional(boolean),
  isSecond: z.optional(boolean),
  reaches: z.optional(texts),
  ...besideCommit,
});
export type ChecksOrder = z.infer<typeof checksOrderSchema>;

export const orderSchema = z.union([callOrderSchema, checksOrderSchema]);
export type Order = z.infer<typeof orderSchema>;
