// Orders come through Temporal sealed with the worker's key, so that its port alone gives no say over a run.
import { homeKey } from '../../host/home.js';
import { unseal } from '../../host/seal.js';
import { RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { parseChanges } from '../../settings/parse.js';
import { chooseAgent, requireEnforceable } from '../agent/choice.js';
import type { Run } from '../run.js';
import { findMemory } from '../store/memory.js';
import { addOrder, hasOrder, type Order } from '../store/orders.js';
import { openGate, sceneOf } from './scene.js';

export type OrderRequest =
  | { kind: 'steer'; text: string }
  | { kind: 'set'; values: Record<string, string> }
  | { kind: 'approve'; overwrite: boolean };

/** The run and the id make a copy of an old order useless. */
export type SealedOrder = RunRef & { id: string; request: OrderRequest };

function check(run: Run, request: OrderRequest): Order {
  if (request.kind === 'steer') return request;
  if (request.kind === 'set') {
    const values = parseChanges(request.values);
    const settings = { ...run.settings(), ...values };
    requireEnforceable(settings, chooseAgent(settings, 'main', run.env, run.record.dir));
    return { kind: 'set', values };
  }
  const gate = findMemory(run.ref) && openGate(sceneOf(run));
  if (!gate) throw new RalphError('Nothing waits for approval.');
  if (gate.replaces && !request.overwrite) {
    throw new RalphError(`That would replace ${gate.replaces}. To allow it, run \`ralph-client approve --overwrite\`.`);
  }
  return { kind: 'approve', gate: gate.id, overwrite: request.overwrite };
}

export function takeOrder(run: Run, sealed: string): void {
  const { loop, run: name, id, request } = unseal<SealedOrder>(homeKey(), sealed);
  if (loop !== run.ref.loop || name !== run.ref.run) throw new RalphError('Refused: that order is for another run.');
  if (!hasOrder(run.ref, id)) addOrder(run.ref, id, check(run, request));
}
