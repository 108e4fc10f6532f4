import { CancellationScope, continueAsNew, patched } from '@temporalio/workflow';
import type { JobState } from '../loop/job.js';
import type { NewRun } from '../loop/launch.js';
import type { Requests } from '../loop/state.js';
import type { LoopStatus } from '../loop/status.js';
import { activitiesNamed } from './activities.js';
import { Display } from './display.js';
import { resultOf } from './ending.js';
import { JobTurns } from './job-turns.js';
import { Phases } from './phases.js';
import { refuseOrders, shouldRenew, waitOutPause } from './long-waits.js';

interface JobInput extends NewRun {
  /** Present after a continue-as-new. Earlier releases carried no state, but the run that had last ended. */
  carried?: { requests: Requests; status: LoopStatus; state?: JobState; ran?: string | null };
}

/** Sees an issue or a pull request through. Each turn runs a job run, or looks and makes one move. */
export async function ralphJob({ ref, phases, carried }: JobInput): Promise<LoopStatus> {
  const display = new Display({ ...ref, phase: phases[0] ?? 'build' });
  const runs = new Phases(display, carried?.requests);
  const { signals } = runs;
  const { requests } = signals;
  if (carried) display.status = carried.status;
  refuseOrders();

  async function end(status: LoopStatus): Promise<LoopStatus> {
    await display.flush();
    return resultOf(status, signals.cancelled);
  }
  async function betweenTurns(kept: Pick<NonNullable<JobInput['carried']>, 'status' | 'state' | 'ran'>): Promise<void> {
    await waitOutPause(signals, display, kept.status);
    if (shouldRenew(signals)) await continueAsNew<typeof ralphJob>({ ref, phases, carried: { requests, ...kept } });
  }

  return CancellationScope.nonCancellable(async () => {
    let ran = carried?.ran ?? null;
    // Replays what earlier releases did, when one activity made every step.
    while (!patched('job-steps')) {
      const { stop } = requests;
      const { status, run, waitMs, indexed, notify } =
        await activitiesNamed('Look at the pull request').advanceJob(ref);
      display.show(status, { indexed, notify });
      if (status.state === 'ended') return end(status);
      if (run) {
        await runs.run(run);
        ran = run.ref.run;
      } else if (stop === requests.stop) await signals.wait(Date.now() + waitMs);
      await betweenTurns({ status, ran });
    }

    const state = carried?.state ?? (await activitiesNamed('Open the job').openJob(ref));
    if (state.errand?.ref.run === ran) state.errand.hasRun = true;
    const turns = new JobTurns(ref, state, runs, display);
    for (;;) {
      const { stop } = requests;
      const { status, waitMs } = await turns.take();
      display.show(status, { indexed: state.indexed, notify: state.rules.notify });
      if (status.state === 'ended') return end(status);
      if (waitMs > 0 && stop === requests.stop) await signals.wait(Date.now() + waitMs);
      await betweenTurns({ status, state });
    }
  });
}
