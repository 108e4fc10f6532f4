import { CancellationScope, startChild, type ChildWorkflowHandle } from '@temporalio/workflow';
import { messageOf } from '../loop/errors.js';
import type { NewRun } from '../loop/launch.js';
import { blankStatus, endedStatus, statusIn, type LoopStatus } from '../loop/status.js';
import { Display } from './display.js';
import { resultOf } from './ending.js';
import { Inbox, type Message } from './inbox.js';
import { ralphLoop } from './loop.js';
import { startOf } from './messages.js';

const payloadOf = (message: Message): unknown[] =>
  message.name === 'STOP' ? [{ now: message.now }] : message.name === 'answer' ? [message.text] : [];

/** Runs phases one after another as child workflows. They share one run folder, and so one budget. */
export async function ralphPipeline({ ref, phases }: NewRun): Promise<LoopStatus> {
  const display = new Display({ ...ref, phase: phases[0] ?? 'build' });
  let child: Promise<ChildWorkflowHandle<typeof ralphLoop>> | undefined;
  const early: Message[] = [];
  const forward = (message: Message): void => {
    if (!child) return void early.push(message);
    // A child that has just ended misses it. The next one starts with a stop or a pause in its input.
    child
      .then((handle) => CancellationScope.nonCancellable(() => handle.signal(message.name, ...payloadOf(message))))
      .catch(() => {});
  };
  const inbox = new Inbox(undefined, forward);

  let status = display.status;
  await CancellationScope.nonCancellable(async () => {
    for (const phase of phases) {
      const workflowId = `${ref.loop}/${phase}`;
      const begun = blankStatus({ ...ref, phase });
      display.show({ ...begun, child: workflowId });
      const args = { ref: { ...ref, phase }, requests: inbox.requests };
      child = startChild(ralphLoop, { ...startOf({ ref, phases: [phase] }).options, workflowId, args: [args] });
      early.splice(0).forEach(forward);
      const ended = await child
        .then((handle) => handle.result())
        .catch(
          (error: unknown) => statusIn(error) ?? endedStatus(begun, { outcome: 'failed', reason: messageOf(error) }),
        );
      status = { ...ended, warnings: [...status.warnings, ...ended.warnings] };
      if (status.outcome !== 'complete') break;
    }
  });
  display.show(status);
  return resultOf(status, inbox.cancelled);
}
