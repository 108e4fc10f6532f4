// Finds loops on a cluster.
import { TERMINATED, type Ending } from '../../loop/outcomes.js';
import { endedStatus, isOpen, type LoopStatus } from '../../loop/status.js';
import { WORKFLOWS } from '../../workflows/messages.js';
import { pickName } from '../projects/names.js';
import type { Session } from './session.js';
import { memoStatus } from './snapshot.js';

const MOST_READ = 1000;
const FAILED: Ending = { outcome: 'failed', reason: 'Its workflow failed. The Web UI says why.' };
const LISTED_TYPES = [WORKFLOWS.loop, WORKFLOWS.job, WORKFLOWS.issues].map((type) => `'${type}'`).join(', ');

/** Each checkout's newest loop, running ones first. Statuses come from memos, so no worker is needed. */
export function listLoops(session: Session): Promise<LoopStatus[]> {
  return session.within(async (client) => {
    const loops = new Map<string, LoopStatus>();
    for (const filter of ["= 'Running'", "!= 'Running' AND ExecutionStatus != 'ContinuedAsNew'"]) {
      let read = 0;
      for await (const info of client.workflow.list({
        query: `WorkflowType IN (${LISTED_TYPES}) AND ExecutionStatus ${filter}`,
      })) {
        const known = memoStatus(info);
        const ending = info.status.name === 'FAILED' ? FAILED : TERMINATED;
        const status = isOpen(info) || known.state === 'ended' ? known : endedStatus(known, ending);
        if (!loops.has(status.workflowId)) loops.set(status.workflowId, status);
        if (++read >= MOST_READ) break;
      }
    }
    return [...loops.values()];
  });
}

/** The full name of the loop that `given` stands for. */
export async function findLoop(session: Session, given: string): Promise<string | null> {
  return pickName(
    given,
    (await listLoops(session)).map(({ workflowId }) => workflowId),
  );
}
