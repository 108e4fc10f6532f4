import type { FinishedCall } from '../agent/finished-call.js';
import type { Validation } from '../verify/validate.js';

/** What became of work that had passed. `validation` is as it stands now: the work may have been moved and checked again. */
export type Landing = { validation: Validation } & (
  | { kind: 'landed'; head: string | null; subject: string | null }
  /** `validation` has the objection or the interruption. */
  | { kind: 'refused'; hookOutput?: string | null; needsHuman?: string }
  /** A lane lands only finished tasks. */
  | { kind: 'waiting' }
);

export type Lander = (finished: FinishedCall, validation: Validation) => Promise<Landing>;

export const CUT_SHORT: Validation['interruption'] = {
  summary: 'Stopped before the work had landed.',
  ending: null,
  trouble: null,
};
