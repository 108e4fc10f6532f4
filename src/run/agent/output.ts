import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentEvent, CallReport, Transcript } from '../../agents/types.js';
import { readSlice, sizeOf, unlessMissing } from '../../host/files.js';
import { LineReader } from '../../host/lines.js';

/** Reading in steps keeps a flood of output from holding up a stop. */
const BYTES_PER_LOOK = 8 * 2 ** 20;
const SEARCH_EVERY_MS = 1000;
const STDERR_BYTES = 64 * 1024;

/** Feeds a call's output, and the usage log that some CLIs keep beside it, to its transcript. */
export class CallOutput {
  private readonly stdout: LineReader;
  private usage: LineReader | null = null;
  private searchedAtMs = 0;
  private stderrBytes = 0;

  constructor(
    private readonly dir: string,
    private readonly transcript: Transcript,
    onEvents: (events: AgentEvent[]) => void,
  ) {
    this.stdout = new LineReader(join(dir, 'stdout'), (line) => onEvents(transcript.push(line)));
  }

  /** Reads what is new, and says whether the agent has printed anything. */
  async read(): Promise<boolean> {
    const printed = await this.stdout.read(BYTES_PER_LOOK);
    if (Date.now() - this.searchedAtMs > SEARCH_EVERY_MS) this.findUsageLog();
    await this.usage?.read(BYTES_PER_LOOK);
    const before = this.stderrBytes;
    this.stderrBytes = sizeOf(join(this.dir, 'stderr'));
    return printed || this.stderrBytes > before;
  }

  async finish(exitCode: number | null): Promise<CallReport> {
    await this.stdout.finish();
    this.findUsageLog();
    await this.usage?.finish();
    return this.transcript.finish({ exitCode, stderr: readSlice(join(this.dir, 'stderr'), -STDERR_BYTES) });
  }

  private findUsageLog(): void {
    const log = this.usage ? null : this.transcript.usageLog();
    if (!log) return;
    this.searchedAtMs = Date.now();
    const files = unlessMissing(() => readdirSync(log.dir, { recursive: true, encoding: 'utf8' })) ?? [];
    const found = files.map((file) => join(log.dir, file)).find((path) => path.endsWith(log.suffix));
    if (found) this.usage = new LineReader(found, (line) => this.transcript.pushUsage(line));
  }
}
