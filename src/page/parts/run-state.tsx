import type { VNode } from 'preact';
import type { Outcome } from '../../loop/outcomes.js';
import type { Snapshot } from '../../service/cluster/snapshot.js';
import type { Query } from '../state/query.js';
import { Tag } from './bits.js';

/** Why there is no fresh status, if there is none. */
export const troubleOf = ({ data, error }: Query<Snapshot>): string | null => error?.message ?? data?.outage ?? null;

/** The files say only that a run has not ended. Whether it is at work takes its status. */
export function stateOf(outcome: Outcome | null, live: Query<Snapshot>): string {
  if (outcome) return outcome;
  if (troubleOf(live)) return 'not answering';
  return live.data?.status.outcome ?? live.data?.status.state ?? 'not ended';
}

export function RunState({ outcome, live }: { outcome: Outcome | null; live: Query<Snapshot> }): VNode {
  return <Tag word={stateOf(outcome, live)} />;
}
