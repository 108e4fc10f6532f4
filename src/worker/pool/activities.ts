// A host's activities. Anyone who reaches Temporal can schedule them, so only what the pool's key opens is acted on.
import { setTimeout as sleep } from 'node:timers/promises';
import { activityInfo, Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import type { PoolActivities } from '../../activities/pool.js';
import { LOOP_NAME } from '../../host/home.js';
import type { RunRef } from '../../loop/facts.js';
import type { GuestLease } from '../../run/guest/lease.js';
import type { Member } from '../../run/guest/member.js';
import { progressSchema, resultSchema, sealAs, type Parcel } from '../../run/pool/messages.js';
import { PLAIN_NAME } from '../../run/store/paths.js';

export const HEARTBEAT_MS = 1000;
/** While nothing changes. */
const QUIET_BEAT_MS = 3000;
const REDELIVER_MS = 2000;

const execution = (): string => activityInfo().workflowExecution?.runId ?? '';

/** Heartbeats what `look` gives, when that changes and at least every few seconds, until `work` ends. */
async function beating<T, Seen>(
  work: Promise<T>,
  look: () => Promise<Seen>,
  wrap: (seen: Seen) => unknown,
): Promise<T> {
  const context = Context.current();
  const ended = Promise.race([work, context.cancelled]).then((result) => ({ result }));
  for (let [sent, sentAtMs] = ['', 0]; ;) {
    const seen = await look();
    if (JSON.stringify(seen) !== sent || Date.now() - sentAtMs >= QUIET_BEAT_MS) {
      [sent, sentAtMs] = [JSON.stringify(seen), Date.now()];
      context.heartbeat(wrap(seen));
    }
    const end = await Promise.race([ended, sleep(HEARTBEAT_MS, null)]);
    if (end) return end.result;
  }
}

async function deliver(lease: GuestLease, signal: AbortSignal): Promise<Parcel | null> {
  for (; ; await sleep(REDELIVER_MS, null, { signal })) {
    try {
      return await lease.deliver();
    } catch {
      // The heartbeat says why, and the home decides how long to wait.
    }
  }
}

const isRunRef = (ref: RunRef | null): boolean => LOOP_NAME.test(ref?.loop ?? '') && PLAIN_NAME.test(ref?.run ?? '');

export function createHostActivities(member: Member, onDecline: () => void): PoolActivities {
  const { key } = member.host;
  return {
    claim(ref, offer) {
      const claim = isRunRef(ref) ? member.claim(ref, offer, execution()) : null;
      if (claim) return Promise.resolve(claim);
      onDecline();
      return Promise.reject(
        ApplicationFailure.create({ message: 'Not this host.', type: 'Declined', category: 'BENIGN' }),
      );
    },
    async work(assignment) {
      const lease = member.take(assignment, execution());
      const outcome = await beating(
        deliver(lease, Context.current().cancellationSignal),
        () => lease.progress(),
        (progress) => sealAs(key, progressSchema, progress),
      );
      lease.isDelivered = true;
      return sealAs(key, resultSchema, { kind: 'result', lease: lease.id, outcome });
    },
    stopWork: (order) => Promise.resolve(member.stop(order)),
    report: () =>
      beating(
        Context.current().cancelled,
        () => Promise.resolve(member.report()),
        (report) => report,
      ),
  };
}
