// Commits work that has passed, with the task file and the progress entry that go with it.
import { resolve } from 'node:path';
import { readSlice, sizeOf } from '../../../host/files.js';
import { once } from '../../../host/records.js';
import type { Base, Unlanded } from '../../../host/workspace/types.js';
import { clip, oneLine } from '../../../loop/format.js';
import { nameFailures, runChecks, type CheckResult } from '../../gate/checks.js';
import { land } from '../../gate/land.js';
import { putEntry } from '../../gate/progress.js';
import { writeTasks } from '../../gate/task-file.js';
import { tasksByKey } from '../../gate/tracking.js';
import { Tree } from '../../place/tree.js';
import { fenced } from '../../prompt/brief.js';
import type { TrackedTasks } from '../../store/memory.js';
import type { Called } from '../types.js';
import { taskName } from './brief.js';
import type { Judgement, Objection } from './judge.js';

export interface Accepted {
  kind: 'accepted';
  commit: string | null;
  tasks: TrackedTasks;
  results: CheckResult[];
  partial?: boolean;
  notes: string[];
}

export interface Refused extends Objection {
  kind: 'rejected' | 'interrupted' | 'progress' | 'no-change';
  /** What waits in the tree and on which commit, where a merge has changed that. */
  moved?: { unlanded: Unlanded; results: CheckResult[] };
  needsHuman?: string;
}

export interface Passed {
  base: Base;
  head: string | null;
  unlanded: Unlanded;
  tasks: TrackedTasks;
  results: CheckResult[];
}

export const isVerified = (results: CheckResult[]): boolean =>
  results.length > 0 && results.every(({ passed }) => passed);

export function acceptedSummary(claimed: boolean, results: CheckResult[], partial = false): string {
  const doubt =
    (results.length === 0 && 'no checks are known') ||
    (!isVerified(results) && 'a check does not pass yet') ||
    (partial && 'the checks pass, but not all of the work could be committed');
  return `${claimed ? 'Done' : 'Not finished yet'}, ${doubt ? `unverified: ${doubt}` : 'and the checks pass'}.`;
}

function nameOf({ iteration, memory, ready }: Called): string {
  const { key, title } = iteration.assignment.task;
  const task = tasksByKey(memory.taskFile, ready.tasks).get(key);
  return clip(oneLine(task ? taskName(task) : title), 120);
}

/** Adds this iteration's entry to the checkout's progress file, after what the agent wrote. */
export async function noteProgress(called: Called, judgement: Judgement, summary: string): Promise<void> {
  const { run, site, iteration, memory, ready } = called;
  if (!memory.progressFile) return;
  const path = resolve(site.dir, memory.progressFile);
  const entry = `[ralph] ${nameOf(called)}: ${run.safe(summary)}`;
  if (iteration.assignment.lane === null) return putEntry(path, judgement.progressBytes, entry);
  const { keptBytes, written } = await once(iteration.path('progress.json'), () => {
    const own = resolve(iteration.tree(memory).dir, memory.progressFile ?? '');
    const added = Math.max(0, judgement.progressBytes - ready.progressBytes);
    return { keptBytes: sizeOf(path), written: readSlice(own, ready.progressBytes, added).trim() };
  });
  putEntry(path, keptBytes, written ? `${written}\n${entry}` : entry);
}

/** What a hook made of the work is what was committed, so the next task must not take the blame for it. */
async function checkAgain({ run, site, iteration }: Called, accepted: Accepted): Promise<Accepted> {
  const commands = accepted.results.map(({ command }) => command);
  const results = await runChecks(run, site, iteration.path('after-hook'), commands);
  const failures = results.filter(({ passed, halted }, index) => !passed && !halted && accepted.results[index]?.passed);
  const notes = failures.length > 0 ? [`A git hook changed the work, and then ${nameFailures(failures)}.`] : [];
  return { ...accepted, results, notes: [...accepted.notes, ...notes] };
}

export async function accept(called: Called, judgement: Judgement, passed: Passed): Promise<Accepted | Refused> {
  const { run, site, iteration, memory } = called;
  const { claimed, changed } = judgement;
  const { tasks, results, unlanded } = passed;
  const summary = acceptedSummary(claimed, results);
  if (iteration.assignment.lane !== null) writeTasks(site.dir, memory.taskFile, tasks);
  if (changed || unlanded.paths.length > 0) await noteProgress(called, judgement, summary);
  const message = `${run.redact(nameOf(called))}${claimed ? '' : ' (in progress)'}\n\n${summary}\n`;
  const { commit, refusal, partial, rewritten, notes } = await land(run, new Tree(run, site, memory), iteration.dir, {
    ...passed,
    message,
  });
  const accepted: Accepted = { kind: 'accepted', commit, tasks, results, partial, notes };
  if (!refusal) return rewritten ? checkAgain(called, accepted) : accepted;
  const said = refusal.excerpt.trim().split('\n').at(-1) || 'a hook gave no reason';
  return {
    kind: 'rejected',
    summary: `git refused the commit (${refusal.how}): ${said}`,
    feedback: `The checks passed, but git or one of its hooks refused the commit (${refusal.how}):\n\n${fenced(refusal.excerpt)}`,
  };
}
