// One run of the checks on a host of the pool. Its logs and artifacts end up where a run at home would leave them.
import { basename } from 'node:path';
import * as z from 'zod/mini';
import { appProgramPath } from '../../host/install.js';
import { isUsable } from '../../loop/pool.js';
import { carryFiles, filesSchema, putFiles } from '../pool/files.js';
import { runOnPool } from '../pool/lease.js';
import type { ChecksOrder } from '../pool/orders.js';
import { poolOf } from '../pool/pool.js';
import { mustEnd } from '../store/halt.js';
import type { PhaseContext } from '../store/phase-state.js';
import { checkRunSchema, type CheckRun } from './check-result.js';
import type { CheckRequest } from './checks.js';

export const checksOutcomeSchema = z.object({ ran: checkRunSchema, files: filesSchema });
export type ChecksOutcome = z.infer<typeof checksOutcomeSchema>;

/** Null where they are left to the home: the pool has no host for them, or the run is ending. */
export async function checkOnPool(
  { run, state }: PhaseContext,
  request: CheckRequest & { isSecond?: boolean },
  commit: string,
): Promise<CheckRun | null> {
  const { checks, logDir, purpose, startsClean, isSecond, reaches } = request;
  const order = (): ChecksOrder => ({
    kind: 'checks',
    runDir: run.path(),
    appProgram: appProgramPath(),
    commit,
    checks: checks.map(({ command, hidden, own, argv, timeoutMs }) => ({ command, hidden, own, argv, timeoutMs })),
    logDir,
    purpose,
    startsClean,
    isSecond,
    reaches,
    taskFile: state.taskFile,
    progressFile: state.progressFile,
    files: carryFiles(reaches ?? []),
  });
  const end = await runOnPool(run, {
    name: `${logDir} ${commit}`,
    label: `Checks: ${basename(logDir)}`,
    call: null,
    order: () => Promise.resolve(order()),
    withdrawal: (hosts) => Promise.resolve(mustEnd(run) || hosts?.some(isUsable) === false || null),
    cut: () => (mustEnd(run) ? 'stop' : null),
  });
  if (end.kind !== 'delivered') return null;
  const { ran, files } = await poolOf(run).remote.unpack(end.outcome, checksOutcomeSchema);
  putFiles(files, run.path());
  return { ...ran, results: ran.results.map((result) => ({ ...result, host: end.host })) };
}
