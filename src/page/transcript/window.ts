// The parts of a transcript that are near what is on the screen. The rest stays on the server, however long it is.
import type { Input } from '../../service/catalogue.js';
import type { TranscriptPart } from '../../service/queries/transcript.js';
import { call, type CallError } from '../state/api.js';
import { nextLook } from '../state/query.js';
import { Store } from '../state/store.js';

export interface Shown {
  parts: TranscriptPart[];
  /** The last answer, for what it says of the whole. */
  latest: TranscriptPart | null;
  error: CallError | null;
}

/** What the window needs to know of the screen. */
export interface Screen {
  /** How much lies above and below what is visible, in pixels. */
  margins: () => { above: number; below: number };
  heightOf: (part: number) => number;
  /** Draws the change, and keeps the reader's place. */
  draw: (change: () => void, place: 'keep' | 'start' | 'end') => Promise<void>;
}

const NEAR_PX = 1500;
const LIVE_MS = 1000;
const AFTER_ERROR_MS = 3000;

const isWhole = ({ part, parts, isOver }: TranscriptPart): boolean => isOver || part < parts - 1;

export class TranscriptWindow {
  readonly shown = new Store<Shown>({ parts: [], latest: null, error: null });
  private readonly leaving = new AbortController();
  private resting = new AbortController();
  private wanted: number | 'end' | null;

  constructor(
    private readonly input: Input<'transcript'>,
    private readonly screen: Screen,
    first: number | 'end',
  ) {
    this.wanted = first;
  }

  async open(): Promise<void> {
    while (!this.leaving.signal.aborted) {
      const { signal } = (this.resting = new AbortController());
      const restMs = await this.step().catch((error: unknown) => {
        this.shown.set({ ...this.shown.value, error: error as CallError });
        return AFTER_ERROR_MS;
      });
      if (restMs > 0 && !signal.aborted) await nextLook(restMs, signal);
    }
  }

  close(): void {
    this.leaving.abort();
    this.resting.abort();
  }

  jump(part: number | 'end'): void {
    this.wanted = part;
    this.resting.abort();
  }

  onScroll(): void {
    if (this.missing() !== null) this.resting.abort();
  }

  /** The part that the reader is about to reach, if it is not there. */
  private missing(): number | null {
    const { parts, latest } = this.shown.value;
    const [first, last, { above, below }] = [parts[0], parts.at(-1), this.screen.margins()];
    if (!first || !last || !latest) return null;
    if (below < NEAR_PX && last.part < latest.parts - 1) return isWhole(last) ? last.part + 1 : last.part;
    return above < NEAR_PX && first.part > 0 ? first.part - 1 : null;
  }

  /** Fetches one part if any is needed. Returns how long to wait before the next. */
  private async step(): Promise<number> {
    const { wanted } = this;
    if (wanted !== null) {
      const part = await this.fetch(wanted === 'end' ? undefined : wanted);
      if (this.wanted === wanted) this.wanted = null;
      await this.screen.draw(
        () => this.shown.set({ parts: [part], latest: part, error: null }),
        wanted === 'end' ? 'end' : 'start',
      );
      return 0;
    }
    const [missing, last] = [this.missing(), this.shown.value.parts.at(-1)];
    const number = missing ?? (last && !isWhole(last) ? last.part : null);
    if (number !== null) await this.add(await this.fetch(number));
    return this.missing() === null ? LIVE_MS : 0;
  }

  private fetch(part: number | undefined): Promise<TranscriptPart> {
    return call('transcript', { ...this.input, part }, this.leaving.signal);
  }

  private add(fetched: TranscriptPart): Promise<void> {
    const { parts: before } = this.shown.value;
    const [first, last, { above, below }] = [before[0], before.at(-1), this.screen.margins()];
    const isFar = (part: TranscriptPart): boolean =>
      (part === first && fetched.part > part.part && above - this.screen.heightOf(part.part) > 2 * NEAR_PX) ||
      (part === last && fetched.part < part.part && below - this.screen.heightOf(part.part) > 2 * NEAR_PX);
    const parts = [...before.filter((each) => each.part !== fetched.part && !isFar(each)), fetched].sort(
      (a, b) => a.part - b.part,
    );
    // A reader at the end stays there as it grows. What lies between is fetched when they scroll back.
    const isFollowing = below < 8 && last !== undefined && !last.isOver && last.part >= last.parts - 1;
    if (isFollowing && fetched.parts - fetched.part > 1) this.wanted ??= 'end';
    return this.screen.draw(
      () => this.shown.set({ parts, latest: fetched, error: null }),
      isFollowing ? 'end' : 'keep',
    );
  }
}
