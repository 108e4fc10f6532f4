import { messageOf, NeedsPerson } from './errors.js';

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

/** An error that has been through Temporal has its class's name as its `type`. */
const needsPerson = (error: unknown): boolean =>
  error instanceof Error &&
  (error instanceof NeedsPerson || (error as { type?: string }).type === 'NeedsPerson' || needsPerson(error.cause));

export const endingOf = (error: unknown): Ending => ({
  outcome: needsPerson(error) ? 'needs-human' : 'failed',
  reason: messageOf(error),
});
