/** Why an agent call went wrong, by what the loop should do about it. */
export type TroubleKind =
  /** A plan's usage limit: sleep until the reset. */
  | 'usage-limit'
  /** Rate limits, overload, 5xx, connection errors: back off and try again. */
  | 'transient'
  /** No login or a bad one: a person must act. */
  | 'auth'
  /** No credit: a person must act. */
  | 'billing'
  /** Unknown model or flag, a missing program, a permission flag refused as root: trying again cannot help. */
  | 'setup'
  /** The context overflowed. */
  | 'context'
  /** The CLI stopped itself at a budget or turn limit. */
  | 'budget'
  /** Any other failure. */
  | 'error';

export interface Trouble {
  kind: TroubleKind;
  /** The agent's own words. */
  message: string;
  /** What a person should do, for `auth`, `billing` and `setup`. */
  remedy?: string;
  /** When the provider says the limit lifts, in epoch milliseconds. */
  resetAtMs?: number;
  /** The one host of a pool that has this trouble. It takes no more calls meanwhile, and the loop goes on. */
  host?: string;
}
