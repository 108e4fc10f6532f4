import type { Task } from './types.js';

/** What a status mark says. `optional` also covers work that was cancelled or put off. */
export type State = 'done' | 'open' | NonNullable<Task['hold']>;

// Regular expression sources. The common words are safe to look for next to a title; the rest only in a status field.
const DONE = 'done|completed?|finished|fixed|implemented|resolved';
const OPEN = 'to[ -]?do|pending|not[ _-](?:yet )?(?:started|done|implemented)|in[ _-]?progress|wip|partial|incomplete';
const BLOCKED = 'blocked|on[ _-]hold';
const OPTIONAL = "deferred|postponed|skipped|cancell?ed|dropped|obsolete|won['’]?t[ _-]?(?:do|fix)";
const MORE_DONE = 'shipped|closed|merged|passe[ds]|passing|pass|verified|delivered|yes|true|100%|已完成|完成';
const MORE_OPEN = 'open|planned|ready|new|doing|started|active|missing|failed|failing|backlog|no|false|未完成|进行中';
const MANUAL = 'manual|hitl|needs[ _-]human';

export const COMMON_WORDS = [DONE, OPEN, BLOCKED, OPTIONAL].join('|');
export const ALL_WORDS = [COMMON_WORDS, MORE_DONE, MORE_OPEN, MANUAL, 'optional|n/a'].join('|');
export const SYMBOLS = '[✅✔✓☑☒🟢⬜☐🔲◻□⚪🔄⏳🚧🟡🔴❌✗⚠⛔🚫⏸]\\uFE0F?';

const WORD_STATES: [RegExp, State][] = [
  [new RegExp(`^(?:${DONE}|${MORE_DONE})$`, 'i'), 'done'],
  [new RegExp(`^(?:${BLOCKED})$`, 'i'), 'blocked'],
  [new RegExp(`^(?:${MANUAL})$`, 'i'), 'manual'],
  [new RegExp(`^(?:${OPTIONAL}|optional|n/a)$`, 'i'), 'optional'],
];

/** A word we do not know is open: a wrong "done" would end the run early. */
export function stateOfWord(word: string): State {
  return WORD_STATES.find(([pattern]) => pattern.test(word))?.[1] ?? 'open';
}

export function stateOfSymbol(symbol: string): State {
  if (/[xX✅✔✓☑☒🟢]/u.test(symbol)) return 'done';
  return /[!⛔🚫⏸]/u.test(symbol) ? 'blocked' : 'open';
}

/** The status word for a verdict, in the letter case of the word it replaces. */
export function wordFor(done: boolean, replaced: string): string {
  const word = done ? 'Done' : 'Pending';
  if (replaced === replaced.toUpperCase() && replaced !== replaced.toLowerCase()) return word.toUpperCase();
  return /^[a-z]/.test(replaced) ? word.toLowerCase() : word;
}

export function holdOf(state: State | undefined): Task['hold'] {
  return state === undefined || state === 'done' || state === 'open' ? null : state;
}
