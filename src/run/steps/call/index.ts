// The first step: the agent is called, and its work becomes a commit. No later step needs its folder.
import { join } from 'node:path';
import { relativePath } from '../../../host/paths.js';
import { once } from '../../../host/records.js';
import { allSettled } from '../../../loop/all-settled.js';
import type { Called } from '../../../loop/facts.js';
import { GUIDE_FILE } from '../../../tasks/app-section.js';
import { callAgent } from '../../agent/call.js';
import { addAppSection, appSectionOf } from '../../plan/guide.js';
import { REPAIR } from '../../plan/built-in-tasks.js';
import { stopFileEnding } from '../../plan/stop-file.js';
import { CALL_FILE, callRecordSchema, isOver, NO_CALL, type CallRecord } from '../../store/call-record.js';
import type { CallResult } from '../../store/calls.js';
import { maybeText } from '../../store/fact-schemas.js';
import { BEFORE_FILE, type Iteration, type PreCallSnapshot, type Skip } from '../../store/iteration.js';
import { contextOf, type PhaseContext } from '../../store/phase-state.js';
import { undoChanges } from '../../workspace/undo-changes.js';
import { workplaceOf } from '../../workspace/workplace.js';
import type { CallInFolder } from './call-in-folder.js';
import { describeWork } from './describe-work.js';
import { endingNow, getReady, makesCandidates, readySchema } from './get-ready.js';
import { briefTester, callTester } from './tester.js';

/** The planner's other changes are undone, so its App section is taken out first, and added again afterwards. */
async function undoAllButPlan({ run, iteration, workDir, before }: CallInFolder): Promise<string[]> {
  // A plan that is made from an issue's text brings no command with it.
  const mayNameApp = run.phase === 'plan' && !run.isStartedByJob;
  const read = (): string | null => (mayNameApp && appSectionOf(workDir.dir)?.text) || null;
  const section = await once(iteration.path('app-section.json'), maybeText, read);
  const allowed = section ? [relativePath(workDir.root, join(workDir.dir, GUIDE_FILE))] : [];
  const notes = await undoChanges(
    workDir,
    before.base,
    { dir: iteration.dir, name: `stray-${iteration.name}` },
    allowed,
  );
  if (section) addAppSection(workDir.dir, section);
  return notes;
}

/** A call has trouble before it begins only where no host of its pool can make it. */
function skipFor(context: PhaseContext, { trouble }: CallResult): Skip {
  if (!trouble) return { why: 'The run ended before the call began.', ending: endingNow(context) };
  const why = context.run.safe(trouble.message, 1200);
  if (trouble.kind === 'usage-limit') return { why: `Not begun: ${why}.`, ending: null, reserve: trouble };
  return { why, ending: { outcome: 'needs-human', reason: why } };
}

/** Makes the iteration's own call, adopts it, or finds it made. */
async function callMainAgent(
  context: PhaseContext,
  iteration: Iteration,
  before: PreCallSnapshot,
): Promise<CallRecord | Skip> {
  const { run, assignment } = iteration;
  const workplace = workplaceOf(context, assignment.lane);
  const workDir = workplace.workDir();
  const call = await callAgent(context, workDir, assignment, iteration.dir, before.spec);
  if (!call.started) return skipFor(context, call);
  const ended = { ...context, iteration, workplace, workDir, before, call };
  const made = {
    ...NO_CALL,
    call,
    spec: { rung: before.spec.rung, permission: before.spec.permission },
    guidance: before.guidance,
    stopFile: workplace.isInPlace ? null : stopFileEnding(run, workDir.dir),
  };
  if (makesCandidates(iteration)) return { ...made, ...(await describeWork(ended)) };
  return { ...made, planBefore: before.tasks.text, notes: await undoAllButPlan(ended) };
}

async function makeCall(iteration: Iteration): Promise<CallRecord | Skip> {
  const before = await once(iteration.path(BEFORE_FILE), readySchema, () => getReady(iteration));
  if ('why' in before) return before;
  const context = contextOf(iteration.run);
  const brief = 'saved' in before && before.saved.isAccepted ? null : await briefTester(context, iteration);
  const [record, tested] = await allSettled([
    'saved' in before
      ? Promise.resolve({ ...NO_CALL, candidate: before.saved })
      : callMainAgent(context, iteration, before),
    callTester(context, iteration, brief),
  ]);
  if ('why' in record) return record;
  // Finished work is saved, and waits for its tester.
  const interruption = record.interruption ?? (record.candidate?.claimed ? tested.interruption : null);
  return { ...record, interruption, notes: [...record.notes, ...tested.notes] };
}

export async function callStep(iteration: Iteration): Promise<Called> {
  if (isOver(iteration)) return { wentWell: false, candidate: null };
  const record = await once(iteration.path(CALL_FILE), callRecordSchema, () => makeCall(iteration));
  if ('why' in record) return { wentWell: false, candidate: null };
  const { call, candidate, interruption } = record;
  const isWorthChecking = candidate?.changed || candidate?.claimed || iteration.assignment.task.key === REPAIR.key;
  return {
    wentWell: !call?.cut && !call?.trouble,
    host: call?.host,
    candidate:
      candidate && isWorthChecking && !interruption ? { base: candidate.base, commit: candidate.commit } : null,
  };
}
