import type { Client } from '@temporalio/client';

/** The Temporal namespace that a worker serves. */
export interface Cluster {
  client: Client;
  /** Names it in a run's owner record. */
  label: string;
  /** Whether it has our search attributes. */
  indexed: boolean;
}
