// Finds out what a call really did: what changed, what it claims, and what the checks say.
import { resolve } from 'node:path';
import { sizeOf } from '../../../host/files.js';
import { once } from '../../../host/records.js';
import type { Change } from '../../../host/workspace/types.js';
import { broken, nameFailures, runChecks, showFailures, type CheckResult } from '../../gate/checks.js';
import { signalsCompletion } from '../../gate/claims.js';
import { findFlags } from '../../gate/flags.js';
import { judgeFile, newlyDone, writeTasks, type TaskFileVerdict } from '../../gate/task-file.js';
import { tasksByKey } from '../../gate/tracking.js';
import { refFor } from '../../place/tree.js';
import { findChecks } from '../../project.js';
import { wasInterrupted } from '../common.js';
import type { Called } from '../types.js';
import { FREE_KEY, REPAIR } from './board.js';

export interface Judgement extends TaskFileVerdict {
  change: Change;
  /** The progress file's size once the agent was done with it. */
  progressBytes: number;
  changed: boolean;
  /** The task is ticked, the completion signal given, or the repair made. */
  claimed: boolean;
  interrupted: boolean;
  results: CheckResult[];
  flags: string[];
}

/** Why work is not accepted: a line for people, and the details for the next prompt. */
export interface Objection {
  summary: string;
  feedback: string;
}

export function judge(called: Called): Promise<Judgement> {
  const { run, iteration, memory, ready, call } = called;
  return once(iteration.path('judgement.json'), async () => {
    const { key } = iteration.assignment.task;
    const { taskFile, progressFile } = memory;
    const tree = iteration.tree(memory);
    // On record before the checks run, since they may write files too.
    const seen = await once(iteration.path('change.json'), async () => ({
      change: await tree.workspace.settle(ready.base, refFor(run, `commits-${iteration.name}`)),
      ...judgeFile({ dir: tree.dir, file: taskFile, saveDir: iteration.dir }, ready.tasks, key, iteration.name),
      progressBytes: progressFile ? sizeOf(resolve(tree.dir, progressFile)) : 0,
    }));
    if (seen.fault || seen.tasks.text !== ready.tasks.text) writeTasks(tree.dir, taskFile, seen.tasks);

    const { created, edited, deleted, unlanded } = seen.change;
    const changed = created.length + edited.length + deleted.length > 0 || seen.tasks.text !== ready.tasks.text;
    const signalled = key === FREE_KEY && signalsCompletion(call.finalText, run.settings()['completion-phrase']);
    const claimed = signalled || newlyDone(taskFile, ready.tasks, seen.tasks).has(key);
    const interrupted = run.halted || (wasInterrupted(called) && !claimed);
    const unchecked: Judgement = { ...seen, changed, claimed, interrupted, results: [], flags: [] };
    if (interrupted || !(changed || claimed || key === REPAIR.key)) return unchecked;

    const known = memory.checks.map(({ command }) => command);
    const commands = [...new Set([...known, ...findChecks(tree.dir, run.settings()).commands])];
    const [results, flags] = await Promise.all([
      runChecks(run, tree, iteration.dir, commands),
      tree.git ? findFlags(tree.git, ready.base.head, unlanded.paths, commands) : [],
    ]);
    if (results.some(({ halted }) => halted)) return { ...unchecked, interrupted: true };
    const repaired = key === REPAIR.key && results.every(({ passed }) => passed);
    return { ...unchecked, claimed: claimed || repaired, results, flags };
  });
}

export function objectionToChecks({ iteration, memory, ready }: Called, results: CheckResult[]): Objection | null {
  const task = tasksByKey(memory.taskFile, ready.tasks).get(iteration.assignment.task.key);
  const failures = task?.testsFirst ? [] : broken(results, memory.checks);
  if (failures.length === 0) return null;
  return {
    summary: `${nameFailures(failures)}.`,
    feedback: `The work was rejected, because a check that passed before it now fails.\n\n${showFailures(failures)}`,
  };
}
