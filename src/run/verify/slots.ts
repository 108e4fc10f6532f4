// Limits how many of a run's checks go at once. Checks that fail only beside others, as over a shared port, then go one
// at a time.
import { limitsOf } from '../store/budget.js';
import type { Run } from '../store/run.js';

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
  private readonly harmless = new Set<string>();
  private collisions = 0;

  constructor(private readonly slots: number) {}

  static of(run: Run): CheckSlots {
    const known = CheckSlots.byRun.get(run.path()) ?? new CheckSlots(limitsOf(run).checkSlots ?? 1);
    CheckSlots.byRun.set(run.path(), known);
    return known;
  }

  static forget(run: Run): void {
    CheckSlots.byRun.delete(run.path());
  }

  /** Runs checks when there is room. A second try goes alone, until its commands are known not to disturb themselves. */
  async run<T>(commands: string[], isSecondTry: boolean, work: () => Promise<T>): Promise<T & { alongside: boolean }> {
    const isDoubted = isSecondTry || this.collisions >= COLLISIONS_TO_BELIEVE;
    const size = isDoubted && !commands.every((command) => this.isHarmless(command)) ? this.slots : 1;
    await new Promise<void>((start) => {
      this.waiting.push({ size, start });
      this.admit();
    });
    const [others, start] = [this.taken > size, ++this.starts];
    try {
      const result = await work();
      return { ...result, alongside: others || this.starts > start };
    } finally {
      this.taken -= size;
      this.admit();
    }
  }

  /** Whether the command has been seen to give its true result beside another run of itself. */
  isHarmless(command: string): boolean {
    return this.harmless.has(command);
  }

  noteHarmless(command: string): void {
    this.harmless.add(command);
  }

  /** A check failed beside others and then passed alone. */
  noteCollision(): void {
    this.collisions++;
  }

  notePass(span: Span): void {
    if (this.passes.some((other) => other.command === span.command && overlapWell(span, other)))
      this.noteHarmless(span.command);
    this.passes = [...this.passes, span].slice(-SPANS_KEPT);
  }

  private admit(): void {
    for (let next = this.waiting[0]; next && this.taken + next.size <= this.slots; next = this.waiting[0]) {
      this.taken += next.size;
      this.waiting.shift()?.start();
    }
  }
}
