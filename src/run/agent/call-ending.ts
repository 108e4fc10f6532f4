// How a call ended.
import { isRefundable } from '../../loop/facts.js';
import { isPastDeadline, isSpent } from '../store/budget.js';
import type { CallResult } from '../store/calls.js';
import type { Run } from '../store/run.js';
import { adapterOf } from './choice.js';
import { needsHumanReason } from './claims.js';

const CUTS = {
  stop: 'stopped on request',
  budget: 'it reached the budget',
  lost: 'it was killed',
  timeout: 'it ran out of time',
  idle: 'it printed and changed nothing for too long',
};

/** Why a call did not end by itself and well; null when it did. */
export function describeFailure({ cut, trouble, outputAs, host, exitCode, isShareSpent }: CallResult): string | null {
  if (host && cut === 'lost' && exitCode === null) return `The call was lost with its host, ${host}.`;
  if (isShareSpent) return 'The call ended early: it used up its share of the budget.';
  if (trouble?.host) return `The agent failed on ${trouble.host}: ${trouble.message}`;
  const hint = cut === 'idle' ? adapterOf(outputAs).silenceHint : undefined;
  if (cut && cut !== 'fatal') return `The call ended early: ${CUTS[cut]}.${hint ? ` ${hint}` : ''}`;
  return trouble && `The agent failed: ${trouble.message}`;
}

/** Whether something other than the agent's own work ended the call, so that it is no attempt at the task. */
export function wasInterrupted({ run, call }: { run: Run; call: CallResult }): boolean {
  const atDeadline = call.cut === 'timeout' && isPastDeadline(run);
  // An agent that keeps running into the cap for one call is not getting anywhere.
  const capped = (call.cut === 'budget' || call.trouble?.kind === 'budget') && (call.isShareSpent || isSpent(run));
  const needsPerson = ['auth', 'billing', 'setup'].includes(call.trouble?.kind ?? '');
  return call.cut === 'stop' || atDeadline || capped || needsPerson || isRefundable(call);
}

/** The end of the agent's last message, which is where a question stands. */
export function lastWords({ finalText }: CallResult): string {
  const question = needsHumanReason(finalText);
  const text = question ?? finalText.trim();
  return text
    ? `The agent ${question ? 'asks' : 'said'}: ${text.length > 220 ? `…${text.slice(-220).replace(/^\S*\s/, '')}` : text}`
    : '';
}
