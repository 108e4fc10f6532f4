// A host that is cut off cannot be told to stop. So each call on a pool gets a share of the remaining budget, which its
// host enforces.

export interface Sharing {
  /** What is left under the caps, without the shares of the calls that are under way. Infinity with no cap. */
  free: number;
  /** The lanes that have no share, this call's among them. */
  idleLanes: number;
  /** The most that one of the run's calls has used. */
  largestCall: number;
  /** The cap on one call; Infinity without one. */
  callCap: number;
  /** Whether calls are under way, which may give back what they do not use. */
  othersHaveShares: boolean;
}

/** In dollars or in tokens. Null if the call should wait for another to end. */
export function shareOf({ free, idleLanes, largestCall, callCap, othersHaveShares }: Sharing): number | null {
  // One part stays free, so that the task of a lost host can still be paid for.
  const even = free / (Math.max(idleLanes, 1) + 1);
  // Even parts get ever smaller, and would in the end cut every call short.
  const wanted = Math.min(Math.max(even, 2 * largestCall), callCap);
  if (wanted <= free && free > 0) return wanted;
  return othersHaveShares ? null : Math.max(free, 0);
}
