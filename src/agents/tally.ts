import type { QuotaWindow } from '../loop/quota.js';
import { countTokens, type Spend } from '../loop/spend.js';
import type { Trouble } from '../loop/trouble.js';
import type { Diagnosis, Failure } from './diagnosis.js';
import { Ledger } from './ledger.js';
import { clip, MAX_FINAL_TEXT } from './text.js';
import { ToolLog } from './tool-log.js';
import type { AgentEvent, TranscriptOptions, UsageLog } from './types.js';

const MAX_EVENT_TEXT = 16 * 1024;
const MAX_WINDOWS = 4;
/** A later time is not given in seconds. */
const LAST_SECOND = 1e10;

/** Everything known about one call so far. An adapter writes to it, in terms that are the same for every CLI. */
export class Tally {
  readonly tools: ToolLog;
  readonly ledger: Ledger;
  usageLog: UsageLog | null = null;
  model: string | null = null;
  finalText = '';
  /** The last line of output that was plain text: some versions and wrappers print their errors that way. */
  lastPlainLine = '';
  /** The latest failure that the agent has not got past. */
  trouble: Trouble | null = null;
  /** The CLI would go on for ever without getting past `trouble`. */
  hopeless = false;
  /** The stream reached its last event. */
  complete = false;
  /** The CLI says that it was told to stop. */
  interrupted = false;
  /** The CLI is known to exit with a failure code here, though the work was finished. */
  exitCodeMisleads = false;
  /** A model has answered, so no token count means unknown spend and not none. */
  answered = false;
  /** By name, the latest word on each window of the subscription. */
  readonly windows = new Map<string, QuotaWindow>();
  private events: AgentEvent[] = [];

  constructor(
    options: TranscriptOptions,
    private readonly diagnosis: Diagnosis,
  ) {
    this.tools = new ToolLog(options.cwd, (event) => this.events.push(event));
    this.ledger = new Ledger(() => this.model ?? options.model ?? '', options.now);
  }

  useModel(model: string): void {
    if (model !== '') this.model = clip(model, 200);
  }

  noteWindow(name: string, usedPercent: number, resetsAtSeconds: number): void {
    const isSound =
      resetsAtSeconds > 0 &&
      resetsAtSeconds < LAST_SECOND &&
      (this.windows.has(name) || this.windows.size < MAX_WINDOWS);
    const used = Math.min(100, Math.max(0, Math.round(usedPercent * 10) / 10));
    if (isSound) this.windows.set(name, { name, usedPercent: used, resetsAtMs: resetsAtSeconds * 1000 });
  }

  /** A model answered: earlier failures were got past, and an earlier ending was not the last. */
  progress(): void {
    this.answered = true;
    this.complete = false;
    this.trouble = null;
    this.hopeless = false;
    this.lastPlainLine = '';
  }

  /** Text to show that is not a whole message. */
  show(text: string): void {
    if (text.trim() !== '') this.events.push({ type: 'text', text: clip(text, MAX_EVENT_TEXT) });
  }

  /** A whole message from the main agent. */
  say(text: string): void {
    if (text.trim() === '') return;
    this.finalText = text.slice(-MAX_FINAL_TEXT);
    this.show(text);
  }

  notice(text: string): void {
    if (text.trim() !== '') this.events.push({ type: 'notice', text: clip(text, MAX_EVENT_TEXT) });
  }

  /** An error from the CLI itself, whether or not it will try again. Never text from a model or a tool. */
  fail(failure: Failure): void {
    const trouble = this.diagnosis.ofFailure(failure);
    if (trouble.message !== this.trouble?.message) this.notice(trouble.message);
    this.trouble = trouble;
  }

  spend(): Spend {
    const spend = this.ledger.spend();
    const uncounted = countTokens(spend.tokens) === 0 && spend.costUsd === 0;
    return uncounted && (this.answered || this.tools.count > 0) ? { ...spend, costBasis: 'unknown' } : spend;
  }

  takeEvents(): AgentEvent[] {
    const events = this.events;
    this.events = [];
    return events;
  }
}
