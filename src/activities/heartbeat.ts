import { Context } from '@temporalio/activity';
import type { Live } from '../loop/facts.js';

interface Watchers {
  live?: () => Live | null;
  /** Called when Temporal no longer knows the activity, which may mean that its workflow was terminated. */
  onOrphaned: () => void;
}

const LOOK_MS = 250;
const QUIET_BEAT_MS = 3000;

/**
 * Heartbeats while `work` runs. A cancellation never interrupts it: an outage looks the same, and the next attempt
 * joins the work where it stands.
 */
export async function withHeartbeat<T>(work: () => Promise<T>, { live, onOrphaned }: Watchers): Promise<T> {
  const context = Context.current();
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
    throw error;
  } finally {
    clearInterval(timer);
  }
}
