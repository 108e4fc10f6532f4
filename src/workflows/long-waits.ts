// Shared by the workflows that can wait for days: jobs and queues.
import { defineUpdate, setHandler, workflowInfo } from '@temporalio/workflow';
import type { LoopStatus } from '../loop/status.js';
import type { Display } from './display.js';
import type { Signals } from './signals.js';
import { ORDER_UPDATE } from './messages.js';

const LONGEST_HISTORY = 500;

export const shouldRenew = ({ cancelled }: Signals): boolean =>
  workflowInfo().historyLength > LONGEST_HISTORY && !cancelled;

export function refuseOrders(): void {
  const validator = (): never => {
    throw new Error('No agent is at work in this loop now, so there is nothing to steer, set or approve.');
  };
  setHandler(defineUpdate(ORDER_UPDATE), () => {}, { validator });
}

export async function waitOutPause(signals: Signals, display: Display, status: LoopStatus): Promise<void> {
  while (signals.requests.paused && !signals.requests.stop) {
    display.show({ ...status, state: 'paused', reason: 'paused' });
    await signals.wait(null);
  }
}
