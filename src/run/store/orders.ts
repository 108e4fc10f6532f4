// What a holder of the key has told a run: guidance, changed settings and approvals.
import { existsSync } from 'node:fs';
import { listNames, writePrivate } from '../../host/files.js';
import { readRecord, writeRecord } from '../../host/records.js';
import type { RunRef } from '../../loop/facts.js';
import type { Settings } from '../../settings/table.js';
import type { Gate } from './memory.js';
import { checkName, runPath } from './paths.js';

export type Order =
  | { kind: 'steer'; text: string }
  | { kind: 'set'; values: Partial<Settings> }
  | { kind: 'approve'; gate: string; overwrite: boolean };

/** Oldest first: an id starts with its time. */
function readOrders(ref: RunRef): (Order & { id: string })[] {
  return listNames(runPath(ref, 'orders')).flatMap((name) => {
    const order = name.endsWith('.json') ? readRecord<Order>(runPath(ref, 'orders', name)) : null;
    return order ? { ...order, id: name.slice(0, -'.json'.length) } : [];
  });
}

export function addOrder(ref: RunRef, id: string, order: Order): void {
  writeRecord(runPath(ref, 'orders', `${checkName(id)}.json`), order);
}

export function changedSettings(ref: RunRef): Partial<Settings> {
  return readOrders(ref).reduce((all, order) => (order.kind === 'set' ? { ...all, ...order.values } : all), {});
}

export function isApproved(ref: RunRef, { id, replaces }: Gate): boolean {
  return readOrders(ref).some(
    (order) => order.kind === 'approve' && order.gate === id && (order.overwrite || !replaces),
  );
}

/** Guidance that no finished call has had in its prompt yet. */
export function pendingGuidance(ref: RunRef): { id: string; text: string }[] {
  return readOrders(ref).flatMap((order) =>
    order.kind === 'steer' && !existsSync(runPath(ref, 'orders', `${order.id}.used`)) ? order : [],
  );
}

export function markGuidanceUsed(ref: RunRef, ids: string[]): void {
  for (const id of ids) writePrivate(runPath(ref, 'orders', `${id}.used`), '');
}

export const hasOrder = (ref: RunRef, id: string): boolean => readOrders(ref).some((order) => order.id === id);
