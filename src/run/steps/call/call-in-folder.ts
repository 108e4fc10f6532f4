import type { CallResult } from '../../store/calls.js';
import type { Iteration, PreCallSnapshot } from '../../store/iteration.js';
import type { PhaseContext } from '../../store/phase-state.js';
import type { WorkDir } from '../../workspace/work-dir.js';
import type { Workplace } from '../../workspace/workplace.js';

/** A call that has just ended, in the folder where it was made. */
export interface CallInFolder extends PhaseContext {
  iteration: Iteration;
  workplace: Workplace;
  workDir: WorkDir;
  before: PreCallSnapshot;
  call: CallResult;
}
