import type { Spend } from '../loop/spend.js';
import type { Trouble } from '../loop/trouble.js';
import { Diagnosis } from './diagnosis.js';
import { judgeEnding } from './ending.js';
import { parseObject } from './json.js';
import { hasPrice } from './prices.js';
import { Tally } from './tally.js';
import type { AgentAdapter, AgentEvent, CallReport, Transcript, TranscriptOptions } from './types.js';

/** A limit that lifts sooner than this is left to the CLI's own retries, which keep the agent's context. */
const SHORT_WAIT_MS = 60_000;

export function openTranscript(adapter: AgentAdapter, options: TranscriptOptions): Transcript {
  const diagnosis = new Diagnosis(adapter, options);
  const tally = new Tally(options, diagnosis);
  const reader = adapter.read(tally, options);

  function push(line: string): AgentEvent[] {
    if (reader.line) {
      reader.line(line);
    } else {
      const event = parseObject(line);
      if (event) reader.event?.(event);
      else if (line.trim() !== '') tally.lastPlainLine = line;
    }
    return tally.takeEvents();
  }

  function pushUsage(line: string): void {
    const record = parseObject(line);
    if (record) reader.usage?.(record);
  }

  function fatal(): Trouble | null {
    const { trouble } = tally;
    if (!trouble) return null;
    const longLimit = trouble.kind === 'usage-limit' && (trouble.resetAtMs ?? Infinity) - options.now() > SHORT_WAIT_MS;
    return longLimit || trouble.kind === 'auth' || trouble.kind === 'billing' || tally.hopeless ? trouble : null;
  }

  function finish({ exitCode, stderr }: { exitCode: number | null; stderr: string }): CallReport {
    reader.end?.(exitCode, stderr);
    const structured = !reader.line;
    const trouble = judgeEnding({ adapter, tally, diagnosis, prompt: options.prompt, structured, exitCode, stderr });
    // A program that exits cleanly in a format we cannot read may well have spent something.
    if (exitCode === 0 && trouble?.kind === 'error' && !tally.complete) tally.answered = true;
    return {
      ...tally.spend(),
      ...tally.tools.report(),
      trouble,
      finalText: tally.finalText,
      model: tally.model ?? options.model ?? null,
    };
  }

  return {
    push,
    pushUsage,
    fatal,
    finish,
    usageLog: () => tally.usageLog,
    spend: (): Spend => tally.spend(),
    isComplete: () => tally.complete,
    windows: () => [...tally.windows.values()],
  };
}

/** Whether a cost cap can be enforced. With no model named, the CLI's default is taken to be a listed one. */
export function canPrice(adapter: AgentAdapter, model: string | undefined): boolean {
  if (adapter.reports !== 'tokens') return adapter.reports === 'cost';
  return model === undefined || (adapter.modelAliases ?? []).includes(model) || hasPrice(model);
}
