// Drives a run's steps in this process, with real git and real child processes but no Temporal.
import type { Assignment, IterationFacts, TaskRef } from '../../src/loop/facts.js';
import { blankStatus, endedStatus } from '../../src/loop/status.js';
import { finishEarlierRuns } from '../../src/run/end/earlier-runs.js';
import { finish } from '../../src/run/end/finish.js';
import { planRun } from '../../src/run/start/request.js';
import { refresh } from '../../src/run/steps/loop-inputs.js';
import { prepare } from '../../src/run/steps/prepare.js';
import { commitStep } from '../../src/run/steps/sequence.js';
import { Iteration } from '../../src/run/store/iteration.js';
import { saveRun, writeOwner } from '../../src/run/store/run-record.js';
import { Run } from '../../src/run/store/run.js';
import type { Flags } from '../../src/settings/resolve.js';
import type { Project } from './project.js';

export async function openRun(project: Project, flags: Flags = {}, dir = project.dir) {
  process.env.RALPH_HOME = project.machine.home;
  const { record } = await planRun({ dir, words: ['build'], flags, env: { ...project.machine.env, ...project.env } });
  saveRun(record);
  const run = new Run(record, 'build');
  writeOwner(run.ref, { cluster: 'none', firstRunId: 'none' });
  await finishEarlierRuns(run);
  const opening = await prepare(run);
  let seq = 0;

  /** An iteration on the task with this title, or else on the next. None of its steps has run. */
  async function assign(title?: string, lane: number | null = null): Promise<Iteration> {
    const { ready } = (await refresh(run, false)).board;
    const task = ready.find((each) => !title || each.title === title) as TaskRef;
    const assignment: Assignment = { ...run.ref, seq: ++seq, iteration: seq, task, lane, useFallback: false };
    return new Iteration(assignment);
  }
  return {
    run,
    opening,
    assign,
    iterate: async (title?: string, lane?: number | null): Promise<IterationFacts> =>
      commitStep(await assign(title, lane)),
    end: () => finish(run, endedStatus(blankStatus(run.ref), { outcome: 'stopped', reason: 'The test is over.' })),
  };
}
