// The first step: the agent is called, and its work becomes a commit. No later step needs its folder.
import { once } from '../../../host/records.js';
import type { Called } from '../../../loop/facts.js';
import { callAgent } from '../../agent/call.js';
import { REPAIR } from '../../plan/stand-ins.js';
import { stopFileEnding } from '../../plan/stop-file.js';
import { CALL_FILE, callRecordSchema, isOver, NO_CALL, type CallRecord } from '../../store/call-record.js';
import { BEFORE_FILE, type Iteration, type Skip } from '../../store/iteration.js';
import { contextOf } from '../../store/phase-state.js';
import { undoChanges } from '../../workspace/undo-changes.js';
import { workplaceOf } from '../../workspace/workplace.js';
import { describeWork } from './describe-work.js';
import { endingNow, getReady, makesCandidates, readySchema } from './get-ready.js';

/** Makes the iteration's call, adopts it, or finds it made. */
async function makeCall(iteration: Iteration): Promise<CallRecord | Skip> {
  const { run, assignment } = iteration;
  const before = await once(iteration.path(BEFORE_FILE), readySchema, () => getReady(iteration));
  if ('why' in before) return before;
  if ('saved' in before) return { ...NO_CALL, candidate: before.saved };

  const context = contextOf(run);
  const workplace = workplaceOf(context, assignment.lane);
  const workDir = workplace.workDir();
  const call = await callAgent(run, workDir, assignment, iteration.dir, before.spec);
  if (!call.started) return { why: 'The run ended before the call began.', ending: endingNow(context) };
  const ended = { ...context, iteration, workplace, workDir, before, call };
  const made = {
    ...NO_CALL,
    call,
    spec: { rung: before.spec.rung, permission: before.spec.permission },
    guidance: before.guidance,
    stopFile: workplace.isInPlace ? null : stopFileEnding(run, workDir.dir),
  };
  if (makesCandidates(iteration)) return { ...made, ...(await describeWork(ended)) };
  const notes = await undoChanges(workDir, before.base, { dir: iteration.dir, name: `stray-${iteration.name}` });
  return { ...made, planBefore: before.tasks.text, notes };
}

export async function callStep(iteration: Iteration): Promise<Called> {
  if (isOver(iteration)) return { wentWell: false, candidate: null };
  const record = await once(iteration.path(CALL_FILE), callRecordSchema, () => makeCall(iteration));
  if ('why' in record) return { wentWell: false, candidate: null };
  const { call, candidate, interruption } = record;
  const isWorthChecking = candidate?.changed || candidate?.claimed || iteration.assignment.task.key === REPAIR.key;
  return {
    wentWell: !call?.cut && !call?.trouble,
    candidate:
      candidate && isWorthChecking && !interruption ? { base: candidate.base, commit: candidate.commit } : null,
  };
}
