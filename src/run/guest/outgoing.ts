// Hides a host's own secrets in the logs and artifacts that it sends. Only the host knows them.
import { isUtf8 } from 'node:buffer';
import { LineReader } from '../../host/lines.js';
import { carryFile, type CarriedFile } from '../pool/files.js';
import type { Progress } from '../pool/messages.js';
import type { Run } from '../store/run.js';

/** Of each log, the home gets this much. */
const LOG_BYTES = 16 * 2 ** 20;
const CUT_NOTE = `[The rest is left out: a host sends ${LOG_BYTES / 2 ** 20} MB of a log.]\n`;
/** A heartbeat shows a window of the log. It moves slowly enough for the home to see each part in several. */
const WINDOW_BYTES = 48 * 1024;
const STEP_BYTES = WINDOW_BYTES / 3;

/** A log without secrets. It is the same whenever and however often it is read, so the home can join its parts. */
export class RedactedLog {
  private readonly reader: LineReader;
  private parts: Buffer[] = [];
  private bytes = 0;
  private shownBytes = 0;
  private reading: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly run: Run,
    private readonly path: string,
  ) {
    this.reader = new LineReader(path, (line) => this.add(line));
  }

  async nextWindow(): Promise<Progress['output']> {
    await this.inOrder(() => this.reader.read(STEP_BYTES));
    this.shownBytes = Math.min(this.bytes, this.shownBytes + STEP_BYTES);
    const offset = Math.max(0, this.shownBytes - WINDOW_BYTES);
    return this.shownBytes > 0 ? { offset, base64: this.whole().toString('base64', offset, this.shownBytes) } : null;
  }

  /** For a command that has ended. */
  async carry(path = this.path): Promise<CarriedFile> {
    await this.inOrder(async () => {
      while (this.bytes < LOG_BYTES && (await this.reader.read(LOG_BYTES)));
      if (this.bytes < LOG_BYTES) await this.reader.finish();
    });
    return { path, base64: this.whole().toString('base64'), isExecutable: false };
  }

  private inOrder(read: () => Promise<unknown>): Promise<unknown> {
    return (this.reading = this.reading.then(read, read));
  }

  private whole(): Buffer {
    if (this.parts.length !== 1) this.parts = [Buffer.concat(this.parts)];
    return this.parts[0] ?? Buffer.alloc(0);
  }

  private add(line: string): void {
    if (this.bytes >= LOG_BYTES) return;
    const part = Buffer.from(`${this.run.redact(line)}\n`);
    this.bytes += part.length;
    this.parts.push(part, ...(this.bytes >= LOG_BYTES ? [Buffer.from(CUT_NOTE)] : []));
  }
}

/** An artifact may be a log too. */
export function carryArtifact(run: Run, path: string): CarriedFile {
  const file = carryFile(path);
  const content = Buffer.from(file.base64, 'base64');
  return isUtf8(content) ? { ...file, base64: Buffer.from(run.redact(content.toString())).toString('base64') } : file;
}
