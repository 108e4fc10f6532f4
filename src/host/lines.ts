import { open } from 'node:fs/promises';
import { StringDecoder } from 'node:string_decoder';
import { readSlice, sizeOf } from './files.js';

const CHUNK_BYTES = 64 * 1024;
/** Longer lines are cut: no event is this large, and memory must not follow the agent's output. */
const LONGEST_LINE = 8 * 2 ** 20;

/** Where the line begins that holds the byte at `offset`, or for one that would be cut, a place inside it. */
export function startOfLine(path: string, offset: number): number {
  let end = offset;
  for (; end > 0 && offset - end < LONGEST_LINE; end -= CHUNK_BYTES) {
    const from = Math.max(0, end - CHUNK_BYTES);
    const at = readSlice(path, from, end - from, 'latin1').lastIndexOf('\n');
    if (at >= 0) return from + at + 1;
  }
  return Math.max(0, end);
}

/** Follows a growing file line by line. */
export class LineReader {
  private partial = '';
  private readonly decoder = new StringDecoder('utf8');

  constructor(
    private readonly path: string,
    private readonly onLine: (line: string) => void,
    private offset = 0,
  ) {}

  /** Reads up to `maxBytes` of what was added since the last call, and says whether there was any. */
  async read(maxBytes = Infinity): Promise<boolean> {
    const end = Math.min(sizeOf(this.path), this.offset + maxBytes);
    if (end <= this.offset) return false;
    const file = await open(this.path);
    try {
      const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - this.offset));
      while (this.offset < end) {
        const { bytesRead } = await file.read(buffer, 0, Math.min(buffer.length, end - this.offset), this.offset);
        if (bytesRead === 0) break;
        this.offset += bytesRead;
        this.split(this.decoder.write(buffer.subarray(0, bytesRead)));
      }
    } finally {
      await file.close();
    }
    return true;
  }

  /** Reads the rest, including a last line with no line break. */
  async finish(): Promise<void> {
    await this.read();
    if (this.partial) this.split('\n');
  }

  private split(text: string): void {
    text.split('\n').forEach((piece, index) => {
      if (index > 0) {
        this.onLine(this.partial);
        this.partial = '';
      }
      if (this.partial.length < LONGEST_LINE) this.partial += piece;
    });
  }
}
