// What a run that has not ended waits for a person to answer or approve, as its files say.
import { RalphError } from '../../loop/errors.js';
import type { TaskQueue } from '../../loop/facts.js';
import { readTaskText } from '../plan/task-source.js';
import { inputsOf, openApproval } from '../steps/loop-inputs.js';
import { hasOpenIteration } from '../store/iterations.js';
import { contextOf, findPhaseState, type Approval, type PhaseContext } from '../store/phase-state.js';
import { findRun, unendedRuns } from '../store/run-record.js';
import { Run } from '../store/run.js';
import { versionOf } from './versions.js';

export interface Wait extends Pick<TaskQueue, 'question' | 'approval'> {
  context: PhaseContext;
  gate: Approval | null;
  /** The interview or the plan, as it stands in the folder. */
  document: string | null;
  version: string;
}

export function waitOf(loop: string): Wait | null {
  const ref = unendedRuns(loop).at(-1);
  const record = ref && findRun(ref);
  const phase = record?.phases.findLast((each) => findPhaseState({ ...record, phase: each }));
  if (!record || !phase || hasOpenIteration(record)) return null;
  try {
    const context = contextOf(new Run(record, phase));
    const { question, approval } = inputsOf(context).board;
    if (!question && !approval) return null;
    const [gate, document] = [openApproval(context), readTaskText(context.location.dir, context.state.taskFile)];
    return { question, approval, context, gate, document, version: versionOf(record.run, gate, document) };
  } catch (error) {
    if (error instanceof RalphError) return null;
    throw error;
  }
}
