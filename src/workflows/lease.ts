// One host's turn at one call or one run of the checks: claim a host, stay with it, and give up on one that is lost.
import {
  ActivityFailure,
  condition,
  defineSignal,
  proxyActivities,
  proxyLocalActivities,
  setHandler,
  sleep,
  TimeoutFailure,
  type ActivityOptions,
} from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';
import type { PoolActivities } from '../activities/pool.js';
import { hostQueueOf, poolQueueOf, SILENCE_MS, type LeaseEnd, type LeaseRequest } from '../loop/pool.js';
import { labelOf } from './activities.js';
import { FIRST_TURN, LEASE_SIGNALS } from './messages.js';

/** A frozen host's open poll swallows a claim, which then goes to the next host after this time. */
const CLAIM_MS = 4000;
/** Enough to end an agent that only SIGKILL ends, and to deliver its work. */
const STOPPING_MS = 30_000;
/** Lower goes first. Checks let finished work land, which frees its lane. */
const PRIORITY = { checks: 2, call: 3 };

const { assignLease } = proxyLocalActivities<Activities>({ startToCloseTimeout: '10s', retry: { maximumAttempts: 3 } });

export async function ralphLease(request: LeaseRequest): Promise<LeaseEnd> {
  const lease = new Lease(request);
  const result = await Promise.race([lease.work().catch(() => null), lease.abandonment()]);
  return { hasBegun: lease.hasBegun, result };
}

class Lease {
  /** Temporal lets no workflow end over a signal that it has accepted, so a host whose signal went through is known. */
  hasBegun = false;
  private host = '';
  private stopOrder: string | null = null;
  private isGivenUp = false;

  constructor(private readonly request: LeaseRequest) {
    setHandler(defineSignal(LEASE_SIGNALS.begin), () => void (this.hasBegun = true));
    setHandler(defineSignal<[string]>(LEASE_SIGNALS.stop), (sealed) => void (this.stopOrder = sealed));
    setHandler(defineSignal(LEASE_SIGNALS.giveUp), () => void (this.isGivenUp = true));
  }

  async work(): Promise<string | null> {
    const { ref, id } = this.request;
    const assigned = await assignLease(ref, id, await this.claim());
    if (!assigned) return null;
    this.host = assigned.host;
    // Misses are counted, and not minutes, so that an outage of the server is not held against the host.
    for (let [turn, misses] = [1, 1]; ; turn++, misses++) {
      try {
        const activityId = turn === 1 ? FIRST_TURN : `turn-${turn}`;
        return await this.onHost(`Work on ${this.host}`, { activityId, retry: { maximumAttempts: 1 } }).work(
          assigned.sealed,
        );
      } catch (error) {
        const timeout = error instanceof ActivityFailure && error.cause instanceof TimeoutFailure ? error.cause : null;
        if (timeout?.lastHeartbeatDetails) misses = 1;
        // What has cost nothing goes to another host at once.
        if (!this.hasBegun || this.stopOrder !== null || misses >= this.request.mostMisses) return null;
        if (!timeout) await sleep(SILENCE_MS);
      }
    }
  }

  /** Ends when the result is no longer waited for. */
  async abandonment(): Promise<null> {
    await condition(() => this.stopOrder !== null || this.isGivenUp);
    if (this.hasBegun && this.stopOrder !== null) {
      this.onHost('Stop the call')
        .stopWork(this.stopOrder)
        .catch(() => {});
      await condition(() => this.isGivenUp, STOPPING_MS);
    }
    return null;
  }

  /** A host that cannot do the work fails the claim, which is then offered again. */
  private claim(): Promise<string> {
    const { ref, pool, kind, label, offer } = this.request;
    return proxyActivities<PoolActivities>({
      taskQueue: poolQueueOf(pool),
      startToCloseTimeout: CLAIM_MS,
      retry: { initialInterval: '50ms', backoffCoefficient: 1 },
      priority: { priorityKey: PRIORITY[kind], fairnessKey: ref.loop.slice(-64) },
      summary: labelOf(`Find a host: ${label}`),
    }).claim({ loop: ref.loop, run: ref.run }, offer);
  }

  private onHost(label: string, options: ActivityOptions = {}): PoolActivities {
    return proxyActivities<PoolActivities>({
      taskQueue: hostQueueOf(this.request.pool, this.host),
      scheduleToStartTimeout: SILENCE_MS,
      startToCloseTimeout: '365 days',
      heartbeatTimeout: SILENCE_MS,
      summary: labelOf(label),
      ...options,
    });
  }
}
