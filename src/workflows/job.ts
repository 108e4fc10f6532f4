import { CancellationScope, continueAsNew } from '@temporalio/workflow';
import type { NewRun } from '../loop/launch.js';
import type { Requests } from '../loop/state.js';
import type { LoopStatus } from '../loop/status.js';
import { activitiesNamed } from './activities.js';
import { Display } from './display.js';
import { resultOf } from './ending.js';
import { Phases } from './phases.js';
import { refuseOrders, shouldRenew, waitOutPause } from './standing.js';

interface JobInput extends NewRun {
  /** Present after a continue-as-new. */
  carried?: { requests: Requests; status: LoopStatus; ran: string | null };
}

/** Sees a pull request through. The worker says what comes next: a run of the loop, a wait, or the end. */
export async function ralphJob({ ref, phases, carried }: JobInput): Promise<LoopStatus> {
  const display = new Display({ ...ref, phase: phases[0] ?? 'build' });
  const runs = new Phases(display, carried?.requests);
  const { inbox } = runs;
  if (carried) display.status = carried.status;
  refuseOrders();
  return CancellationScope.nonCancellable(async () => {
    for (let ran = carried?.ran ?? null; ;) {
      const { requests } = inbox;
      const { stop } = requests;
      const step = await activitiesNamed('Look at the pull request').advanceJob(ref, { ran, stop });
      const { status, run, indexed } = step;
      display.show(status, { indexed, notify: step.notify });
      if (status.state === 'ended') {
        await display.flush();
        return resultOf(status, inbox.cancelled);
      }
      if (run) {
        await runs.run(run);
        ran = run.ref.run;
      } else if (stop === requests.stop) await inbox.wait(Date.now() + step.waitMs);
      await waitOutPause(inbox, display, status);
      if (shouldRenew(inbox)) await continueAsNew<typeof ralphJob>({ ref, phases, carried: { requests, status, ran } });
    }
  });
}
