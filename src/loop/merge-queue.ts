// The order in which lanes' work lands, and what each piece is checked on top of while it waits.

interface Place {
  seq: number;
  /** The earlier pieces that its last check left out, as `leftOutOf` names them; null before any check. */
  checkedWithout: string | null;
  failed: boolean;
  gone: boolean;
}

export type QueueStep =
  | { kind: 'land' }
  /** `without` goes back into `noteCheck`. */
  | { kind: 'check'; ahead: number[]; without: string }
  | { kind: 'wait' };

const NARROWEST_WINDOW = 2;

export class MergeQueue {
  private places: Place[] = [];
  /** How many pieces are checked at once, below the number of slots. It halves on a failure, and grows back. */
  private window = Infinity;

  join(seq: number): void {
    this.places.push({ seq, checkedWithout: null, failed: false, gone: false });
  }

  next(seq: number, slots: number): QueueStep {
    const earlier = this.earlierThan(seq);
    const waiting = earlier.filter(({ gone }) => !gone);
    if (waiting.length === 0) return { kind: 'land' };
    const without = leftOutOf(earlier);
    const ahead = waiting.flatMap((place) => (place.failed ? [] : place.seq));
    const isCurrent = this.places[earlier.length]?.checkedWithout === without;
    if (isCurrent || ahead.length >= Math.min(this.window, slots)) return { kind: 'wait' };
    return { kind: 'check', ahead, without };
  }

  noteCheck(seq: number, without: string, passed: boolean): void {
    const earlier = this.earlierThan(seq);
    // A failure on top of a piece that has failed since says nothing.
    this.update(seq, { checkedWithout: without, failed: !passed && without === leftOutOf(earlier) });
  }

  leave(seq: number, landed: boolean, slots: number): void {
    this.update(seq, { gone: true, failed: !landed });
    this.window = landed ? this.window + 1 : Math.max(NARROWEST_WINDOW, Math.floor(Math.min(this.window, slots) / 2));
    if (this.places.every(({ gone }) => gone)) this.places = [];
  }

  private earlierThan(seq: number): Place[] {
    const at = this.places.findIndex((place) => place.seq === seq);
    return this.places.slice(0, at);
  }

  private update(seq: number, change: Partial<Place>): void {
    this.places = this.places.map((place) => (place.seq === seq ? { ...place, ...change } : place));
    // Those behind it that failed on a stack which no longer holds get a new chance.
    this.places.forEach((place, at) => {
      if (!place.gone && place.checkedWithout !== leftOutOf(this.places.slice(0, at))) place.failed = false;
    });
  }
}

const leftOutOf = (places: Place[]): string => places.flatMap(({ seq, failed }) => (failed ? seq : [])).join();
