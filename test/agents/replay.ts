// Feeds saved or made-up output to an adapter, as the loop does with a live call.
import { readFileSync } from 'node:fs';
import { findAgent } from '../../src/agents/registry.js';
import { openTranscript } from '../../src/agents/transcript.js';
import type { Transcript, TranscriptOptions } from '../../src/agents/types.js';

export const NOW = Date.parse('2026-04-20T10:00:00Z');

/** An object stands for its line of JSON. */
export type Line = string | object;

export interface Call extends Partial<TranscriptOptions> {
  /** Lines of the CLI's usage log. */
  usage?: Line[];
  exitCode?: number | null;
  stderr?: string;
}

export const asLine = (line: Line): string => (typeof line === 'string' ? line : JSON.stringify(line));

export function fixture(name: string): string[] {
  return readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8')
    .trimEnd()
    .split('\n');
}

export function open(agent: string, options: Partial<TranscriptOptions> = {}): Transcript {
  return openTranscript(findAgent(agent)!, {
    cwd: '/project',
    scratchDir: '/calls/1/scratch',
    env: { HOME: '/home/user', TZ: 'UTC' },
    prompt: 'Do the next task.',
    limitPatterns: [],
    now: () => NOW,
    ...options,
  });
}

export function replay(agent: string, lines: Line[], { usage = [], exitCode = 0, stderr = '', ...options }: Call = {}) {
  const transcript = open(agent, options);
  const events = lines.flatMap((line) => transcript.push(asLine(line)));
  for (const line of usage) transcript.pushUsage(asLine(line));
  const fatal = transcript.fatal();
  return { ...transcript.finish({ exitCode, stderr }), events, fatal };
}
