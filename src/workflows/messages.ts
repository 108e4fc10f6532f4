// Every name that a program outside the workflows may rely on. This file imports no SDK, so the client loads it fast.
import type { PhaseRef } from '../loop/facts.js';
import type { NewRun } from '../loop/launch.js';
import type { LoopState, Requests } from '../loop/state.js';

export const WORKFLOWS = {
  loop: 'ralphLoop',
  pipeline: 'ralphPipeline',
  launch: 'ralphLaunch',
  job: 'ralphJob',
  issues: 'ralphIssues',
  request: 'ralphRequest',
  machine: 'ralphMachine',
  lease: 'ralphLease',
  host: 'ralphHost',
  planOwner: 'ralphPlanOwner',
} as const;

export const SIGNALS = {
  /** Ends the loop after the current iteration. With `{"now": true}` it ends the agent too. */
  stop: 'STOP',
  pause: 'pause',
  /** Also ends a timed wait early. */
  resume: 'resume',
  /** Takes the text of an answer to the interview. */
  answer: 'answer',
} as const;

/** Has a queue look again at once, even if it was about to end. */
export const LOOK_SIGNAL = 'look';

export const LEASE_SIGNALS = {
  /** From the host, which starts no agent unless this went through. */
  begin: 'begin',
  /** Takes a sealed order to end the call. Its work is still delivered. */
  stop: 'stop',
  giveUp: 'give-up',
} as const;

/** The id of a lease's first activity on its host. There is another only if the host fell silent. */
export const FIRST_TURN = 'first';

/** Ends a run's ownership of its plan. */
export const RELEASE_SIGNAL = 'release';

export const STATUS_QUERY = 'status';
/** Takes a sealed order: steer, set or approve. */
export const ORDER_UPDATE = 'order';
/** The memo field that holds a recent status, which can be read while no worker runs. */
export const STATUS_MEMO = 'status';

export const SEARCH_ATTRIBUTES = {
  project: 'RalphProject',
  phase: 'RalphPhase',
  state: 'RalphState',
  outcome: 'RalphOutcome',
  reason: 'RalphReason',
  kind: 'RalphKind',
} as const;

/** Those that a workflow of an earlier release sets. */
export const FIRST_ATTRIBUTES = ['RalphProject', 'RalphPhase', 'RalphState', 'RalphOutcome'];

/** Begins the id of each request but the start of an action, which stays in history as a record of who did what. */
export const QUERY_PREFIX = 'query';

/** A request to a machine, sealed once with each of the caller's keys. */
export interface SealedAsk {
  sealed: string[];
}

/** A page of the answer. For an action, history also says who asked for it. Null if no key fits. */
export type SealedReply = { sealed: string; by?: string; askedTo?: string } | null;

/** It bounds the delay when a worker dies in the middle of a workflow task. */
export const WORKFLOW_TASK_TIMEOUT_MS = 4000;

export interface LoopInput {
  ref: PhaseRef;
  requests?: Requests;
  /** Present after a continue-as-new. */
  state?: LoopState;
}

export const laneId = (workflowId: string, seq: number): string => `${workflowId}/lane-${seq}`;

interface Start {
  type: string;
  options: { workflowId: string; args: [LoopInput | NewRun]; staticSummary: string; workflowTaskTimeout: number };
}

/** How a run's workflow is started, by a client or by a launch. A job goes on after its first run. */
export function startOf({ ref, phases }: NewRun, isJob = false): Start {
  const [phase = 'build'] = phases;
  const staticSummary = `${ref.loop.replace(/-[^-]*@.*$/, '')}: ${phases.join(', ')}`;
  const common = { workflowId: ref.loop, staticSummary, workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS };
  if (isJob) return { type: WORKFLOWS.job, options: { ...common, args: [{ ref, phases }] } };
  if (phases.length > 1) return { type: WORKFLOWS.pipeline, options: { ...common, args: [{ ref, phases }] } };
  return { type: WORKFLOWS.loop, options: { ...common, args: [{ ref: { ...ref, phase } }] } };
}
