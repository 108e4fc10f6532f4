// The last step: the work lands or is saved, and the iteration goes on record.
import { rmSync } from 'node:fs';
import { once } from '../../../host/records.js';
import type { Candidate, IterationFacts } from '../../../loop/facts.js';
import { PHASE_RULES } from '../../phases/registry.js';
import { conclusionSchema } from '../../phases/types.js';
import {
  CALL_FILE,
  candidateRecordOf,
  candidateRefOf,
  readCallRecord,
  type CallRecord,
} from '../../store/call-record.js';
import { hasCode } from '../../store/candidates.js';
import { BEFORE_FILE, type Iteration } from '../../store/iteration.js';
import { iterationRecordSchema, RECORD_FILE, type IterationRecord } from '../../store/iterations.js';
import { Ledger } from '../../store/ledger.js';
import { contextOf } from '../../store/phase-state.js';
import { inTurn } from '../../store/turns.js';
import { readVerdict, REVIEWED_VERDICT_FILE, VERDICT_FILE } from '../../verify/verdicts.js';
import { workDirOf } from '../../workspace/work-dir.js';
import { recordIteration, recordSkipped } from './record.js';

const CONCLUSION_FILE = 'conclusion.json';
/** These hold the task file and lists of files, and are of no use once the iteration is over. */
const WORKING_FILES = [BEFORE_FILE, 'seen.json', CALL_FILE, VERDICT_FILE, REVIEWED_VERDICT_FILE, CONCLUSION_FILE];

async function conclude(
  iteration: Iteration,
  called: CallRecord,
  candidate: Candidate | null,
): Promise<IterationRecord> {
  const { run, assignment } = iteration;
  const context = contextOf(run);
  // A power cut may have torn the row.
  if (called.call?.row) Ledger.of(run.ref.loop).add(called.call.row);
  const conclusion = await once(iteration.path(CONCLUSION_FILE), conclusionSchema, () => {
    if (candidate) candidateRecordOf(iteration, candidate);
    const verdict = candidate && readVerdict(iteration);
    return PHASE_RULES[run.phase].judgeOf(assignment.task.key).conclude({ ...context, iteration, called }, verdict);
  });
  // The work has landed, or its task's saved candidate has it.
  if (called.call && called.candidate && hasCode(called.candidate))
    await workDirOf(context).git?.attempt(['update-ref', '-d', candidateRefOf(iteration)]);
  return recordIteration({ ...context, iteration, called }, conclusion);
}

export async function landStep(iteration: Iteration, candidate: Candidate | null): Promise<IterationFacts> {
  const { facts } = await once(iteration.path(RECORD_FILE), iterationRecordSchema, () =>
    inTurn(iteration.run.ref.loop, () => {
      const called = readCallRecord(iteration);
      return 'why' in called ? recordSkipped(iteration, called) : conclude(iteration, called, candidate);
    }),
  );
  for (const name of WORKING_FILES) rmSync(iteration.path(name), { force: true });
  return facts;
}
