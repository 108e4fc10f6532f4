// Turns a service's error response into a refusal or an outage, with the time to wait before asking again.
import { messageOf, RalphError } from '../loop/errors.js';

/** An answer that asking again will not change. `status` is HTTP's, or 0 where there is none. */
export class Refusal extends RalphError {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** For `catch`: gives `value` in place of a refusal with one of those statuses, or with any if none is named. */
export const ifRefused =
  <T>(value: T, ...statuses: number[]) =>
  (error: unknown): T => {
    if (error instanceof Refusal && (statuses.length === 0 || statuses.includes(error.status))) return value;
    throw error;
  };

/** For `catch`: puts the remedy before a refusal. */
export const explained =
  (advice: string) =>
  (error: unknown): never => {
    throw error instanceof Refusal ? new RalphError(`${advice} ${messageOf(error)}`) : error;
  };

const LONGEST_WAIT_MS = 24 * 3600_000;
/** A count of seconds since 1970 stays below this for thousands of years. One of milliseconds is above it. */
const SECONDS_BELOW = 1e11;

function timeOf(stamp: string): number {
  if (!/^\d+$/.test(stamp)) return Date.parse(stamp);
  return Number(stamp) < SECONDS_BELOW ? Number(stamp) * 1000 : Number(stamp);
}

/** From `Retry-After`, or from the reset of each limit that is used up. Zero if the headers ask for no wait. */
export function askedWaitMs(headers: Map<string, string>): number {
  const after = headers.get('retry-after');
  const waits = [...headers].flatMap(([name, value]) =>
    /ratelimit.*-remaining$/.test(name) && Number(value) <= 0
      ? timeOf(headers.get(name.replace(/remaining$/, 'reset')) ?? '') - Date.now() || 0
      : [],
  );
  const waitMs = after ? Number(after) * 1000 || Date.parse(after) - Date.now() || 0 : Math.max(0, ...waits);
  return Math.min(Math.max(0, waitMs), LONGEST_WAIT_MS);
}
