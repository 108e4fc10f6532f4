// What `start`, `watch` and `status` print for a run that has ended.
import type { LoopStatus } from '../loop/status.js';
import { nextStepsIn } from '../service/local/next-steps.js';
import { isOnThisMachine } from '../service/projects/find.js';
import { nextStepLines } from './views/next-steps-text.js';
import { outcomeLines, totalsLine, type Line } from './views/status-text.js';

const SEE_THE_INBOX: Line = ['`ralph-client inbox` lists what needs you.', 'dim'];

async function whatNext(status: LoopStatus): Promise<Line[]> {
  if (status.outcome === 'complete' && status.flags === 0) return [];
  // Another machine's inbox needs a key, which watching does not.
  const steps = isOnThisMachine(status.workflowId) ? await nextStepsIn(status.workflowId) : [];
  if (steps.length > 0) return [['What to do next (`ralph-client inbox` says more):'], ...nextStepLines(steps)];
  return status.outcome === 'needs-human' || status.flags > 0 ? [SEE_THE_INBOX] : [];
}

export async function endingLines(status: LoopStatus): Promise<Line[]> {
  return [...outcomeLines(status), ...(await whatNext(status)), totalsLine(status)];
}
