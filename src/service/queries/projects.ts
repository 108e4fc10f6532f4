import { basename } from 'node:path';
import { projectOf } from '../../loop/command-line.js';
import type { TaskCounts } from '../../loop/facts.js';
import type { Outcome } from '../../loop/outcomes.js';
import type { Spend } from '../../loop/spend.js';
import { Ledger } from '../../run/store/ledger.js';
import { listLoops, listRequestLoops, listRuns } from '../../run/store/paths.js';
import { findRun, readCheckout, readEnd, readOwner } from '../../run/store/run-record.js';
import type { Input } from '../catalogue.js';
import type { Context } from '../context.js';

export interface LastRun extends Spend {
  run: string;
  startedAt: string;
  /** These are null while it runs. */
  outcome: Outcome | null;
  reason: string | null;
  tasks: TaskCounts | null;
}

export interface ProjectRow {
  workflowId: string;
  project: string;
  dir: string;
  lastRun: LastRun | null;
}

function lastRunOf(loop: string): LastRun | null {
  const ref = listRuns(loop).findLast(readOwner);
  const record = ref && findRun(ref);
  if (!record) return null;
  const { outcome = null, reason = null, tasks = null } = readEnd(ref)?.status ?? {};
  const startedAt = new Date(record.startedAtMs).toISOString();
  return { run: ref.run, startedAt, outcome, reason, tasks, ...Ledger.of(loop).usedBy(ref.run).spend };
}

export function projects(_context: Context, { loop }: Input<'projects'>): { projects: ProjectRow[] } {
  // Requests have a list of their own.
  const requests = listRequestLoops();
  const loops = (loop ? [loop] : listLoops().filter((each) => !requests.includes(each))).flatMap((workflowId) => {
    const dir = readCheckout(workflowId)?.dir;
    return dir ? { workflowId, dir } : [];
  });
  const isShared = (dir: string): boolean => loops.filter((each) => each.dir === dir).length > 1;
  return {
    projects: loops.map(({ workflowId, dir }) => ({
      workflowId,
      // The loops of a project's issues share its folder.
      project: isShared(dir) ? projectOf(workflowId) : basename(dir),
      dir,
      lastRun: lastRunOf(workflowId),
    })),
  };
}
