import { CancellationScope, startChild, type ChildWorkflowHandle } from '@temporalio/workflow';
import { messageOf } from '../loop/errors.js';
import type { NewRun } from '../loop/launch.js';
import type { Requests } from '../loop/state.js';
import { blankStatus, endedStatus, statusIn, type LoopStatus } from '../loop/status.js';
import type { Display } from './display.js';
import { Signals, type Signal } from './signals.js';
import { ralphLoop } from './loop.js';
import { startOf } from './messages.js';

const payloadOf = (signal: Signal): unknown[] =>
  signal.name === 'STOP' ? [{ now: signal.now }] : signal.name === 'answer' ? [signal.text] : [];

/** Runs phases one after another as child workflows, and passes signals on to the one that is running. */
export class Phases {
  readonly signals: Signals;
  private child: Promise<ChildWorkflowHandle<typeof ralphLoop>> | undefined;
  private readonly early: Signal[] = [];

  constructor(
    private readonly display: Display,
    requests?: Requests,
  ) {
    this.signals = new Signals(requests, (signal) => this.forward(signal));
  }

  /** The phases share one run folder, and so one budget. */
  async run({ ref, phases }: NewRun): Promise<LoopStatus> {
    let status = this.display.status;
    for (const phase of phases) {
      const workflowId = `${ref.loop}/${phase}`;
      const begun = blankStatus({ ...ref, phase });
      this.display.show({ ...begun, child: workflowId });
      const args = { ref: { ...ref, phase }, requests: this.signals.requests };
      this.child = startChild(ralphLoop, { ...startOf({ ref, phases: [phase] }).options, workflowId, args: [args] });
      this.early.splice(0).forEach((signal) => this.forward(signal));
      const ended = await this.child
        .then((handle) => handle.result())
        .catch(
          (error: unknown) => statusIn(error) ?? endedStatus(begun, { outcome: 'failed', reason: messageOf(error) }),
        );
      status = { ...ended, warnings: [...new Set([...status.warnings, ...ended.warnings])] };
      if (status.outcome !== 'complete') break;
    }
    return status;
  }

  private forward(signal: Signal): void {
    if (!this.child) return void this.early.push(signal);
    // A child that has just ended misses it. The next one starts with a stop or a pause in its input.
    this.child
      .then((handle) => CancellationScope.nonCancellable(() => handle.signal(signal.name, ...payloadOf(signal))))
      .catch(() => {});
  }
}
