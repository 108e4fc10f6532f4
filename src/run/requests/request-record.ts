// A request as it was added, with what people have said and decided since. Its job has a record of its own.
import * as z from 'zod/mini';
import { acquireLock } from '../../host/lock.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { folderPartOf } from '../../loop/command-line.js';
import { RalphError } from '../../loop/errors.js';
import { targetSchema } from '../forge/target.js';
import { boolean, carried, maybeText, number, text } from '../store/fact-schemas.js';
import { checkoutPath, listRequestLoops, requestPath } from '../store/paths.js';
import type { RunRecord } from '../store/run-record.js';

const requestSchema = z.object({
  name: text,
  title: text,
  text,
  /** `file` is where its worktree has it. With no `text`, the commit that it starts from has the plan. */
  plan: z.nullable(z.object({ file: text, text: maybeText, isInProject: boolean })),
  /** A hash of what was asked for, by which the same request is known when it comes again. */
  fingerprint: text,
  /** Its loop, its settings and its environment. Each of its runs starts as a copy. */
  asked: carried<RunRecord>(),
  /** What the user had checked out. */
  base: z.object({ branch: maybeText, commit: text }),
  branch: text,
  /** Where its pull request goes, if it is to have one. */
  target: z.nullable(targetSchema),
  after: maybeText,
  startsAtMs: number,
  /** The newest request's holds for the whole folder. */
  atOnce: number,
  by: text,
  addedAtMs: number,
  /** When it was last put in the queue, or '' if it was taken out. Each time gets one job. */
  queuedAt: text,
  /** Answers and guidance, for its later prompts. */
  remarks: z.array(z.object({ atMs: number, by: text, question: maybeText, text })),
  closed: z.nullable(z.enum(['landed', 'dropped'])),
  /** The commit that its branch began at, and the last that the branch is known to have had. */
  from: maybeText,
  tip: maybeText,
});
export type WorkRequest = z.infer<typeof requestSchema>;

export const readRequest = (loop: string): WorkRequest | null => readRecord(requestPath(loop), requestSchema);

export const saveRequest = (request: WorkRequest): WorkRequest => writeRecord(requestPath(request.asked.loop), request);

export function loadRequest(loop: string): WorkRequest {
  const request = readRequest(loop);
  if (request) return request;
  throw new RalphError(`${requestPath(loop)} is gone or damaged. Add the request again.`);
}

/** Commands and the worker both change requests, so each change takes its turn. */
export async function changeRequest(
  loop: string,
  change: (request: WorkRequest) => Partial<WorkRequest>,
): Promise<WorkRequest> {
  const release = await acquireLock(checkoutPath(loop, 'request-lock'));
  try {
    const request = loadRequest(loop);
    return saveRequest({ ...request, ...change(request) });
  } finally {
    release();
  }
}

/** Those that were added in the folder of `loop`, or without it in any folder. Oldest first. */
export const listRequests = (loop?: string): WorkRequest[] =>
  listRequestLoops(loop)
    .flatMap((each) => readRequest(each) ?? [])
    .sort((a, b) => a.addedAtMs - b.addedAtMs);

/** The loop of the request with that name, in the folder of `loop`. */
export const requestLoopOf = (loop: string, name: string): string => `${name}${folderPartOf(loop)}`;

/** The request that this one builds on. */
export const earlierOf = ({ after, asked }: WorkRequest): WorkRequest | null =>
  after ? readRequest(requestLoopOf(asked.loop, after)) : null;
