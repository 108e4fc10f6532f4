import { RalphError } from '../../loop/errors.js';
import type { TaskQueue } from '../../loop/facts.js';
import { inputsOf } from '../steps/loop-inputs.js';
import { hasOpenIteration } from '../store/iterations.js';
import { contextOf, findPhaseState } from '../store/phase-state.js';
import type { RunRecord } from '../store/run-record.js';
import { Run } from '../store/run.js';

/** What a run that has not ended waits for a person to answer or approve, as its files say. */
export function waitOf(record: RunRecord): Pick<TaskQueue, 'question' | 'approval'> | null {
  const phase = record.phases.findLast((each) => findPhaseState({ ...record, phase: each }));
  if (!phase || hasOpenIteration(record)) return null;
  try {
    const { question, approval } = inputsOf(contextOf(new Run(record, phase))).board;
    return question || approval ? { question, approval } : null;
  } catch (error) {
    if (error instanceof RalphError) return null;
    throw error;
  }
}
