// The unencrypted messages between a run's home machine and its pool's hosts. All others are sealed.
import type { PhaseRef, RunRef } from './facts.js';
import { formatTime, listSome } from './format.js';

export const POOL_NAME = /^[a-z0-9][\w.-]{0,39}$/i;

/** Every host with a free slot polls the first. A lease then stays on its host's own. */
export const poolQueueOf = (pool: string): string => `ralph-pool/${pool}`;
export const hostQueueOf = (pool: string, host: string): string => `${poolQueueOf(pool)}/${host}`;

/** A host that says nothing for this long has missed its turn. The grace period is so many misses in a row. */
export const SILENCE_MS = 10_000;

/** A lease is one host's turn at one call, or at one run of the checks. */
export interface LeaseRequest {
  ref: PhaseRef;
  id: string;
  pool: string;
  kind: 'call' | 'checks';
  label: string;
  /** Sealed. It tells a host enough to say whether it can do the work. */
  offer: string;
  mostMisses: number;
}

export interface LeaseEnd {
  /** Whether the host may have started an agent. It asks before it does, so false means that nothing was spent. */
  hasBegun: boolean;
  /** Sealed. Null if the host delivered nothing. */
  result: string | null;
}

export const leaseWorkflowId = (loop: string, id: string): string => `${loop}/lease-${id}`;

/** What a host can do for one run. */
export interface HostReadiness {
  state: 'proving' | 'ready' | 'limited' | 'left-out';
  reason: string | null;
  /** When a usage limit lifts, as an ISO date. */
  until?: string;
}

/** A host's heartbeat. */
export interface HostReport {
  slots: number;
  busy: number;
  isDraining: boolean;
  runs: (RunRef & HostReadiness)[];
}

/** A host as one run sees it. One that is `new` has not been offered any of the run's work yet. */
export interface PoolHost extends Omit<HostReadiness, 'state'>, Pick<HostReport, 'slots' | 'busy'> {
  name: string;
  state: HostReadiness['state'] | 'new' | 'draining' | 'silent';
}

export interface PoolStatus {
  name: string;
  hosts: PoolHost[];
}

/** Whether the host takes this run's work, now or by and by. */
export const isUsable = ({ state }: PoolHost): boolean => !['left-out', 'draining', 'silent'].includes(state);

export const HOST_STATES: Record<PoolHost['state'], string> = {
  new: 'not tried yet',
  proving: 'proving itself',
  ready: 'ready',
  limited: 'at a usage limit',
  'left-out': 'left out',
  draining: 'draining',
  silent: 'not answering',
};

export const describeHealth = ({ state, until, reason }: Pick<PoolHost, 'state' | 'until' | 'reason'>): string =>
  `${HOST_STATES[state]}${until ? ` until ${formatTime(until)}` : ''}${reason ? `: ${reason}` : ''}`;

export const describeLoad = ({ busy, slots }: PoolHost): string => `${busy} of ${slots} busy`;

/** Why a call has no host yet. */
export function describeWait({ name, hosts }: PoolStatus): string {
  const usable = hosts.filter(isUsable);
  if (usable.length === 0) return `a host in the pool ${name} (add one with \`ralph-client worker --pool ${name}\`)`;
  if (usable.every(({ state }) => state === 'limited')) return `a usage limit to lift in the pool ${name}`;
  return `a free host in the pool ${name}`;
}

/** Follows a task's name. Empty for work that was done at home. */
export const onHosts = (hosts: string[] = []): string => (hosts.length > 0 ? ` on ${listSome(hosts, 3)}` : '');
