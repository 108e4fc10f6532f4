// What a run needs of Temporal in order to use a pool. The worker provides it.
import { RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import type { LeaseEnd, LeaseRequest, PoolHost } from '../../loop/pool.js';

export interface LeaseHandle {
  /** Waits through any outage. Null if Temporal no longer knows how the lease ended. */
  end(): Promise<LeaseEnd | null>;
  /** The host's last heartbeat, and whether it is still sending them. Null while that cannot be seen. */
  look(): Promise<{ progress: unknown; isSilent: boolean } | null>;
  stop(sealedOrder: string): Promise<void>;
  giveUp(): Promise<void>;
}

export interface PoolLink {
  /** Doing it again changes nothing. */
  startLease(request: LeaseRequest): Promise<void>;
  lease(loop: string, id: string): LeaseHandle;
  /** Null while the server does not answer. */
  hosts(pool: string, ref: RunRef): Promise<PoolHost[] | null>;
  /** Whether a person has asked the loop to stop or to pause. */
  isWindingDown(loop: string): Promise<boolean>;
}

let link: PoolLink | null = null;

export const usePoolLink = (given: PoolLink): void => void (link = given);

export function poolLink(): PoolLink {
  if (!link) throw new RalphError('Only a worker can reach the pool.');
  return link;
}
