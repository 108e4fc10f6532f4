import type { Client } from '@temporalio/client';
import type { RunRef } from '../loop/facts.js';
import type { SharedPlan } from '../run/start/shared-plan.js';

/** The Temporal namespace that a worker serves. */
export interface Cluster {
  client: Client;
  /** Names it in a run's owner record. */
  label: string;
  /** Those of our search attributes that it has. */
  attributes: string[];
  /** Whether it has the four that a workflow of an earlier release sets. */
  indexed: boolean;
  takePlan(plan: SharedPlan, owner: RunRef & { firstRunId: string }): Promise<void>;
  releasePlan(plan: SharedPlan, owner: RunRef): Promise<void>;
}
