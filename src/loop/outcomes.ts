export const EXIT_CODES = {
  complete: 0,
  failed: 1,
  limit: 3,
  stuck: 4,
  'needs-human': 5,
  stopped: 6,
} as const;

export const EXIT_USAGE = 2;
export const EXIT_INTERRUPTED = 130;

export type Outcome = keyof typeof EXIT_CODES;

export interface Ending {
  outcome: Outcome;
  reason: string;
}

export const STOPPED: Ending = { outcome: 'stopped', reason: 'Stopped on request.' };
export const TERMINATED: Ending = { outcome: 'stopped', reason: 'Its workflow was terminated.' };
