import type { RunRef } from '../loop/facts.js';

/** What a host of a pool does. Their names are in saved histories, and every text is sealed with the pool's key. */
export interface PoolActivities {
  /** Keeps a slot for the lease, and says which host has it. */
  claim: (ref: RunRef, offer: string) => Promise<string>;
  /** Does the assignment, or joins it where it stands. */
  work: (assignment: string) => Promise<string>;
  stopWork: (order: string) => Promise<void>;
  /** Heartbeats for as long as the host is in the pool. */
  report: () => Promise<void>;
}
