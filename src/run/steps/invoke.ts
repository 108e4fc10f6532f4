import { once } from '../../host/records.js';
import { callAgent } from '../agent/call.js';
import type { FinishedCall } from '../agent/finished-call.js';
import { workplaceOf } from '../workspace/workplace.js';
import { callResultSchema, RESULT_FILE } from '../store/calls.js';
import { BEFORE_FILE, beforeSchema, type Iteration, type Skip } from '../store/iteration.js';
import { Ledger } from '../store/ledger.js';
import { contextOf } from '../store/phase-state.js';
import { endingNow, getReady } from './get-ready.js';
import { replay } from './kept-call.js';

/** Makes the iteration's call, adopts it, or finds it made. */
export async function invoke(iteration: Iteration): Promise<FinishedCall | Skip> {
  const { run, assignment } = iteration;
  const before = await once(iteration.path(BEFORE_FILE), beforeSchema, () => getReady(iteration));
  if ('why' in before) return before;
  const context = contextOf(run);
  const workplace = workplaceOf(context, assignment.lane);
  const [workDir, { kept }] = [workplace.workDir(), before];
  const call = await (kept
    ? once(iteration.path(RESULT_FILE), callResultSchema, () => replay(context, iteration, workDir, before, kept))
    : callAgent(run, workDir, assignment, iteration.dir, before.spec));
  if (!call.started) return { why: 'The run ended before the call began.', ending: endingNow(context) };
  // A power cut may have torn the row.
  if (call.row) Ledger.of(run.ref.loop).add(call.row);
  return { ...context, iteration, workplace, workDir, before, call };
}
