import type { Run } from '../store/run.js';
import type { Pool } from './pool.js';
import { poolRefsOf } from './remote.js';

const PROBE_EVERY_MS = 5000;

/** Times a trouble of the hosts. Time in which the home cannot reach the remote either is not held against them. */
export class GraceTimer {
  private sinceMs: number | null = null;
  private probedAtMs = 0;

  constructor(
    private readonly run: Run,
    private readonly pool: Pool,
  ) {}

  async hasRunOut(isTroubled: boolean): Promise<boolean> {
    this.sinceMs = isTroubled ? (this.sinceMs ?? Date.now()) : null;
    if (this.sinceMs === null || Date.now() - this.probedAtMs < PROBE_EVERY_MS) return false;
    const isReached = await this.pool.remote.list(poolRefsOf(this.run.ref.loop)).then(Boolean, () => false);
    this.probedAtMs = Date.now();
    if (!isReached) this.sinceMs = Date.now();
    return Date.now() - this.sinceMs >= this.run.settings()['pool-grace'];
  }
}
