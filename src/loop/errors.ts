/** A problem the user can put right. The message names the cause and the remedy; trying again will not help. */
export class RalphError extends Error {
  override name = 'RalphError';
}

/** A bad flag or value. Nothing was started. */
export class UsageError extends RalphError {
  override name = 'UsageError';
}

/** The innermost message of an error: Temporal wraps the useful one in several generic ones. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error instanceof RalphError || !(error.cause instanceof Error) ? error.message : messageOf(error.cause);
}
