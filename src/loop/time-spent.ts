import { formatDuration } from './format.js';

/** Where iterations' time went. Lanes overlap, so their sum can be more than the run took. */
export interface TimeSpent {
  agentsMs: number;
  /** From the end of the call to the verdict of the checks and the review. */
  checksMs: number;
  /** From there to the commit, which under `--parallel` is the time in the merge queue. */
  landingMs: number;
}

export const NO_TIME: TimeSpent = { agentsMs: 0, checksMs: 0, landingMs: 0 };

export const addTime = (a: TimeSpent = NO_TIME, b: TimeSpent = NO_TIME): TimeSpent => ({
  agentsMs: a.agentsMs + b.agentsMs,
  checksMs: a.checksMs + b.checksMs,
  landingMs: a.landingMs + b.landingMs,
});

/** Empty before any time was spent. */
export function describeTime({ agentsMs, checksMs, landingMs }: TimeSpent = NO_TIME, inLanes: boolean): string[] {
  if (agentsMs + checksMs + landingMs === 0) return [];
  const parts = { agents: agentsMs, checks: checksMs, [inLanes ? 'merge queue' : 'commits']: landingMs };
  return Object.entries(parts).map(([name, ms]) => `${name} ${formatDuration(ms)}`);
}
