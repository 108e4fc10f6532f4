import { CancellationScope, continueAsNew, getExternalWorkflowHandle } from '@temporalio/workflow';
import { defineSignal, ParentClosePolicy, patched, setHandler, startChild } from '@temporalio/workflow';
import type { RunRef } from '../loop/facts.js';
import type { NewRun } from '../loop/launch.js';
import type { Requests } from '../loop/state.js';
import type { LoopStatus } from '../loop/status.js';
import { activitiesNamed } from './activities.js';
import { Display } from './display.js';
import { resultOf } from './ending.js';
import { Signals } from './signals.js';
import { LOOK_SIGNAL, SIGNALS, startOf } from './messages.js';
import { refuseOrders, shouldRenew, waitOutPause } from './long-waits.js';

interface QueueInput {
  ref: RunRef;
  /** Present after a continue-as-new. */
  carried?: { requests: Requests; status: LoopStatus };
}

/** A job outlives this run of the workflow. One that is running already, or has ended, is no error. */
async function startJob(job: NewRun, onEnd: () => void): Promise<void> {
  const { type, options } = startOf(job, true);
  const child = await startChild(type, { ...options, parentClosePolicy: ParentClosePolicy.ABANDON }).catch(() => null);
  child?.result().then(onEnd, onEnd);
}

const stopJob = (loop: string, now: boolean): Promise<void> =>
  getExternalWorkflowHandle(loop)
    .signal(SIGNALS.stop, { now })
    .catch(() => {});

/** Takes labelled issues, or a folder's requests, each as a job of its own. */
export async function ralphIssues({ ref, carried }: QueueInput): Promise<LoopStatus> {
  const display = new Display({ ...ref, phase: 'build' });
  let now = false;
  const signals = new Signals(carried?.requests, (signal) => (now ||= signal.name === 'STOP' && signal.now));
  const { requests } = signals;
  const told = new Set<string>();
  if (carried) display.status = carried.status;
  refuseOrders();
  // Whether something has happened that the last look may have missed.
  let hasNews = false;
  const onNews = (): void => {
    hasNews = true;
    signals.wake();
  };
  setHandler(defineSignal(LOOK_SIGNAL), onNews);
  const mustLookAgain = (): boolean => hasNews && patched('look-again');
  return CancellationScope.nonCancellable(async () => {
    for (;;) {
      const { stop } = requests;
      hasNews = false;
      const step = await activitiesNamed('Look at the issues').advanceQueue(ref, stop);
      const { status, indexed } = step;
      if (status.state === 'ended' && mustLookAgain()) continue;
      display.show(status, { indexed });
      if (status.state === 'ended') return resultOf(status, signals.cancelled);
      for (const job of step.start) await startJob(job, onNews);
      for (const loop of step.withdrawn) await stopJob(loop, true);
      for (const loop of stop ? step.running : []) {
        if (!told.has(`${loop} ${now}`)) await stopJob(loop, now);
        told.add(`${loop} ${now}`);
      }
      if (stop === requests.stop && !mustLookAgain()) await signals.wait(Date.now() + step.waitMs);
      await waitOutPause(signals, display, status);
      if (shouldRenew(signals)) await continueAsNew<typeof ralphIssues>({ ref, carried: { requests, status } });
    }
  });
}
