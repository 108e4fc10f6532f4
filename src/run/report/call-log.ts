// One call's output, read again into what the agent did and said.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { parseObject } from '../../agents/json.js';
import { openTranscript } from '../../agents/transcript.js';
import type { AgentEvent, Transcript } from '../../agents/types.js';
import { LineReader } from '../../host/lines.js';
import { readRecord } from '../../host/records.js';
import { clip } from '../../loop/format.js';
import { adapterOf } from '../agent/choice.js';
import { scratchOf } from '../agent/command.js';
import { describeEvent } from '../agent/live.js';
import { callResultSchema, callSpecSchema, RESULT_FILE } from '../store/calls.js';
import { BEFORE_FILE } from '../store/iteration.js';

export type Stream = 'stdout' | 'stderr';

export interface Said {
  type: AgentEvent['type'] | 'stderr';
  text: string;
}

/** Reading in steps, each of which is printed before the next, keeps memory flat. */
const STEP_BYTES = 64 * 1024;
const LINE_CHARS = 16 * 1024;
const COMPARED_CHARS = 200;

export class CallLog {
  private readonly transcript: Transcript;
  private readonly readers: Record<Stream, LineReader>;
  private readonly structured: boolean;
  private said: Said[] = [];
  private lastText = '';

  private constructor(dir: string, cwd: string, format: string, from: number) {
    const adapter = adapterOf(format);
    this.structured = adapter.reports !== 'nothing';
    const options = { cwd, scratchDir: scratchOf(dir), env: {}, prompt: '', limitPatterns: [], now: Date.now };
    this.transcript = openTranscript(adapter, options);
    this.readers = {
      stdout: new LineReader(join(dir, 'stdout'), (line) => this.onLine(line), from),
      stderr: new LineReader(join(dir, 'stderr'), (text) => text.trim() && this.addLine('stderr', text), from),
    };
  }

  /** Null until the call in `dir` has been prepared. Reading begins at the byte `from`. */
  static open(dir: string, cwd: string, from = 0): CallLog | null {
    // In this order, because the first file is removed only after the second is written.
    const format =
      readRecord(join(dir, BEFORE_FILE), z.object({ spec: z.optional(callSpecSchema) }))?.spec?.agent.outputAs ??
      readRecord(join(dir, RESULT_FILE), callResultSchema)?.outputAs;
    return format ? new CallLog(dir, cwd, format, from) : null;
  }

  async *read(): AsyncGenerator<Said[]> {
    for (const reader of Object.values(this.readers)) while (await reader.read(STEP_BYTES)) yield this.said.splice(0);
  }

  /** What the lines say that end within the next `bytes` of one stream. */
  async step(stream: Stream, bytes: number): Promise<Said[]> {
    await this.readers[stream].read(bytes);
    return this.said.splice(0);
  }

  /** What is left once the call has ended and all is read. */
  async finish(streams: Stream[] = ['stdout', 'stderr']): Promise<Said[]> {
    for (const stream of streams) await this.readers[stream].finish();
    if (!streams.includes('stdout')) return this.said.splice(0);
    // Some CLIs give their last message only in the closing event.
    const text = this.structured ? this.transcript.finish({ exitCode: null, stderr: '' }).finalText : '';
    if (!this.lastText.includes(text.trim().slice(0, COMPARED_CHARS))) this.said.push({ type: 'text', text });
    return this.said.splice(0);
  }

  private onLine(line: string): void {
    const events = this.transcript.push(line);
    for (const event of events) {
      if (event.type === 'text') this.lastText = event.text;
      this.said.push({ type: event.type, text: describeEvent(event) });
    }
    // A wrapper prints plain text between the events, and a crash leaves half of one.
    if (events.length === 0 && line.trim() && !parseObject(line)) this.addLine('text', line);
  }

  private addLine(type: Said['type'], line: string): void {
    this.said.push({ type, text: clip(line, LINE_CHARS) });
  }
}
