// What a holder of the key has told a run: guidance, changed settings and approvals.
import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { listNames, writePrivate } from '../../host/files.js';
import { readRecord, writeRecord } from '../../host/records.js';
import type { RunRef } from '../../loop/facts.js';
import type { Settings } from '../../settings/table.js';
import { added, boolean, carried, maybeText, number, text } from './fact-schemas.js';
import type { Approval } from './phase-state.js';
import { checkName, runPath } from './paths.js';

const storedSchema = z.union([
  z.object({ kind: z.literal('steer'), text }),
  z.object({ kind: z.literal('set'), values: carried<Partial<Settings>>() }),
  z.object({ kind: z.literal('approve'), gate: text, overwrite: boolean }),
  /** Only notes who answered the interview. The answer itself is in its file. */
  z.object({ kind: z.literal('answer') }),
]);
/** A control request that was checked and taken. */
export type TakenRequest = z.infer<typeof storedSchema>;

/** Earlier releases noted no name and no time. */
const numberedSchema = z.intersection(
  storedSchema,
  z.object({ arrival: added(number, 0), by: added(maybeText, null), atMs: z.optional(number) }),
);

/** In the order of their arrival, whatever the senders' clocks said. */
export function readRequests(ref: RunRef): (z.infer<typeof numberedSchema> & { id: string })[] {
  const requests = listNames(runPath(ref, 'orders')).flatMap((name) => {
    const request = name.endsWith('.json') ? readRecord(runPath(ref, 'orders', name), numberedSchema) : null;
    return request ? { ...request, id: name.slice(0, -'.json'.length) } : [];
  });
  return requests.sort((a, b) => a.arrival - b.arrival);
}

export function addRequest(ref: RunRef, id: string, request: TakenRequest, by: string): void {
  const arrival = readRequests(ref).length + 1;
  writeRecord(runPath(ref, 'orders', `${checkName(id)}.json`), { ...request, arrival, by, atMs: Date.now() });
}

export function changedSettings(ref: RunRef): Partial<Settings> {
  return readRequests(ref).reduce((all, request) => (request.kind === 'set' ? { ...all, ...request.values } : all), {});
}

export function isApproved(ref: RunRef, { id, replaces }: Approval): boolean {
  return readRequests(ref).some(
    (request) => request.kind === 'approve' && request.gate === id && (request.overwrite || !replaces),
  );
}

/** Guidance that no finished call has had in its prompt yet. */
export function pendingGuidance(ref: RunRef): { id: string; text: string }[] {
  return readRequests(ref).flatMap((request) =>
    request.kind === 'steer' && !existsSync(runPath(ref, 'orders', `${request.id}.used`)) ? request : [],
  );
}

export function markGuidanceUsed(ref: RunRef, ids: string[]): void {
  for (const id of ids) writePrivate(runPath(ref, 'orders', `${id}.used`), '');
}

export const hasRequest = (ref: RunRef, id: string): boolean => readRequests(ref).some((request) => request.id === id);
