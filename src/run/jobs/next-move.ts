// What to do about an open pull request. The order of the rules is the order of precedence.
import { listSome, plural } from '../../loop/format.js';
import type { Check, Pull, Thread } from '../forge/github-pulls.js';
import type { Watch } from '../forge/job-record.js';

export type Move =
  /** `key` names what an attempt is counted against. */
  | { kind: 'catch-up' | 'merge'; key: string }
  | { kind: 'answer'; key: string; thread: Thread }
  | { kind: 'repair'; key: string; checks: Check[] }
  | { kind: 'rerun'; checks: Check[] }
  | { kind: 'wait'; why: string }
  | { kind: 'give-up'; why: string };

/** GitHub takes a moment to show a commit's checks, and a rerun. */
const LOOKS_TO_SETTLE = 3;
export const CI_KEY = 'ci';

const wait = (why: string): Move => ({ kind: 'wait', why });

function mergeMove(pull: Pull, { looks }: Watch): Move {
  if (pull.isInMergeQueue) return wait('the merge queue');
  if (pull.isDraft) return wait('the draft to be marked ready');
  if ((pull.reviewDecision ?? 'APPROVED') !== 'APPROVED') return wait('an approving review');
  if (pull.mergeStateStatus === 'BEHIND') return { kind: 'catch-up', key: `behind ${pull.head}` };
  if (!['CLEAN', 'HAS_HOOKS'].includes(pull.mergeStateStatus)) return wait("the base branch's rules to allow a merge");
  if (looks < (pull.checks.length > 0 ? 1 : LOOKS_TO_SETTLE)) return wait('CI');
  return { kind: 'merge', key: `merge ${pull.head}` };
}

function wantedMove(pull: Pull, watch: Watch, merges: boolean): Move {
  if (pull.mergeable === 'CONFLICTING') return { kind: 'catch-up', key: `conflict ${pull.head}` };
  const [thread] = pull.threads;
  if (thread) return { kind: 'answer', key: `thread ${thread.id}`, thread };
  if (pull.checks.some(({ state }) => state === 'pending')) return wait('CI');
  const checks = pull.checks.filter(({ state }) => state === 'failed');
  if (checks.length === 0) return merges ? mergeMove(pull, watch) : wait('a review or a merge');
  const { rerun, looks } = watch;
  if (!rerun && checks.some(({ actions }) => actions)) return { kind: 'rerun', checks };
  const isOld = rerun && checks.some(({ id }) => rerun.checks.includes(id)) && looks - rerun.atLook <= LOOKS_TO_SETTLE;
  return isOld ? wait('CI') : { kind: 'repair', key: CI_KEY, checks };
}

export function nextMove(pull: Pull, watch: Watch, settings: { merge: boolean; 'max-attempts': number }): Move {
  const move = wantedMove(pull, watch, settings.merge);
  const most = settings['max-attempts'];
  if (!('key' in move) || most === 0 || (watch.attempts[move.key] ?? 0) < most) return move;
  const problem = {
    'catch-up': `The branch is still not level with ${pull.base}`,
    merge: 'GitHub has not merged it',
    answer: 'A review thread is still open',
    repair: `CI still fails (${listSome(pull.checks.flatMap(({ name, state }) => (state === 'failed' ? name : [])))})`,
  }[move.kind];
  return { kind: 'give-up', why: `${problem} after ${plural(most, 'attempt')}.` };
}
