import type { Assignment } from '../../loop/facts.js';
import { boardOf, type BoardTask } from '../../run/report/board.js';
import { collectReport, type Report } from '../../run/report/collect.js';
import { nextStepsOf } from '../../run/report/next-steps.js';
import { listIterations } from '../../run/store/iterations.js';
import { listRuns } from '../../run/store/paths.js';
import { lastEnd, loadRun } from '../../run/store/run-record.js';
import { Run } from '../../run/store/run.js';
import type { ProjectInput } from '../catalogue.js';
import type { Context } from '../context.js';
import { chosenRun, pastRuns } from '../projects/past-runs.js';

export type RunRow = Omit<Report, 'work'> & { work: undefined };

export interface RunView {
  report: Report;
  board: BoardTask[];
  /** The iterations that are under way. */
  current: Pick<Assignment, 'phase' | 'seq' | 'iteration' | 'lane' | 'task'>[];
  /** A cap of 0 is none. */
  maxCostUsd: number;
  /** Whether its workflow may still be going, so that `status` has news of it. */
  isOpen: boolean;
}

/** Oldest first: all, or the last `limit` of those `before` a run. */
export function runs(
  _context: Context,
  { loop, before, limit }: ProjectInput<'runs'>,
): { runs: RunRow[]; older: number } {
  const all = pastRuns(loop).filter(({ run }) => !before || run < before);
  const chosen = limit ? all.slice(-limit) : all;
  return { runs: chosen.map((ref) => ({ ...collectReport(ref), work: undefined })), older: all.length - chosen.length };
}

export async function report({ isAtPlace }: Context, { loop, run }: ProjectInput<'report'>): Promise<Report> {
  const ref = chosenRun(loop, run);
  const isNewest = pastRuns(loop).at(-1)?.run === ref.run;
  const next = isNewest ? await nextStepsOf(loop, { wholeNames: !isAtPlace }) : [];
  return { ...collectReport(ref), ...(next.length > 0 && { next }) };
}

export function run(_context: Context, { loop, run: given }: ProjectInput<'run'>): RunView {
  const ref = chosenRun(loop, given);
  const [record, collected] = [loadRun(ref), collectReport(ref)];
  const current = collected.outcome ? [] : listIterations(ref).flatMap((each) => (each.record ? [] : each.assignment));
  return {
    report: collected,
    board: boardOf(
      record,
      current.map(({ task }) => task.key),
      collected.outcome !== null,
    ),
    current: current.map(({ phase, seq, iteration, lane, task }) => ({ phase, seq, iteration, lane, task })),
    maxCostUsd: new Run(record, record.phases[0] ?? 'build').settings()['max-cost'],
    isOpen: !collected.outcome || (listRuns(loop).at(-1)?.run === ref.run && lastEnd(loop) === 'open'),
  };
}
