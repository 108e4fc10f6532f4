import { limitsOf } from '../store/budget.js';
import type { Run } from '../store/run.js';
import { readLease, writeLease } from './lease-record.js';
import { assignedSchema, claimSchema, openAs, sealAs } from './messages.js';
import { poolOf } from './pool.js';

/** Gives a lease to the host that claimed it, and never to a second one. Null for a claim that does not count. */
export function assignLease(
  run: Run,
  id: string,
  sealedClaim: string,
  execution: string,
): { host: string; sealed: string } | null {
  const { key, project } = poolOf(run);
  const [claim, lease] = [openAs(key, claimSchema, sealedClaim), readLease(run.ref, id)];
  if (claim?.lease !== id || claim.execution !== execution) return null;
  if (!lease?.order || (lease.execution ?? execution) !== execution) return null;
  const { host } = claim;
  writeLease(run.ref, { ...lease, host, execution });
  const { deadlineMs } = limitsOf(run);
  const leftMs = deadlineMs && Math.max(1, deadlineMs - Date.now());
  const assigned = { kind: 'assignment' as const, lease: id, execution, host, project, leftMs, order: lease.order };
  return { host, sealed: sealAs(key, assignedSchema, assigned) };
}
