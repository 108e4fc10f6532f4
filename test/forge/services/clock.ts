/** A stand-in's clock. Each reading is later than the one before, so no test has to sleep. */
export class Clock {
  private lastMs = 0;

  now(): string {
    this.lastMs = Math.max(Date.now(), this.lastMs + 1);
    return new Date(this.lastMs).toISOString();
  }

  skip(durationMs: number): void {
    this.lastMs = Math.max(Date.now(), this.lastMs) + durationMs;
  }
}
