// Control requests come through Temporal sealed with the machine's own key, so that its port alone gives no say over a run.
import { homeKey } from '../../host/home.js';
import { unseal } from '../../host/seal.js';
import { RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { OWNER } from '../../loop/roles.js';
import { parseChanges } from '../../settings/parse.js';
import { chooseAgent } from '../agent/choice.js';
import { requireEnforceable, requireReserve } from '../agent/enforceable-limits.js';
import type { Run } from '../store/run.js';
import { contextOf, findPhaseState } from '../store/phase-state.js';
import { addRequest, hasRequest, type TakenRequest } from '../store/control-requests.js';
import { openApproval } from './loop-inputs.js';

type RunRequest =
  | { kind: 'steer'; text: string }
  | { kind: 'set'; values: Record<string, string> }
  | { kind: 'approve'; overwrite: boolean; gate?: string };

/** `refresh` has the loop look again at what a person has decided about its tasks. */
export type ControlRequest = RunRequest | { kind: 'refresh' };

/** The run and the id make a copy of an old request useless. */
export type SealedRequest = RunRef & { id: string; request: ControlRequest; by?: string };

/** What Temporal's history says of a request, which is otherwise sealed. */
export interface Receipt {
  by: string;
  did: ControlRequest['kind'];
}

function check(run: Run, request: RunRequest): TakenRequest {
  if (request.kind === 'steer') return request;
  if (request.kind === 'set') {
    const values = parseChanges(request.values);
    const settings = { ...run.settings(), ...values };
    const agent = chooseAgent(settings, 'main', run.env, run.record.dir);
    requireEnforceable(settings, agent);
    requireReserve(settings, agent);
    return { kind: 'set', values };
  }
  const approval = findPhaseState(run.ref) && openApproval(contextOf(run));
  if (!approval) throw new RalphError('Nothing waits for approval.');
  if (request.gate && request.gate !== approval.id) throw new RalphError('Something else waits for approval now.');
  if (approval.replaces && !request.overwrite) {
    throw new RalphError(
      `That would replace ${approval.replaces}. To allow it, run \`ralph-client approve --overwrite\`.`,
    );
  }
  return { kind: 'approve', gate: approval.id, overwrite: request.overwrite };
}

export function takeRequest(run: Run, sealed: string): Receipt {
  const { loop, run: name, id, request, by = OWNER.name } = unseal<SealedRequest>(homeKey(), sealed);
  if (loop !== run.ref.loop || name !== run.ref.run) throw new RalphError('Refused: that order is for another run.');
  if (request.kind !== 'refresh' && !hasRequest(run.ref, id)) addRequest(run.ref, id, check(run, request), by);
  return { by, did: request.kind };
}
