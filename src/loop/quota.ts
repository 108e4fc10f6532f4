// A subscription allows so much in each window of time. `--keep-quota` leaves some of that to its owner.
import type { Trouble } from './trouble.js';

export interface QuotaWindow {
  /** Its length, as "5-hour" or "7-day". */
  name: string;
  usedPercent: number;
  resetsAtMs: number;
}

/** A window as people and programs are shown it. */
export interface Quota {
  agent: string;
  window: string;
  leftPercent: number;
  /** ISO dates. What was used elsewhere since `seenAt` is not known. */
  resetsAt: string;
  seenAt: string;
}

export const isCurrent = ({ resetsAt }: Quota, nowMs: number): boolean => Date.parse(resetsAt) > nowMs;

/** The wait that keeps the reserve, in the form of a usage limit. Null while a call may start. */
export function reserveIn(quotas: Quota[], keptPercent: number): Trouble | null {
  const low = quotas.filter(({ leftPercent }) => leftPercent < keptPercent);
  const [last] = low.sort((a, b) => Date.parse(b.resetsAt) - Date.parse(a.resetsAt));
  if (!last) return null;
  const message = `${last.leftPercent}% of ${last.agent}'s ${last.window} window is left, and --keep-quota keeps ${keptPercent}%`;
  return { kind: 'usage-limit', message, resetAtMs: Date.parse(last.resetsAt) };
}
