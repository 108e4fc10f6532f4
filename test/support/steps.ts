// Drives a run's steps in this process, with real git and real child processes but no Temporal.
import { applyIteration } from '../../src/loop/apply-iteration.js';
import { decide } from '../../src/loop/decide.js';
import type { Assignment, IterationFacts, TaskRef } from '../../src/loop/facts.js';
import { endingOf, EXIT_CODES, type Ending } from '../../src/loop/outcomes.js';
import { attemptsOf, beginIteration, initialState } from '../../src/loop/state.js';
import { blankStatus, endedStatus, statusOf } from '../../src/loop/status.js';
import { finishEarlierRuns } from '../../src/run/end/earlier-runs.js';
import { planRun } from '../../src/run/start/request.js';
import { callStep } from '../../src/run/steps/call/index.js';
import { runAllSteps } from '../../src/run/steps/in-order.js';
import { confirm, refresh } from '../../src/run/steps/loop-inputs.js';
import { prepare } from '../../src/run/steps/prepare.js';
import { setAside } from '../../src/run/steps/set-aside.js';
import { verifyStep } from '../../src/run/steps/verify/index.js';
import { Iteration } from '../../src/run/store/iteration.js';
import { saveRun, writeOwner } from '../../src/run/store/run-record.js';
import { Run } from '../../src/run/store/run.js';
import type { Flags } from '../../src/settings/resolve.js';
import { finish } from '../../src/run/end/finish.js';
import type { Project } from './project.js';

/** The call and the checks, with the candidate that they pass on. */
export async function verified(iteration: Iteration) {
  const { candidate } = await callStep(iteration);
  return { candidate, ...(await verifyStep(iteration, candidate)) };
}

export async function openRun(project: Project, flags: Flags = {}, dir = project.dir) {
  process.env.RALPH_HOME = project.machine.home;
  const { record } = await planRun({ dir, words: ['build'], flags, env: { ...project.machine.env, ...project.env } });
  saveRun(record);
  const run = new Run(record, 'build');
  writeOwner(run.ref, { cluster: 'none', firstRunId: 'none' });
  const end = (ending: Ending = { outcome: 'stopped', reason: 'The test is over.' }, status = blankStatus(run.ref)) =>
    finish(run, endedStatus(status, ending));
  await finishEarlierRuns(run);
  const opening = await prepare(run).catch(async (error) => {
    await end(endingOf(error));
    throw error;
  });
  let state = initialState(run.ref, { ...opening, indexed: false });

  /** An iteration on the task with this title, or else on the next. None of its steps has run. */
  async function assign(title?: string, lane: number | null = null): Promise<Iteration> {
    const { ready } = (await refresh(run, false)).board;
    const task = ready.find((each) => !title || each.title === title) as TaskRef;
    const [seq, attempts] = [state.seq + 1, attemptsOf(state, task)];
    const assignment: Assignment = { ...run.ref, seq, iteration: seq, task, lane, useFallback: false, attempts };
    state = beginIteration(state, assignment);
    return new Iteration(assignment);
  }

  async function complete(iteration: Iteration): Promise<IterationFacts> {
    const facts = await runAllSteps(iteration);
    state = applyIteration(state, iteration.assignment, facts, Date.now());
    return facts;
  }

  /** Does what `decide` says until the run ends, one iteration at a time and with every wait skipped. */
  async function toEnd() {
    for (;;) {
      const decision = decide(state, NO_REQUESTS, Date.now());
      if (decision.kind === 'end') {
        const status = await end(decision.ending, statusOf(state, decision, NO_REQUESTS));
        return { ...status, exitCode: EXIT_CODES[status.outcome!] };
      }
      if (decision.kind === 'run') {
        state = beginIteration(state, decision.assignment);
        await complete(new Iteration(decision.assignment));
      } else if (decision.kind === 'set-aside') {
        state = {
          ...state,
          ...(await setAside(run, { ...run.ref, ...decision })),
          toSetAside: state.toSetAside.slice(1),
        };
      } else if (decision.kind === 'confirm') state = { ...state, ...(await confirm(run)) };
      else if (state.wait) state = { ...state, wait: null };
      else throw new Error(`The run waits for ${decision.why}.`);
    }
  }

  return {
    run,
    opening,
    assign,
    complete,
    iterate: async (title?: string, lane?: number | null) => complete(await assign(title, lane)),
    toEnd,
    end,
  };
}

const NO_REQUESTS = { stop: false, paused: false, answers: [] };

/** A whole run, as `start build` would make it. */
export const build = async (project: Project, flags: Flags = {}) => (await openRun(project, flags)).toEnd();
