// The workflows through which other machines find this one, and send it queries and actions.
import { proxyActivities } from '@temporalio/workflow';
import type { SealedAsk, SealedReply } from './messages.js';

export interface RequestActivities {
  answerRequest: (ask: SealedAsk) => Promise<SealedReply>;
}

/** The caller's short deadline for the workflow ends it. An action must not be tried again behind the caller's back. */
const { answerRequest } = proxyActivities<RequestActivities>({
  startToCloseTimeout: '1m',
  retry: { maximumAttempts: 1 },
});

export function ralphRequest(ask: SealedAsk): Promise<SealedReply> {
  return answerRequest(ask);
}

/** Does nothing. Machines are found by their workflows, so one that has run no loop of late leaves this as a trace. */
export function ralphMachine(): Promise<void> {
  return Promise.resolve();
}
