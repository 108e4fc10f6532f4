// What to do about an open pull request. The order of the rules is the order of precedence.
import { listSome, plural } from './format.js';
import type { JobRules, Mergeability, PullFacts, Watch } from './job.js';

export type Move =
  /** `key` names what an attempt is counted against. */
  | { kind: 'catch-up' | 'answer' | 'repair' | 'merge'; key: string }
  | { kind: 'rerun' }
  | { kind: 'wait'; why: string }
  | { kind: 'give-up'; why: string };

/** A forge takes a moment to show a commit's checks, and a rerun. */
const LOOKS_UNTIL_CI_SHOWS = 3;
const CI_KEY = 'ci';
export const IN_CASE_CI_STARTS = 'a few more polls, in case CI starts, before the merge';

const WAITS: Partial<Record<Mergeability, string>> = {
  queued: 'the merge queue',
  draft: 'the draft to be marked ready',
  unapproved: 'an approving review',
  checking: 'the forge to say whether it can be merged',
  blocked: "the base branch's rules to allow a merge",
};

export const NO_WATCH: Watch = { head: '', looks: 0, rerun: null, attempts: {} };

const wait = (why: string): Move => ({ kind: 'wait', why });

/** Repairs are counted until CI is next green. */
export function afterLook(watch: Watch, pull: PullFacts): Watch {
  const hadChecks = watch.hadChecks === true || pull.hasChecks;
  if (watch.head !== pull.head) return { ...NO_WATCH, head: pull.head, attempts: watch.attempts, hadChecks };
  const isGreen = pull.hasChecks && !pull.isPending && pull.failed.length === 0;
  return {
    ...watch,
    looks: watch.looks + 1,
    hadChecks,
    attempts: { ...watch.attempts, ...(isGreen && { [CI_KEY]: 0 }) },
  };
}

export const afterAttempt = (watch: Watch, key: string): Watch => ({
  ...watch,
  attempts: { ...watch.attempts, [key]: (watch.attempts[key] ?? 0) + 1 },
});

/** Whether nothing that the request shows stands in the way of a merge. */
export const mayMerge = (pull: PullFacts): boolean =>
  pull.mergeability === 'ready' &&
  !(pull.objection ?? pull.request ?? pull.missingCi) &&
  !pull.isPending &&
  pull.failed.length + pull.unallowed.length === 0;

function mergeMove(pull: PullFacts, { looks, hadChecks }: Watch): Move {
  const why = pull.objection ?? pull.missingCi ?? WAITS[pull.mergeability];
  if (why) return wait(why);
  if (pull.mergeability === 'behind') return { kind: 'catch-up', key: `behind ${pull.head}` };
  if (hadChecks && !pull.hasChecks) return wait('CI, which ran on an earlier commit and not yet on this one');
  if (pull.hasChecks && looks < 1) return wait('CI');
  if (!pull.hasChecks && looks < LOOKS_UNTIL_CI_SHOWS) return wait(IN_CASE_CI_STARTS);
  return { kind: 'merge', key: `merge ${pull.head}` };
}

function wantedMove(pull: PullFacts, watch: Watch, merges: boolean): Move {
  const { failed, unallowed } = pull;
  if (pull.mergeability === 'conflict') return { kind: 'catch-up', key: `conflict ${pull.head}` };
  if (pull.request) return { kind: 'answer', key: `thread ${pull.request}` };
  if (pull.isPending) return wait('CI');
  if (failed.length === 0 && unallowed.length > 0)
    return { kind: 'give-up', why: `CI needs a person to allow it (${listSome(unallowed)}).` };
  if (failed.length === 0) return merges ? mergeMove(pull, watch) : wait(pull.missingCi ?? 'a review or a merge');
  const { rerun, looks } = watch;
  if (!rerun && failed.some(({ canRerun }) => canRerun)) return { kind: 'rerun' };
  const isOld =
    rerun && failed.some(({ id }) => rerun.checks.includes(id)) && looks - rerun.atLook <= LOOKS_UNTIL_CI_SHOWS;
  return isOld ? wait('CI') : { kind: 'repair', key: CI_KEY };
}

export function nextMove(pull: PullFacts, watch: Watch, rules: Pick<JobRules, 'merges' | 'maxAttempts'>): Move {
  const move = wantedMove(pull, watch, rules.merges);
  const most = rules.maxAttempts;
  if (!('key' in move) || most === 0 || (watch.attempts[move.key] ?? 0) < most) return move;
  const problem = {
    'catch-up': `The branch is still not level with ${pull.base}`,
    merge: 'The pull request is still not merged',
    answer: 'A review thread is still open',
    repair: `CI still fails (${listSome(pull.failed.map(({ name }) => name))})`,
  }[move.kind];
  const refusal = move.kind === 'merge' && watch.refusal ? ` ${watch.refusal}` : '';
  return { kind: 'give-up', why: `${problem} after ${plural(most, 'attempt')}.${refusal}` };
}
