// How many of a run's checks go at once. Checks that share a port or a database must go one at a time, which shows.

interface Span {
  command: string;
  fromMs: number;
  untilMs: number;
}

/** One failure beside others, followed by a pass alone, may be a mere flake. */
const COLLISIONS_TO_BELIEVE = 2;
const SPANS_KEPT = 32;

function overlapWell(one: Span, other: Span): boolean {
  const shortestMs = Math.min(one.untilMs - one.fromMs, other.untilMs - other.fromMs);
  return Math.min(one.untilMs, other.untilMs) - Math.max(one.fromMs, other.fromMs) > shortestMs / 2;
}

export class CheckSlots {
  private static readonly byRun = new Map<string, CheckSlots>();

  private taken = 0;
  private starts = 0;
  private readonly waiting: { size: number; start: () => void }[] = [];
  private passes: Span[] = [];
  private readonly sociable = new Set<string>();
  private collisions = 0;

  constructor(private readonly slots: number) {}

  static of(run: string, slots: number): CheckSlots {
    const known = CheckSlots.byRun.get(run) ?? new CheckSlots(slots);
    CheckSlots.byRun.set(run, known);
    return known;
  }

  static forget(run: string): void {
    CheckSlots.byRun.delete(run);
  }

  /** Runs a check when there is room. A second try goes alone, until the command is known to pass beside itself. */
  async run<T extends { passed: boolean }>(
    command: string,
    isSecondTry: boolean,
    check: () => Promise<T>,
  ): Promise<T & { alongside: boolean }> {
    const alone = (isSecondTry || this.collisions >= COLLISIONS_TO_BELIEVE) && !this.sociable.has(command);
    const size = alone ? this.slots : 1;
    await new Promise<void>((start) => {
      this.waiting.push({ size, start });
      this.admit();
    });
    const [fromMs, others, start] = [Date.now(), this.taken > size, ++this.starts];
    try {
      const result = await check();
      if (result.passed) this.notePass({ command, fromMs, untilMs: Date.now() });
      return { ...result, alongside: others || this.starts > start };
    } finally {
      this.taken -= size;
      this.admit();
    }
  }

  /** A check failed beside others and then passed alone. */
  noteCollision(): void {
    this.collisions++;
  }

  private notePass(span: Span): void {
    if (this.passes.some((other) => other.command === span.command && overlapWell(span, other)))
      this.sociable.add(span.command);
    this.passes = [...this.passes, span].slice(-SPANS_KEPT);
  }

  private admit(): void {
    for (let next = this.waiting[0]; next && this.taken + next.size <= this.slots; next = this.waiting[0]) {
      this.taken += next.size;
      this.waiting.shift()?.start();
    }
  }
}
