// What every phase does the same way.
import { join } from 'node:path';
import { once } from '../../host/records.js';
import { holdBack } from '../../host/workspace/landing.js';
import { isRefundable, type Board } from '../../loop/facts.js';
import { listSome } from '../../loop/format.js';
import type { CallResult } from '../agent/call.js';
import { refFor } from '../place/tree.js';
import type { Called } from './types.js';

export const EMPTY_BOARD: Board = {
  tasks: { total: 0, done: 0, open: 0, blocked: 0 },
  ready: [],
  concurrent: false,
  held: [],
  failing: [],
  achieved: '',
  goodEnough: false,
  question: null,
  approval: null,
};

const CUTS = {
  stop: 'stopped on request',
  budget: 'it reached the budget',
  lost: 'it was killed',
  timeout: 'it ran out of time',
  idle: 'it printed and changed nothing for too long',
  fatal: 'it could not go on',
};

/** Why a call did not end by itself and well; null when it did. */
export function mishapOf({ cut, trouble }: CallResult): string | null {
  if (cut && cut !== 'fatal') return `The call ended early: ${CUTS[cut]}.`;
  return (
    trouble && (trouble.message.startsWith('The agent ') ? trouble.message : `The agent failed: ${trouble.message}`)
  );
}

/** Whether something other than the agent's own work ended the call, so that it is no attempt at the task. */
export function wasInterrupted({ run, call }: Pick<Called, 'run' | 'call'>): boolean {
  const { deadlineMs } = run.limits();
  const atDeadline = call.cut === 'timeout' && deadlineMs > 0 && Date.now() >= deadlineMs;
  // An agent that keeps running into the cap for one call is not getting anywhere.
  const capped = (call.cut === 'budget' || call.trouble?.kind === 'budget') && run.isSpent();
  const needsPerson = ['auth', 'billing', 'setup'].includes(call.trouble?.kind ?? '');
  return call.cut === 'stop' || atDeadline || capped || needsPerson || isRefundable(call);
}

/** The end of the agent's last message, which is where a question stands. */
export function lastWords({ finalText }: CallResult): string {
  const text = finalText.trim();
  return text ? `The agent said: ${text.length > 220 ? `…${text.slice(-220).replace(/^\S*\s/, '')}` : text}` : '';
}

/** Undoes everything a call changed apart from the managed files, and keeps it on a ref. Returns notes. */
export function undoStrays(
  { run, iteration, memory, ready }: Omit<Called, 'call'>,
  dir = iteration.dir,
  name = `stray-${iteration.name}`,
): Promise<string[]> {
  return once(join(dir, 'strays.json'), async () => {
    const tree = iteration.tree(memory);
    const ref = refFor(run, name);
    const change = await once(join(dir, 'change.json'), () => tree.workspace.settle(ready.base, `${ref}-commits`));
    const paths = listSome([...change.created, ...change.edited, ...change.deleted]);
    if (tree.git && change.head !== ready.base.head) await holdBack(tree.git, ready.base);
    const kept = await tree.park(change.unlanded, ref, 'Changes that this step may not make');
    const fate = kept ? `That is undone, and kept on ${kept}.` : 'Without git that cannot be undone.';
    return [...change.notes, ...(paths ? [`The agent changed ${paths}, which this step may not do. ${fate}`] : [])];
  });
}
