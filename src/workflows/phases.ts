import { CancellationScope, startChild, type ChildWorkflowHandle } from '@temporalio/workflow';
import { messageOf } from '../loop/errors.js';
import type { NewRun } from '../loop/launch.js';
import type { Requests } from '../loop/state.js';
import { blankStatus, endedStatus, statusIn, type LoopStatus } from '../loop/status.js';
import type { Display } from './display.js';
import { Inbox, type Message } from './inbox.js';
import { ralphLoop } from './loop.js';
import { startOf } from './messages.js';

const payloadOf = (message: Message): unknown[] =>
  message.name === 'STOP' ? [{ now: message.now }] : message.name === 'answer' ? [message.text] : [];

/** Runs phases one after another as child workflows, and passes signals on to the one that is running. */
export class Phases {
  readonly inbox: Inbox;
  private child: Promise<ChildWorkflowHandle<typeof ralphLoop>> | undefined;
  private readonly early: Message[] = [];

  constructor(
    private readonly display: Display,
    requests?: Requests,
  ) {
    this.inbox = new Inbox(requests, (message) => this.forward(message));
  }

  /** The phases share one run folder, and so one budget. */
  async run({ ref, phases }: NewRun): Promise<LoopStatus> {
    let status = this.display.status;
    for (const phase of phases) {
      const workflowId = `${ref.loop}/${phase}`;
      const begun = blankStatus({ ...ref, phase });
      this.display.show({ ...begun, child: workflowId });
      const args = { ref: { ...ref, phase }, requests: this.inbox.requests };
      this.child = startChild(ralphLoop, { ...startOf({ ref, phases: [phase] }).options, workflowId, args: [args] });
      this.early.splice(0).forEach((message) => this.forward(message));
      const ended = await this.child
        .then((handle) => handle.result())
        .catch(
          (error: unknown) => statusIn(error) ?? endedStatus(begun, { outcome: 'failed', reason: messageOf(error) }),
        );
      status = { ...ended, warnings: [...status.warnings, ...ended.warnings] };
      if (status.outcome !== 'complete') break;
    }
    return status;
  }

  private forward(message: Message): void {
    if (!this.child) return void this.early.push(message);
    // A child that has just ended misses it. The next one starts with a stop or a pause in its input.
    this.child
      .then((handle) => CancellationScope.nonCancellable(() => handle.signal(message.name, ...payloadOf(message))))
      .catch(() => {});
  }
}
