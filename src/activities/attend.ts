import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { messageOf, RalphError } from '../loop/errors.js';
import type { Live } from '../loop/facts.js';
import { clip, oneLine } from '../loop/format.js';

export interface Attendance {
  live?: () => Live | null;
  /** Hides secrets in an error's message. */
  redact: (text: string) => string;
  /** Called when Temporal no longer knows the activity, which may mean that its workflow was terminated. */
  onOrphaned: () => void;
}

const LOOK_MS = 250;
const QUIET_BEAT_MS = 3000;
/** Retries after a crash are unlimited, so errors are counted here and not by Temporal. */
const MOST_ERRORS = 5;
const errors = new Map<string, number>();

/**
 * Heartbeats while `work` runs. A cancellation never interrupts it: an outage looks the same, and the next attempt
 * joins the work where it stands.
 */
export async function attend<T>(work: () => Promise<T>, { live, redact, onOrphaned }: Attendance): Promise<T> {
  const context = Context.current();
  const id = `${context.info.workflowExecution?.runId} ${context.info.activityId}`;
  let [sent, sentAtMs] = ['null', Date.now()];
  const timer = setInterval(() => {
    const details = live?.() ?? null;
    if (JSON.stringify(details) === sent && Date.now() - sentAtMs < QUIET_BEAT_MS) return;
    [sent, sentAtMs] = [JSON.stringify(details), Date.now()];
    context.heartbeat(details);
  }, LOOK_MS);
  context.cancellationSignal.addEventListener('abort', () => {
    clearInterval(timer);
    if (context.cancellationDetails?.notFound) onOrphaned();
  });
  try {
    return await work();
  } catch (error) {
    if (context.cancellationSignal.aborted) return await context.cancelled;
    const count = (errors.get(id) ?? 0) + 1;
    const nonRetryable = error instanceof RalphError || count >= MOST_ERRORS;
    if (nonRetryable) errors.delete(id);
    else errors.set(id, count);
    if (!(error instanceof RalphError)) console.error(error);
    const message = clip(oneLine(redact(messageOf(error))), 1000);
    throw ApplicationFailure.create({ message, type: error instanceof Error ? error.name : 'Error', nonRetryable });
  } finally {
    clearInterval(timer);
  }
}
