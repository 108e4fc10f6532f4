import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { expect, test } from '@jest/globals';
import { countTokens, NO_TOKENS, type CostBasis, type Tokens } from '../../src/loop/spend.js';
import type { TroubleKind } from '../../src/loop/trouble.js';
import { replay } from '../agents/replay.js';
import { listPriceUsd, type RealAgentName } from '../support/real-agents.js';

const RECORDINGS = new URL('../../../shared/recordings/', import.meta.url);
const read = (path: string | null): string => (path ? readFileSync(new URL(path, RECORDINGS), 'utf8') : '');

/** The kind of trouble for each of the manifest's outcomes. */
const KINDS = {
  success: null,
  tools_denied: null,
  usage_limit: 'usage-limit',
  rate_limit: 'transient',
  server_error: 'transient',
  network_error: 'transient',
  auth: 'auth',
  billing: 'billing',
  bad_model: 'setup',
  startup_error: 'setup',
  context_too_long: 'context',
  budget: 'budget',
  max_turns: 'budget',
  interrupted: 'error',
  stall: 'error',
  blocked_on_stdin: 'error',
} satisfies Record<string, TroubleKind | null>;

interface Entry {
  agent: RealAgentName;
  scenario: string;
  argv: string[];
  stdout: string;
  stderr: string | null;
  exitCode: number | null;
  signal: NodeJS.Signals | null;
  expected: { outcome: keyof typeof KINDS; tokens: Tokens | null; costUsd: number | null; finalText: string | null };
}

const TIMED_OUT = { kind: 'transient', why: 'the CLI itself reported a timeout, which is worth another try' } as const;

/** Where the right report is not what the label implies. */
const EXCEPTIONS: Record<string, { kind?: TroubleKind; costBasis?: CostBasis; finalText?: string; why: string }> = {
  'claude stall': TIMED_OUT,
  'claude stall-mid-stream': TIMED_OUT,
  'claude stall-timeout': TIMED_OUT,
  'codex stall-mid-stream': TIMED_OUT,
  'gemini stall': TIMED_OUT,
  'copilot stall': TIMED_OUT,
  'copilot stall-mid-stream': TIMED_OUT,
  'claude unknown-model': { costBasis: 'estimated', why: "the figure is at another model's rates" },
  'opencode custom-provider': { costBasis: 'unknown', why: 'its 0 means that it has no price, not that it was free' },
  'opencode context-too-long': { finalText: 'Creating the file.', why: 'the labelled text is a compaction summary' },
  'opencode rate-limit-long': { kind: 'error', why: 'it printed nothing, so only the server knows of the 429' },
};

const manifest: Entry[] = JSON.parse(read('manifest.json'));

test.each(manifest)('$agent $scenario', ({ agent, scenario, argv, stdout, stderr, exitCode, signal, expected }) => {
  const exception = EXCEPTIONS[`${agent} ${scenario}`];
  const report = replay(agent, read(stdout).split('\n'), {
    exitCode: signal ? 128 + constants.signals[signal] : exitCode,
    stderr: read(stderr),
    model: argv.includes('--model') ? argv[argv.indexOf('--model') + 1] : undefined,
  });

  expect(report.trouble?.kind ?? null).toBe(exception?.kind ?? KINDS[expected.outcome]);
  expect(report.denied.length > 0).toBe(expected.outcome === 'tools_denied');
  expect(report.tokens).toEqual(expected.tokens ?? NO_TOKENS);
  if (expected.finalText !== null) expect(report.finalText).toBe(exception?.finalText ?? expected.finalText);

  if (expected.costUsd !== null) {
    expect(report.costUsd).toBeCloseTo(expected.costUsd, 8);
    expect(report.costBasis).toBe(exception?.costBasis ?? 'reported');
  } else if (report.costUsd > 0) {
    // The CLI printed no dollars.
    expect(report.costBasis).toBe('estimated');
    expect(report.costUsd).toBeCloseTo(listPriceUsd(agent, report.tokens), 8);
  } else if (countTokens(report.tokens) > 0) {
    expect([scenario, report.costBasis]).toEqual(['unknown-model', 'unknown']);
  }
});
