// What the home remembers of each lease, so that a new worker joins it and never asks for the same work twice.
import * as z from 'zod/mini';
import { listNames } from '../../host/files.js';
import { readRecord, writeRecord } from '../../host/records.js';
import type { RunRef } from '../../loop/facts.js';
import { maybeText, text } from '../store/fact-schemas.js';
import { checkName, runPath } from '../store/paths.js';
import { parcelSchema } from './messages.js';

const leaseSchema = z.object({
  id: text,
  /** The task's title, for a call. */
  title: maybeText,
  /** Null once the lease may no longer be given to a host. */
  order: z.nullable(parcelSchema),
  /** Who has it, and the run id of the workflow through which they claimed it. */
  host: maybeText,
  execution: maybeText,
  /** `unused` has cost nothing. `lost` may have cost a call, whose work can still turn up. */
  ending: z.nullable(z.enum(['delivered', 'unused', 'lost'])),
});
export type LeaseRecord = z.infer<typeof leaseSchema>;

const pathOf = (ref: RunRef, id: string): string => runPath(ref, 'leases', `${checkName(id)}.json`);

export const readLease = (ref: RunRef, id: string): LeaseRecord | null => readRecord(pathOf(ref, id), leaseSchema);
export const writeLease = (ref: RunRef, lease: LeaseRecord): LeaseRecord => writeRecord(pathOf(ref, lease.id), lease);

export const listLeases = (ref: RunRef): LeaseRecord[] =>
  listNames(runPath(ref, 'leases')).flatMap(
    (name) => (/^\w+\.json$/.test(name) && readLease(ref, name.slice(0, -5))) || [],
  );
