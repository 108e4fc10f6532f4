// An answer that a caller on another machine reads page by page. It is made no faster than it is read.
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { sendableOf, type Line } from './protocol.js';

/** Sealed, a page stays well below the 2 MB that Temporal takes in one payload. */
const PAGE_CHARS = 2 ** 18;
/** A page is sent with what there is by then, so that a slow action is told from a machine that is off. */
const WAIT_MS = 4000;
/** What follows this soon goes into the same page. */
const GATHER_MS = 30;

export class Pages {
  /** The number of the page that comes next. */
  next = 0;
  private readonly lines = new PassThrough({ objectMode: true, highWaterMark: 1 });
  private unsent = '';

  /** `redact` is for progress and errors. Values come with their secrets hidden. */
  constructor(produce: (say: (line: string) => void) => AsyncIterable<unknown>, redact: (text: string) => string) {
    const say = (said: string): void =>
      void (this.lines.writable && this.lines.write({ said: redact(said) } satisfies Line));
    async function* linesOf(): AsyncGenerator<Line> {
      try {
        for await (const value of produce(say)) yield { value };
      } catch (error) {
        const { name, message } = sendableOf(error);
        yield { error: { name, message: redact(message) } };
      }
    }
    // It fails only when the caller has gone. An action that is under way still runs to its end.
    pipeline(linesOf, this.lines).catch(() => {});
  }

  async read(): Promise<{ text: string; isLast: boolean }> {
    const deadlineMs = Date.now() + WAIT_MS;
    while (this.unsent.length < PAGE_CHARS && !this.lines.readableEnded && Date.now() < deadlineMs) {
      const line = this.lines.read() as Line | null;
      if (line) this.unsent += `${JSON.stringify(line)}\n`;
      else if (!(await this.stirs(this.unsent ? GATHER_MS : deadlineMs - Date.now()))) break;
    }
    const text = this.unsent.slice(0, PAGE_CHARS);
    this.unsent = this.unsent.slice(PAGE_CHARS);
    return { text, isLast: this.unsent === '' && this.lines.readableEnded };
  }

  close(): void {
    this.lines.destroy();
  }

  /** Whether more comes, or the end, within `waitMs`. */
  private async stirs(waitMs: number): Promise<boolean> {
    const waiting = new AbortController();
    const timer = setTimeout(() => waiting.abort(), waitMs);
    try {
      await Promise.race(['readable', 'end'].map((event) => once(this.lines, event, { signal: waiting.signal })));
      return true;
    } catch {
      return false;
    } finally {
      clearTimeout(timer);
      waiting.abort();
    }
  }
}
