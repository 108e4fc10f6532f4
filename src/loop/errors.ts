/** A problem the user can put right. The message names the cause and the remedy; trying again will not help. */
export class RalphError extends Error {
  override name = 'RalphError';
}

/** A bad flag or value. Nothing was started. */
export class UsageError extends RalphError {
  override name = 'UsageError';
}

/** A decision about something that is no longer as it was shown. */
export class Outdated extends RalphError {
  override name = 'Outdated';

  constructor(what: string) {
    super(`Nothing was changed: ${what} since it was shown.`);
  }
}

/** The caller's key or role does not allow it. */
export class Refused extends RalphError {
  override name = 'Refused';
}

/** Something that only a person may resolve, such as their merge in progress. The run ends `needs-human`. */
export class NeedsPerson extends RalphError {
  override name = 'NeedsPerson';
}

/** An outage or a rate limit of a forge, a tracker or a remote. `waitMs` is what it asked for, else 0. */
export class ServiceAway extends RalphError {
  override name = 'ServiceAway';

  constructor(
    readonly service: string,
    message: string,
    readonly waitMs = 0,
  ) {
    super(message);
  }
}

/** The machine's trouble, such as a full disk. The step is tried again until it passes. */
export class PassingTrouble extends Error {
  override name = 'PassingTrouble';
}

/** The innermost message of an error: Temporal wraps the useful one in several generic ones. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error instanceof RalphError || !(error.cause instanceof Error) ? error.message : messageOf(error.cause);
}
