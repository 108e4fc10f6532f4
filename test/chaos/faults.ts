// The faults, and the seeded choice of what strikes when.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { signalAll } from '../../src/host/process/table.js';
import type { Machine } from '../support/machine.js';
import type { Deed } from './person.js';
import { commandLineOf } from '../support/processes.js';

const COMMAND_LINES = {
  client: /cli\/main\.js/,
  worker: /^\S*node .*worker\/main\.js/,
  server: /^\S* server start-dev/,
  supervisor: /supervise\.sh/,
  all: /./,
};
type Victim = keyof typeof COMMAND_LINES;

export interface Fault {
  /** It waits for the agent, a check or the commit to begin. `any` can also strike while the loop recovers. */
  phase: 'agent' | 'check' | 'commit' | 'any';
  delayMs: number;
  victim: Victim;
  /** Instead of striking a process. A `power` cut kills them all and empties the files that were not synced. */
  other: Deed | 'disk' | 'power' | null;
  /** 0 is kill -9. The longest outlasts the heartbeat timeout. */
  freezeMs: number;
}

export function* faultsFrom(seed: number, others: Fault['other'][]): Generator<Fault, never> {
  const fault = fc.record({
    phase: fc.constantFrom('agent', 'check', 'commit', 'any'),
    delayMs: fc.nat(300),
    victim: fc.constantFrom(...(Object.keys(COMMAND_LINES) as Victim[]), 'worker', 'all'),
    other: fc.constantFrom(...others),
    freezeMs: fc.constantFrom(0, 0, 0, 0, 0, 0, 0, 500, 3000, 12_000),
  });
  for (;;) {
    const [next] = fc.sample(fault, { seed: seed++, numRuns: 1, unbiased: true });
    yield { ...next, delayMs: next.delayMs * (next.phase === 'any' ? 8 : 1) } as Fault;
  }
}

/** Returns whether there was a process to strike. */
export async function strike(
  machine: Machine,
  { victim, freezeMs }: Pick<Fault, 'victim' | 'freezeMs'>,
  whileStopped = () => {},
): Promise<boolean> {
  const struck = new Set<number>();
  const fresh = () =>
    machine.processes().filter((pid) => !struck.has(pid) && COMMAND_LINES[victim].test(commandLineOf(pid)));
  // All are stopped before any is killed, so that none sees another die, as in a power cut.
  for (let pids = fresh(); pids.length > 0; pids = victim === 'all' ? fresh() : []) {
    signalAll(pids, 'SIGSTOP');
    for (const pid of pids) struck.add(pid);
  }
  whileStopped();
  if (struck.size > 0) await sleep(freezeMs);
  signalAll([...struck], freezeMs > 0 ? 'SIGCONT' : 'SIGKILL');
  return struck.size > 0;
}
